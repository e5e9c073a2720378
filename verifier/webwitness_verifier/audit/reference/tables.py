"""Tables in the reference HTML: real ones, ARIA ones, and boxes that only look like one."""

from collections.abc import Iterator, Sequence

from webwitness_verifier.audit.reference.page import (
    Element,
    Reference,
    ReferencePassage,
    Spot,
    common_ancestor,
    role,
)
from webwitness_verifier.checks.dom.tables import Row, find_cells
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.near import Neighbourhood, anchors

Cells = tuple[Element, ...]

_TABLES = ("table", "grid", "treegrid")
_CELLS = ("td", "th", "cell", "gridcell", "columnheader", "rowheader")
# The most that HTML lets a cell span.
_MAX_SPAN = 1000


def is_row(element: Element) -> bool:
    return element.tag == "tr" or role(element) == "row"


def table_scopes(
    page: Reference, element: Element, child: Element
) -> Iterator[Neighbourhood[ReferencePassage]]:
    """Around an anchor in a row, or in a caption: a header's column, the row, then its headers."""
    if not is_row(element):
        yield Neighbourhood(page.passages_in(element))
        return
    rows = _rows(page, _table_of(element))
    column = [
        cell
        for row in rows
        for head in row.headers
        for title, cell in zip(head.source, row.source, strict=False)
        if title is child and child.tag != "td"
    ]
    yield Neighbourhood(page.passages_in(*column), one_item=True)
    yield Neighbourhood(page.passages_in(element), one_item=True)
    for row in rows:
        if child in row.source:
            headers = [cell for head in row.headers for cell in head.source]
            yield Neighbourhood(page.passages_in(*row.source, *headers), one_item=True)


def cell_spots(page: Reference, name: Phrase, column: Phrase, values: Sequence[Spot]) -> Iterator[list[Spot]]:
    """Each of the values that lies in the row and the column, with the row's name and the column's."""
    tables = {value: _table_of(value.node) for value in values}
    rows = [row for table in dict.fromkeys(tables.values()) for row in _rows(page, table)]
    for row, index in find_cells(rows, name, column):
        headers = [head.source[index] for head in row.headers if index < len(head.source)]
        for value in values:
            if row.source[index] in value.node.iterancestors():
                yield [value, *_naming(page, row.source, name), *_naming(page, headers, column)]
    for value in values:
        if tables[value] is None:
            yield from _by_position(page, name, column, value)


def _naming(page: Reference, cells: Sequence[Element], name: Phrase) -> list[Spot]:
    """Where cells give a name: in one of them, or else word by word, as `2026` over `Q1`."""
    passages = sorted(page.passages_in(*cells), key=lambda passage: not passage.drawn)
    for phrases in ([name], [Phrase(word) for word in name.source.split()]):
        found = [anchors(passages, phrase)[:1] for phrase in phrases]
        if all(found):
            return [page.spot(*place) for (place,) in found]
    return []


def _by_position(page: Reference, name: Phrase, column: Phrase, value: Spot) -> Iterator[list[Spot]]:
    passage = page.passage(value.node)
    assert passage
    box = page.box(passage)
    labels = [place for place in anchors(page.candidates(name), name) if page.box(place[0]).level_with(box)]
    heads = [
        place
        for place in anchors(page.candidates(column), column)
        if page.box(place[0]).bottom <= box.top + 2 and page.box(place[0]).gap_across(box) < 0
    ]
    if labels and heads:
        label = min(labels, key=lambda place: page.box(place[0]).gap_across(box))
        head = max(heads, key=lambda place: page.box(place[0]).top)
        # The header must belong to the block that holds the rows, and stand clear of their names.
        row = common_ancestor(label[0].first, value.node)
        table = common_ancestor(head[0].first, value.node)
        apart = label[0] is not passage and page.box(head[0]).gap_across(page.box(label[0])) > 0
        if apart and table in [row, *row.iterancestors()][:4] and table.tag not in ("body", "html"):
            yield [value, page.spot(*label), page.spot(*head)]


def _table_of(element: Element) -> Element | None:
    above = element.iterancestors()
    return next((table for table in above if table.tag == "table" or role(table) in _TABLES), None)


def _rows(page: Reference, table: Element | None) -> list[Row[Cells]]:
    """The rows under their headers. A table with no header row is headed by its first."""
    rows: list[Row[Cells]] = []
    headers: tuple[Row[Cells], ...] = ()
    heading = True
    for element, cells in _grid(table) if table is not None else ():
        texts = tuple(
            " ".join(" ".join(item.text for item in page.passages_in(cell)).split()) for cell in cells
        )
        row = Row(cells, texts, headers)
        is_header = next(element.iterancestors("thead", "table"), element).tag == "thead" or all(
            cell.tag == "th" or role(cell) == "columnheader" or not text
            for cell, text in zip(cells, texts, strict=True)
        )
        if not headers or (heading and is_header):
            headers, heading = (*headers, row), is_header
        else:
            rows.append(row)
            heading = False
    return rows


def _grid(table: Element) -> Iterator[tuple[Element, Cells]]:
    """Each row that is shown. A cell stands in every place that it spans."""
    carried: dict[int, tuple[Element, int]] = {}
    for row in table.iter():
        if not is_row(row) or _table_of(row) is not table or row.xpath("ancestor-or-self::*[@ww-hidden]"):
            continue
        places = {index: cell for index, (cell, _) in carried.items()}
        carried = {index: (cell, left - 1) for index, (cell, left) in carried.items() if left > 1}
        index = 0
        for cell in _cells(row):
            for _ in range(_span(cell, "colspan")):
                while index in places:
                    index += 1
                places[index] = cell
                if (more := _span(cell, "rowspan") - 1) > 0:
                    carried[index] = cell, more
        if places:
            yield row, tuple(places[index] for index in sorted(places))


def _cells(element: Element) -> Iterator[Element]:
    for child in element:
        if child.get("ww-hidden") is None:
            yield from [child] if child.tag in _CELLS or role(child) in _CELLS else _cells(child)


def _span(cell: Element, name: str) -> int:
    value = cell.get(name) or cell.get(f"aria-{name}") or ""
    return min(max(int(value), 1), _MAX_SPAN) if value.isdecimal() else 1
