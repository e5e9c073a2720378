"""`near`: given the scopes that surround an anchor, whether the phrase is in them, may be, or is not."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Protocol, TypeVar

from webwitness_verifier.checks.folding import fold
from webwitness_verifier.checks.matching import Phrase, Span, same_shape
from webwitness_verifier.checks.sightings import Sighting, quoted
from webwitness_verifier.checks.verdicts import Citation


class Passage(Protocol):
    @property
    def text(self) -> str: ...


_LABEL = re.compile(r"\s*(\S.{0,60}?)(: | [-–—·•] )")
# What parts one statement from the next, or a label from its value.
_BREAK = re.compile(r"\n|[:;,] | [-–—·•|/] |[()]")

P = TypeVar("P", bound=Passage)
Position = tuple[int, Span]
"""A passage's position in its scope, and a span of its text."""


@dataclass(frozen=True)
class Neighbourhood(Generic[P]):
    passages: Sequence[P]
    """In reading order."""
    one_item: bool = False
    """Known to be about one thing, as a table's row is, even if it names another."""
    sure: bool = True
    """Whether structure ties it to the anchor. If not, a match in it leaves the check open."""
    past_rivals: bool = False
    """Whether a match in it leaves the check open even after a nearer rival."""
    openings: bool = False
    """Only what opens a statement counts, since words before it could be its own label: `Backup Off`."""

    def leaves_out(self, place: Position) -> bool:
        before = self.passages[place[0]].text[: place[1][0]]
        return self.openings and re.search(r"\w", _BREAK.split(before)[-1]) is not None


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
    sure: bool = True


def neighbours(
    passages: Sequence[P],
    phrase: Phrase,
    anchor: Phrase,
    scopes: Callable[[P, Span], Iterable[Neighbourhood[P]]],
    are_peers: Callable[[P, P], bool] = lambda one, other: False,
) -> Iterator[Neighbour[P]]:
    """What stands by each anchor. One in a longer name or a sentence can only leave the check open."""
    example = next(((item.text, span) for item in passages if (span := phrase.find(item.text))), None)
    if example is None and not phrase.regex:
        example = phrase.source, (0, len(phrase.source))

    def values(text: str) -> list[Span]:
        return [*phrase.spans(text), *(same_shape(*example, text) if example else ())]

    def around(home: P, at: Span) -> list[Neighbour[P]]:
        return _around(home, at, phrase, anchor, example, scopes(home, at))

    named, others = ranked_anchors(passages, anchor, values)
    found = [one for home, at in named for one in around(home, at)]
    yield from found
    if any(one.item for one in found) or any(_has_own_value(*place) for place in named):
        return
    for home, at in others:
        if not any(are_peers(home, own) for own, _ in named):
            yield from (replace(one, sure=False) for one in around(home, at) if one.is_match)


def _around(
    home: P,
    at: Span,
    phrase: Phrase,
    anchor: Phrase,
    example: tuple[str, Span] | None,
    scopes: Iterable[Neighbourhood[P]],
) -> list[Neighbour[P]]:
    """Search the scopes, nearest first, until one holds the phrase or a rival."""
    rival = None
    for scope in scopes:
        if rival and not scope.past_rivals:
            continue
        items = scope.passages
        matches = [(index, span) for index, item in enumerate(items) for span in phrase.spans(item.text)]
        values = [
            value
            for value in matches + _rivals(items, example, anchor, matches)
            if not scope.leaves_out(value) and not _under_other_label(scope, home, at, value)
        ]
        owned = _owned(scope, home, at, anchor, sorted(values))
        if own := [value for value in owned if value in matches]:
            return [Neighbour(home, at, items[i], span, True, scope.sure and not rival) for i, span in own]
        if owned and scope.sure and not rival:
            rival = Neighbour(home, at, items[owned[0][0]], owned[0][1])
    return [rival or Neighbour(home, at)]


def look_near(
    passages: Sequence[P],
    phrase: Phrase,
    anchor: Phrase,
    scopes: Callable[[P, Span], Iterable[Neighbourhood[P]]],
    cite: Callable[[P, Span], Citation],
    are_peers: Callable[[P, P], bool] = lambda one, other: False,
) -> Sighting:
    miss = Sighting(False, note=f"{anchor} is not there either")
    unsure = None
    for found in neighbours(passages, phrase, anchor, scopes, are_peers):
        if found.item and found.is_match:
            extra = () if found.item is found.home else (cite(found.home, found.at),)
            citations = (cite(found.item, found.span), *extra)
            if found.sure:
                return Sighting(True, citations)
            note = (
                f"state {citations[0].state} has both, but its layout does not say that they belong together;"
                " name the row, heading or whole label that it stands under"
            )
            unsure = unsure or Sighting(None, citations, note)
        elif found.item and not miss.rivalled:
            note = f"{anchor} has {quoted(found.item.text[slice(*found.span)])} instead"
            miss = Sighting(False, (cite(found.item, found.span),), note, rivalled=True)
        elif not miss.citations:
            miss = Sighting(False, (cite(found.home, found.at),), f"{anchor} is there without it")
    return unsure or miss


def _under_other_label(scope: Neighbourhood[P], home: P, at: Span, value: Position) -> bool:
    """`Beta: Late` says nothing of Alpha, when `Alpha: Ready` is written the same way."""
    item, (start, _) = scope.passages[value[0]], value[1]
    own = _LABEL.match(home.text, home.text.rfind("\n", 0, at[0]) + 1)
    other = _LABEL.match(item.text, item.text.rfind("\n", 0, start) + 1)
    if scope.one_item or not scope.sure or not own or not other or at[1] > own.end(1) or start < other.end():
        return False
    if item is home and own.span() == other.span():
        return False
    # A number makes a label the name of an item, as in `Order 12: two items`.
    return own[2].strip() == other[2].strip() and has_digit(own[1]) == has_digit(other[1])


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def anchors(passages: Sequence[P], anchor: Phrase) -> list[tuple[P, Span]]:
    """A name that stands alone beats the longer names that hold it: `Pro` is not `Pro Max`."""
    return ranked_anchors(passages, anchor)[0]


def ranked_anchors(
    passages: Sequence[P], anchor: Phrase, values: Callable[[str], list[Span]] = lambda text: []
) -> tuple[list[tuple[P, Span]], list[tuple[P, Span]]]:
    """The places that name the anchor, and those that add other words than `values` to such a name."""
    found = [(item, span) for item in passages for span in anchor.spans(item.text)]
    extras = [frozenset(words_beside(item.text, span, values(item.text))) for item, span in found]
    longer = {extra for extra in set(extras) if any(other < extra for other in set(extras))}
    return (
        [place for place, extra in zip(found, extras, strict=True) if extra not in longer],
        [place for place, extra in zip(found, extras, strict=True) if extra in longer],
    )


def words_beside(text: str, span: Span, but: Iterable[Span] = ()) -> list[str]:
    """The other words of the name or statement that the span stands in."""
    for start, end in but:
        if not _overlap((start, end), span):
            text = text[:start] + " " * (end - start) + text[end:]
    piece = _BREAK.split(text[: span[0]])[-1] + " " + _BREAK.split(text[span[1] :])[0]
    # `Pro+` and `C#` are other names than `Pro` and `C`.
    return re.findall(r"\w+|\+|#(?!\w)", fold(piece).text)


def _has_own_value(home: Passage, at: Span) -> bool:
    return re.match(r": +\S", home.text[at[1] :]) is not None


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
