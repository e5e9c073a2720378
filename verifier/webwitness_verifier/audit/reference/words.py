"""Where the reference HTML has a phrase."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, takewhile

from webwitness_verifier.audit.reference.layout import together
from webwitness_verifier.audit.reference.page import (
    Reference,
    ReferencePassage,
    Spot,
    common_ancestor,
    is_row,
)
from webwitness_verifier.checks.matching import Phrase

_REGEX_REACH = 200


def spots(page: Reference, phrase: Phrase) -> list[Spot]:
    """Each match, in the page's order. One may go on over several blocks."""
    if not phrase.may_match(page.squeezed):
        return []
    found: dict[tuple[ReferencePassage, int], Spot] = {}
    done: set[ReferencePassage] = set()
    for index in page.hits(phrase):
        home = page.passage(page.nodes[index])
        if home is None or home in done:
            continue
        done.add(home)
        if phrase.regex:
            runs = [[home], _line(page, home, index)]
        else:
            window = page.around(index, len(home.text) + len(phrase.source))
            # A reader sees the drawn text alone. A screen reader's words join in between.
            drawn = [passage for passage in window if passage.drawn] if home.drawn else [home]
            runs = [drawn, window] if len(drawn) < len(window) else [drawn]
        for run in runs:
            for spot in _matches(page, phrase, run, home):
                passage, (start, _) = spot.parts[0]
                found.setdefault((passage, start), spot)
    return sorted(found.values(), key=page.position)


def _matches(
    page: Reference, phrase: Phrase, run: Sequence[ReferencePassage], home: ReferencePassage
) -> Iterator[Spot]:
    joints = ["" if _touch(page, *pair) else "\n" for pair in pairwise(run)]
    texts = [passage.text + joint for passage, joint in zip(run, [*joints, ""], strict=False)]
    text, offsets = "".join(texts), [0, *accumulate(map(len, texts))]
    for start, end in phrase.spans(text):
        shares = tuple(
            (passage, (max(0, start - offset), end - offset))
            for passage, offset in zip(run, offsets, strict=False)
            if offset < end and start < offset + len(passage.text)
        )
        if any(passage is home for passage, _ in shares):
            parts = [page.spot(*share) for share in shares]
            drawn = together(part.drawn for part in parts)
            yield Spot(" ".join(text[start:end].split()), drawn, parts[0].node, shares)


def _touch(page: Reference, left: ReferencePassage, right: ReferencePassage) -> bool:
    """Whether two blocks are drawn as one word, as the parts of a price or animated letters are."""
    ends = left.pieces[-1][1], right.first
    if not (left.drawn and right.drawn) or any(node.get("from") for node in ends):
        return False
    one, other = (page.drawn(node).box for node in ends)
    touching = one and other and abs(other.left - one.right) <= 1 and abs(one.top - other.top) <= 2
    return bool(touching) and not is_row(common_ancestor(*ends))


def _line(page: Reference, home: ReferencePassage, index: int) -> list[ReferencePassage]:
    """A regular expression stays on one line of the screen, where `.*` cannot join unrelated facts."""
    box = page.box(home)
    later = filter(None, map(page.passage, page.nodes[index : index + _REGEX_REACH]))
    drawn = (passage for passage in later if passage.drawn and passage is not home)
    return [home, *dict.fromkeys(takewhile(lambda passage: page.box(passage).level_with(box), drawn))]
