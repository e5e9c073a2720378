"""Where the page itself, as the reference HTML has it, satisfies a check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from webwitness_verifier.audit.reference.controls import control_spots
from webwitness_verifier.audit.reference.fields import anchor_scopes
from webwitness_verifier.audit.reference.layout import together
from webwitness_verifier.audit.reference.page import Reference, ReferencePassage, Spot, common_ancestor
from webwitness_verifier.audit.reference.scopes import is_item
from webwitness_verifier.audit.reference.tables import cell_spots, is_row
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.near import Neighbourhood, neighbours

Occurrence = list[Spot]
"""The fact itself first, then what ties it down: its anchor, its label, or its row and column."""

_REGEX_REACH = 200
# In text nodes. A name for screen readers often stands just before the same name, drawn.
_UNDRAWN_PENALTY = 6


def occurrences(page: Reference, check: Check) -> list[Occurrence]:
    """Raises UndecidedError."""
    if not all(phrase.may_match(page.squeezed) for phrase in check.rules.phrases(check)):
        return []
    if check.kind == "control":
        return control_spots(page, check)
    phrase = check.phrase()
    if check.kind == "cell":
        return list(
            cell_spots(page, Phrase(check.row or ""), Phrase(check.column or ""), spots(page, phrase))
        )
    if not check.near:
        return [[spot] for spot in spots(page, phrase)]
    anchor = Phrase(check.near)
    passages = page.passages_of(
        [page.nodes[index] for index in sorted({*page.hits(phrase), *page.hits(anchor)})]
    )
    found = [
        near for near in neighbours(passages, phrase, anchor, partial(anchor_scopes, page)) if near.is_match
    ]
    # The search stops at the nearest match, and a tooltip must not hide the same words drawn just beyond it.
    if any(near.item and not near.item.drawn for near in found):
        found += neighbours(passages, phrase, anchor, partial(_drawn_scopes, page))
    return [
        [page.spot(near.item, near.span), page.spot(near.home, near.at)]
        for near in found
        if near.item and near.is_match
    ]


def _drawn_scopes(
    page: Reference, home: ReferencePassage, at: Span
) -> Iterator[Neighbourhood[ReferencePassage]]:
    for scope in anchor_scopes(page, home, at):
        yield replace(scope, passages=[passage for passage in scope.passages if passage.drawn])


def closest_words(page: Reference, check: Check) -> list[Occurrence]:
    """Where the check's words stand closest together, for a fact that is known to be on the page."""
    first, *others = (spots(page, phrase, anywhere=True) for phrase in check.rules.phrases(check))
    if not first or not all(others):
        return []
    order = {node: index for index, node in enumerate(page.nodes)}

    def distance(one: Spot, other: Spot) -> int:
        return abs(order[one.node] - order[other.node]) + _UNDRAWN_PENALTY * (
            other.drawn.sight == "not_drawn"
        )

    groups = [
        [spot, *(min(some, key=lambda other: distance(spot, other)) for some in others)] for spot in first
    ]
    spreads = [sum(distance(group[0], other) for other in group[1:2]) for group in groups]
    return [group for group, spread in zip(groups, spreads, strict=True) if spread == min(spreads)]


def spots(page: Reference, phrase: Phrase, anywhere: bool = False) -> list[Spot]:
    """Each match. It may go on over several blocks of one item or, with `anywhere`, of any."""
    found: dict[tuple[ReferencePassage, int], Spot] = {}
    done: set[ReferencePassage] = set()
    for index in page.hits(phrase):
        home = page.passage(page.nodes[index])
        if home is None or home in done:
            continue
        done.add(home)
        runs = [[home], _line(page, home, index)] if phrase.regex else []
        if anywhere or not phrase.regex:
            window = page.around(
                index, len(home.text) + (_REGEX_REACH if phrase.regex else len(phrase.source))
            )
            # A reader sees the drawn text alone. A screen reader's words join in between.
            drawn = [passage for passage in window if passage.drawn] if home.drawn else [home]
            runs += [drawn, window] if len(drawn) < len(window) else [drawn]
        for run in runs:
            for start, spot, passages in _matches(page, phrase, run):
                if home in passages and (anywhere or _belong_together(passages)):
                    found.setdefault((passages[0], start), spot)
    return list(found.values())


def _matches(
    page: Reference, phrase: Phrase, run: Sequence[ReferencePassage]
) -> Iterator[tuple[int, Spot, list[ReferencePassage]]]:
    text, offsets = "", []
    for index, passage in enumerate(run):
        text += "" if not index or _touch(page, run[index - 1], passage) else "\n"
        offsets.append(len(text))
        text += passage.text
    for start, end in phrase.spans(text):
        shares = [
            (passage, (max(0, start - offset), end - offset))
            for passage, offset in zip(run, offsets, strict=True)
            if offset < end and start < offset + len(passage.text)
        ]
        if parts := [page.spot(*share) for share in shares]:
            words, context = " ".join(text[start:end].split()), " ".join(part.context for part in parts)
            spot = Spot(words, together(part.drawn for part in parts), parts[0].node, context)
            yield shares[0][1][0], spot, [passage for passage, _ in shares]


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


def _belong_together(passages: Sequence[ReferencePassage]) -> bool:
    ends = passages[0].first, passages[-1].first
    if len(passages) == 1:
        return True
    shared = common_ancestor(*ends)
    below = (takewhile(lambda element: element is not shared, node.iterancestors()) for node in ends)
    return not all(any(map(is_item, elements)) for elements in below)
