"""`near`, for both arms. Each arm says which scopes surround an anchor; this decides within them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from webwitness_verifier.checks.matching import Phrase, Span, same_shape
from webwitness_verifier.checks.sightings import Sighting, quoted
from webwitness_verifier.checks.verdicts import Citation


class Passage(Protocol):
    @property
    def text(self) -> str: ...


_LABEL = re.compile(r"\s*(\S.{0,60}?)(: | [-–—·•] )")

P = TypeVar("P", bound=Passage)
Position = tuple[int, Span]
"""A passage's position in its scope, and a span of its text."""


@dataclass(frozen=True)
class Neighbourhood(Generic[P]):
    passages: Sequence[P]
    """In reading order."""
    one_item: bool = False
    """Known to be about one thing, as a table's row is, even if it names another."""
    left_out: Sequence[tuple[P, Span]] = ()
    """Stretches of the passages that belong to other labels."""

    def leaves_out(self, place: Position) -> bool:
        return any(
            item is self.passages[place[0]] and _overlap(span, place[1]) for item, span in self.left_out
        )


def pieces(run: Sequence[P], span: Span) -> Iterator[tuple[P, Span]]:
    """Share out a span of passages that were joined by line breaks."""
    offset = 0
    for passage in run:
        if offset < span[1] and span[0] < offset + len(passage.text):
            yield passage, (max(0, span[0] - offset), min(len(passage.text), span[1] - offset))
        offset += len(passage.text) + 1


@dataclass(frozen=True)
class Neighbour(Generic[P]):
    """What stands by one anchor: the phrase, a rival in its place, or nothing."""

    home: P
    at: Span
    item: P | None = None
    span: Span = (0, 0)
    is_match: bool = False


def neighbours(
    passages: Sequence[P],
    phrase: Phrase,
    anchor: Phrase,
    scopes: Callable[[P, Span], Iterable[Neighbourhood[P]]],
) -> Iterator[Neighbour[P]]:
    """Search each anchor's scopes, nearest first, and stop at one that holds the phrase or a rival."""
    example = next(((item.text, span) for item in passages if (span := phrase.find(item.text))), None)
    if example is None and not phrase.regex:
        example = phrase.source, (0, len(phrase.source))
    for home, at in anchors(passages, anchor):
        for scope in scopes(home, at):
            items = scope.passages
            matches = [(index, span) for index, item in enumerate(items) for span in phrase.spans(item.text)]
            rivals = _rivals(items, example, anchor, matches)
            values = [
                value
                for value in matches + rivals
                if not scope.leaves_out(value) and not _under_other_label(scope, home, at, value)
            ]
            if owned := _owned(scope, home, at, anchor, sorted(values)):
                for index, span in [value for value in owned if value in matches] or owned[:1]:
                    yield Neighbour(home, at, items[index], span, (index, span) in matches)
                break
        else:
            yield Neighbour(home, at)


def look_near(
    passages: Sequence[P],
    phrase: Phrase,
    anchor: Phrase,
    scopes: Callable[[P, Span], Iterable[Neighbourhood[P]]],
    cite: Callable[[P, Span], Citation],
) -> Sighting:
    miss = Sighting(False, note=f"{anchor} is not there either")
    rivalled = False
    for found in neighbours(passages, phrase, anchor, scopes):
        if found.item and found.is_match:
            extra = () if found.item is found.home else (cite(found.home, found.at),)
            return Sighting(True, (cite(found.item, found.span), *extra))
        if found.item and not rivalled:
            note = f"{anchor} has {quoted(found.item.text[slice(*found.span)])} instead"
            miss, rivalled = Sighting(False, (cite(found.item, found.span),), note), True
        elif not miss.citations:
            miss = Sighting(False, (cite(found.home, found.at),), f"{anchor} is there without it")
    return miss


def _under_other_label(scope: Neighbourhood[P], home: P, at: Span, value: Position) -> bool:
    """`Beta: Late` says nothing of Alpha, when `Alpha: Ready` is written the same way."""
    item, (start, _) = scope.passages[value[0]], value[1]
    own = _LABEL.match(home.text, home.text.rfind("\n", 0, at[0]) + 1)
    other = _LABEL.match(item.text, item.text.rfind("\n", 0, start) + 1)
    if scope.one_item or not own or not other or at[1] > own.end(1) or start < other.end():
        return False
    if item is home and own.span() == other.span():
        return False
    return own[2].strip() == other[2].strip() and _word_kinds(own[1]) == _word_kinds(other[1])


def _word_kinds(label: str) -> list[tuple[bool, bool]]:
    return [(word[0].isupper(), word[0].isdigit()) for word in label.split()]


def anchors(passages: Sequence[P], anchor: Phrase) -> list[tuple[P, Span]]:
    """A name that stands alone beats the longer names that hold it: `Pro` is not `Pro Max`."""
    found = [(item, span) for item in passages for span in anchor.spans(item.text)]
    alone = any(anchor.equals(piece) for item, _ in found for piece in item.text.split("\n"))
    return [(item, span) for item, span in found if not (alone and _in_longer_name(item.text, span))]


def is_mention(text: str, span: Span) -> bool:
    """Whether a name stands in a sentence, as in `Goes well with Trail Jacket`."""
    piece = text[: span[0]].rpartition("\n")[2] + " " + text[span[1] :].partition("\n")[0]
    words = re.findall(r"[^\W\d]{2,}", piece)
    return len(words) > 1 and any(word.islower() for word in words)


def _in_longer_name(text: str, span: Span) -> bool:
    start, end = span
    piece = text[text.rfind("\n", 0, start) + 1 : start] + " " + text[end:].partition("\n")[0]
    words = piece.split()
    return 0 < len(words) <= 2 and all(word.isalpha() and word[0].isupper() for word in words)


def _rivals(
    items: Sequence[P], example: tuple[str, Span] | None, anchor: Phrase, matches: list[Position]
) -> list[Position]:
    rivals = []
    for index, item in enumerate(items if example else ()):
        assert example
        if shaped := same_shape(*example, item.text):
            taken = [*anchor.spans(item.text), *(span for place, span in matches if place == index)]
            rivals += [(index, span) for span in shaped if not any(_overlap(span, other) for other in taken)]
    return rivals


def _owned(
    scope: Neighbourhood[P], home: P, at: Span, anchor: Phrase, values: list[Position]
) -> list[Position]:
    """The values that are the anchor's, where the scope also names its twins: Flight 92 beside Flight 88."""
    if scope.one_item or not values or not re.search(r"[^\W\d]", anchor.source):
        return values
    names = [
        ((index, span), anchor.find(item.text[span[0] : span[1]]) is not None)
        for index, item in enumerate(scope.passages)
        for span in same_shape(home.text, at, item.text)
    ]
    if all(is_anchor for _, is_anchor in names):
        return values

    def inside_name(value: Position) -> bool:
        return any(place[0] == value[0] and _overlap(place[1], value[1]) for place, _ in names)

    values = [value for value in values if not inside_name(value)]
    # Lists keep one order: each name before its value, or each after it.
    if values and names[0][0] < values[0]:
        return [value for value in values if [own for place, own in names if place < value][-1]]
    return [value for value in values if next((own for place, own in names if place > value), False)]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
