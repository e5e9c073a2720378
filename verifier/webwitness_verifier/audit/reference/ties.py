"""Whether the plain tree leaves no doubt that two spots belong together. False is doubt, never a denial."""

import re
from itertools import islice, takewhile

from webwitness_verifier.audit.reference.page import (
    Element,
    Reference,
    ReferencePassage,
    Spot,
    common_ancestor,
    is_row,
    role,
    table_of,
)

# In text nodes. A larger element is a part of the page, not one item.
REACH = 40
_LISTS = ("ul", "ol", "table", "tbody")
_TITLES = ("dt", "legend", "h1", "h2", "h3", "h4", "h5", "h6")


def tied(page: Reference, value: Spot, name: Spot) -> bool:
    shared = common_ancestor(value.node, name.node)
    if value.parts and value.passage is name.passage:
        return _in_one_clause(value, name)
    if is_row(shared):
        # Two cells of several lines each may be a column of labels and a column of values.
        cells = [_texts(page, _branch(spot.node, shared), spot) for spot in (value, name)]
        lines = [len("\n".join(one.text.strip() for one in cell).split("\n")) for cell in cells]
        return bool(cells[1]) and (min(lines) == 1 or _are_level(value, name))
    if shared.tag in _LISTS:
        return False
    others = [one for one in _texts(page, shared, name) if one is not value.passage]
    if not name.is_whole and value.parts:
        return len(others) == 1 and shared.tag in ("td", "li")
    own = _branch(name.node, shared)
    if (
        own.tag in _TITLES
        and own.getnext() is _branch(value.node, shared)
        and _texts(page, own.getnext(), value)
    ):
        return True
    if value.parts and _alone_on_a_line(page, value, name):
        return True
    # One of several texts that are built alike may be a label among labels, and own only some of the values.
    alike = [one for one in others if path(one.first, shared) == path(name.passage.first, shared)]
    return len(alike) == 1 and (len(others) == 1 or shared.tag not in ("body", "html"))


def in_one_row(page: Reference, value: Spot, name: Spot) -> bool:
    shared = common_ancestor(value.node, name.node)
    if is_row(shared) or shared.tag == "canvas":
        return is_row(shared) or _are_level(value, name)
    texts = _texts(page, shared, name)
    return len(texts) > 1 and all(page.box(one).level_with(page.box(texts[0])) for one in texts)


def heads(header: Spot, value: Spot) -> bool:
    """Whether the header stands over the value: by the cells of their table, or else by their boxes."""
    top, own = _columns(header.node), _columns(value.node)
    over, under = header.drawn.box, value.drawn.box
    if top and own and table_of(header.node) is table_of(value.node):
        is_head = header.node.xpath("ancestor::th | ancestor::*[@role='columnheader']")
        above = is_head or (over and under and over.middle < under.top)
        return bool(above) and top.start < own.stop and own.start < top.stop
    return bool(over and under and over.middle < under.top and over.gap_across(under) < 0)


def is_one_phrase(page: Reference, spot: Spot) -> bool:
    """Words that go on over several blocks may be the end of one item and the start of the next."""
    passages = [passage for passage, _ in spot.parts]
    if len(passages) < 2 or page.box(passages[0]).level_with(page.box(passages[-1])):
        return True
    shared = common_ancestor(passages[0].first, passages[-1].first)
    return shared.tag not in (*_LISTS, "body") and _texts(page, shared, spot) == passages


def path(node: Element, top: Element | None = None) -> list[object]:
    """The tags from a node up to an element around it."""
    return [one.tag for one in takewhile(lambda one: one is not top, node.iterancestors())]


def _are_level(one: Spot, other: Spot) -> bool:
    return bool(one.drawn.box and other.drawn.box and one.drawn.box.level_with(other.drawn.box))


def _in_one_clause(value: Spot, name: Spot) -> bool:
    first, second = sorted((value.parts[0][1], name.parts[0][1]))
    if second[0] - first[1] > 2 * REACH:
        return False
    between = name.passage.text[first[1] : second[0]]
    broken = "\n" in between and not _are_level(value, name)
    return not broken and not re.search(r"\d|\w.*[,;.:]|[,;.].*\w", between, re.DOTALL)


def _alone_on_a_line(page: Reference, value: Spot, name: Spot) -> bool:
    """The name, then the value, and nothing level with them just before or after."""
    start, end = page.position(name)[0], page.position(value)[0]
    if not 0 < end - start <= REACH:
        return False
    line = page.box(name.passage)
    nearby = page.passages_of(page.nodes[max(0, start - 2) : end + 3])
    return [one for one in nearby if page.box(one).level_with(line)] == [name.passage, value.passage]


def _texts(page: Reference, element: Element | None, like: Spot) -> list[ReferencePassage]:
    """The passages of an element that is small enough to be one item: those drawn, if the spot is."""
    nodes = [] if element is None else list(islice(element.iter("ww-text"), REACH + 1))
    return (
        [one for one in page.passages_of(nodes) if one.drawn == like.passage.drawn]
        if len(nodes) <= REACH
        else []
    )


def _branch(node: Element, top: Element) -> Element:
    return next((one for one in (node, *node.iterancestors()) if one.getparent() is top), node)


def _columns(node: Element) -> range | None:
    """The columns of a node's cell. None where a cell of an earlier row may have moved it along."""
    row = next(filter(is_row, node.iterancestors()), None)
    if row is None:
        return None
    earlier = islice(row.itersiblings(preceding=True), REACH)
    if any(cell.get("rowspan", "1") != "1" for one in earlier for cell in one):
        return None
    start, own = 0, _branch(node, row)
    for cell in row:
        span = cell.get("colspan") or cell.get("aria-colspan") or "1"
        width = 0 if cell.get("ww-hidden") is not None else int(span) if span.isdecimal() else 1
        if cell is own:
            return range(start, start + width) if cell.tag in ("td", "th") or role(cell) else None
        start += width
    return None
