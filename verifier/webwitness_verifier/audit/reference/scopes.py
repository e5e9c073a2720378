"""What lies near what in the reference HTML. It goes by the tree and the boxes, never by the observation."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from webwitness_verifier.audit.reference.page import Element, Reference, ReferencePassage, block_of, role
from webwitness_verifier.audit.reference.tables import is_row, table_scopes
from webwitness_verifier.checks.dom.scopes import MAX_CARD_LINES
from webwitness_verifier.checks.matching import CURRENCY
from webwitness_verifier.checks.near import Neighbourhood

_PAGES = ("html", "body", "main", "ww-frame", "dialog")
_ITEMS = ("li", "article", "listitem", "option", "treeitem")
_LABEL_TAGS = ("label", "span", "b", "strong", "small")
# A block that is built like no other and has no heading is one thing only while it is this short.
_MAX_LOOSE_LINES = 8
_MAX_LOOSE_LETTERS = 600
_MAX_CARD_NODES = 600


def scopes(page: Reference, home: ReferencePassage) -> Iterator[Neighbourhood[ReferencePassage]]:
    """The scopes around an anchor, nearest first."""
    yield Neighbourhood([home])
    if home.first.get("from") == "canvas":
        level = (
            one
            for one in page.passages_in(*home.first.iterancestors("canvas"))
            if page.box(one).level_with(page.box(home))
        )
        yield Neighbourhood(sorted(level, key=lambda one: page.box(one).left))
    element = home.block
    child = next(node for node in (home.first, *home.first.iterancestors()) if node.getparent() is element)
    while True:
        if is_row(element) or element.tag == "table":
            yield from table_scopes(page, element, child)
            return
        if part := _own_part(page, element, child):
            yield Neighbourhood(part)
            return
        passages = _if_small(page, element)
        item = is_item(element)
        if passages is None or not (item or _is_one_thing(page, element, passages, home)):
            yield Neighbourhood(_level_with(page, home, element))
            return
        if len(passages) > 1:
            yield Neighbourhood(_level_with(page, home, element))
            yield Neighbourhood(passages)
        if (item and not _record([element])) or (parent := element.getparent()) is None:
            return
        child, element = element, parent


def is_item(element: Element) -> bool:
    """A list's item, or one of several blocks that are built alike."""
    if element.tag in _ITEMS or role(element) in _ITEMS or is_row(element):
        return True
    siblings = [*islice(element.itersiblings(), 3), *islice(element.itersiblings(preceding=True), 3)]
    if not siblings or len(_texts(element)) < 2 or element.tag == "p":
        return False
    if (title := _title(element)) and any(_title(other) == title for other in siblings):
        return True
    siblings = [other for other in siblings if kind_of(other) == kind_of(element)]
    build = _build(element)
    twins = [
        other
        for other in siblings
        if len(_texts(other)) > 1 and 2 * len(build & _build(other)) >= max(len(build), len(_build(other)))
    ]
    # Two blocks may be the halves of one card: its name on the left, and its price on the right.
    return len(twins) > 1 or any(_has_price(other) == _has_price(element) for other in twins)


def _own_part(page: Reference, parent: Element, child: Element) -> list[ReferencePassage]:
    """The anchor's share of a flat run of terms or of headed sections."""
    before, after = [child, *islice(child.itersiblings(preceding=True), MAX_CARD_LINES)], child.itersiblings()
    if child.tag in ("dt", "dd"):
        term = next((element for element in before if element.tag == "dt"), child)
        later = list(islice(term.itersiblings(), MAX_CARD_LINES))
        aliases = list(takewhile(lambda element: element.tag == "dt", later))
        meanings = takewhile(lambda element: element.tag == "dd", later[len(aliases) :])
        return page.passages_in(term, *aliases, *meanings)
    if part := _pair_in_turn(parent, child) or _record(before):
        return page.passages_in(*part)
    heading = next((element for element in before if heading_level(element)), None)
    if heading is None:
        return []
    repeated = sum(heading_level(element) == heading_level(heading) for element in parent) > 1
    whole = _if_small(page, parent) is not None and parent.tag not in _PAGES
    if not (repeated and whole) and (whole or heading is not child):
        return []
    start = before[: before.index(heading) + 1][::-1]
    rest = takewhile(lambda element: not heading_level(element), after)
    return page.passages_in(*start, *rest)


def _pair_in_turn(parent: Element, child: Element) -> list[Element]:
    """A label and its value, where labels and values take turns with no box around each pair."""
    parts = list(islice(parent, 2 * MAX_CARD_LINES + 2))
    parts = parts[1:] if parts and heading_level(parts[0]) else parts
    kinds = list(map(kind_of, parts))
    if len(parts) < 4 or child not in parts[::2] or kinds != kinds[:2] * (len(parts) // 2):
        return []
    is_label = (
        kinds[0] != kinds[1] and (kinds[0][1] or parts[0].tag in _LABEL_TAGS) and not heading_level(child)
    )
    return parts[parts.index(child) :][:2] if is_label else []


def _record(before: list[Element]) -> list[Element]:
    """A line that opens with a bold name and the lines under it, among others like it with no box around."""
    lead = next(filter(_is_lead, before[:_MAX_LOOSE_LINES]), None)
    if lead is None:
        return []
    own, following = _under_lead(lead)
    if following is None or kind_of(following) != kind_of(lead):
        previous = next(filter(_is_lead, islice(lead.itersiblings(preceding=True), _MAX_LOOSE_LINES)), None)
        if previous is None or kind_of(previous) != kind_of(lead):
            return []
        # Nothing marks the end of the last one, so it is no longer than the one before.
        earlier, following = _under_lead(previous)
        own = own[: len(earlier)] if following is lead else []
    return own if len(own) > 1 and before[0] in own else []


def _under_lead(lead: Element) -> tuple[list[Element], Element | None]:
    """Its record, and the lead of the next."""
    later = list(islice(lead.itersiblings(), _MAX_LOOSE_LINES))
    lines = list(takewhile(lambda one: not (one.tag == "hr" or heading_level(one) or _is_lead(one)), later))
    following = next((element for element in later[len(lines) :] if element.tag != "hr"), None)
    return [lead, *lines], following if following is not None and _is_lead(following) else None


def _is_lead(element: Element) -> bool:
    nodes = list(islice(element.iter("ww-text"), 2))
    if (
        len(nodes) < 2
        or element.tag in _ITEMS
        or heading_level(element)
        or (nodes[0].text or "").endswith(":")
    ):
        return False
    bold = next(nodes[0].iterancestors("b", "strong"), None)
    return bold is not None and block_of(bold) is element and not any(map(_is_block, element))


def _is_block(element: Element) -> bool:
    return element.get("ww-block") is not None


def _is_one_thing(
    page: Reference, element: Element, passages: list[ReferencePassage], home: ReferencePassage
) -> bool:
    if element.tag in _PAGES or role(element) in ("dialog", "main") or _is_grid(page, element):
        return False
    headed = element.tag == "dd" or any(map(heading_level, home.first.iterancestors()))
    drawn = [passage.text for passage in passages if passage.drawn]
    return headed or (len(drawn) <= _MAX_LOOSE_LINES and sum(map(len, drawn)) <= _MAX_LOOSE_LETTERS)


def _is_grid(page: Reference, element: Element) -> bool:
    """Whether the children are cells that only their places sort into rows."""
    cells = [page.passages_in(child) for child in element if _is_block(child)]
    boxes = sorted((page.box(passages[0]) for passages in cells if passages), key=lambda box: box.middle)
    starts = [
        index
        for index in range(len(boxes) - 1)
        if boxes[index].level_with(boxes[index + 1])
        and not (index and boxes[index].level_with(boxes[index - 1]))
    ]
    return len(starts) > 1 and 2 * len(starts) <= len(boxes) and not any(map(heading_level, element))


def _level_with(page: Reference, home: ReferencePassage, element: Element) -> list[ReferencePassage]:
    """The passages that come just before and after the anchor's, on the same line of the screen."""
    box, index = page.box(home), page.nodes.index(home.first)
    around_home = set(home.first.iterancestors())

    def beside(passage: ReferencePassage) -> bool:
        above = list(passage.first.iterancestors())
        if element not in above or not page.box(passage).level_with(box):
            return False
        return not any(is_item(other) for other in above if other not in around_home)

    def side(positions: range) -> list[ReferencePassage]:
        passages = filter(None, (page.passage(page.nodes[position]) for position in positions))
        return list(
            dict.fromkeys(takewhile(beside, (passage for passage in passages if passage is not home)))
        )

    return [*reversed(side(range(index - 1, -1, -1))), home, *side(range(index + 1, len(page.nodes)))]


def _if_small(page: Reference, element: Element) -> list[ReferencePassage] | None:
    if next(islice(element.iter("ww-text"), _MAX_CARD_NODES, None), None) is not None:
        return None
    passages = page.passages_in(element)
    return passages if sum(passage.drawn for passage in passages) <= MAX_CARD_LINES else None


def heading_level(element: Element) -> int:
    if role(element) == "heading":
        return 2
    return int(str(element.tag)[1]) if re.fullmatch(r"h[1-6]", str(element.tag)) else 0


def _title(element: Element) -> tuple[int, bool] | None:
    """The level of a block's first heading, and whether that is a price."""
    heading = next(filter(heading_level, islice(element.iterdescendants(), 30)), None)
    return None if heading is None else (heading_level(heading), _has_price(heading))


def kind_of(element: Element) -> tuple[object, str]:
    return element.tag, next(iter(element.get("class", "").split()), "")


def _build(element: Element) -> set[tuple[object, str]]:
    return set(map(kind_of, islice((part for part in element.iter() if part.tag != "ww-text"), 1, 13)))


def _texts(element: Element) -> list[str]:
    nodes = islice(element.iter("ww-text"), MAX_CARD_LINES)
    return [node.text or "" for node in nodes if node.get("n") and node.get("from") != "attribute"]


def _has_price(element: Element) -> bool:
    return bool(re.search(f"[{CURRENCY}]", "".join(_texts(element))))
