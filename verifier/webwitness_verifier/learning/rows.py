"""How a check names a row of a page: by its words, its place and the rows beside it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from webwitness_verifier.learning.parts import Part, Row, holding, text
from webwitness_verifier.learning.varying import varies
from webwitness_verifier.trials import pages
from webwitness_verifier.trials.examples import Example
from webwitness_verifier.trials.instructions import stems
from webwitness_verifier.trials.pages import Page

MOST_KEPT = 12
LONGEST = 120


def items_of(page: Page, example: Example) -> dict[str, pages.Row]:
    """The rows of lists and tables, by a name that each alone has, without its rank."""
    found: dict[str, pages.Row] = {}
    for row in page.rows:
        if row.line.marker == "|" or (row.line.groups and not row.line.marker):
            names = (short_name(re.sub(r"\A\d+[.)] ", "", one)) for one in row.data if page.cells[one] == 1)
            steady = (one for one in names if re.search(r"[^\W\d]{2}", one) and not varies(one, example))
            if name := next(steady, None):
                found.setdefault(name, row)
    return found


def kept_in_place(example: Example, page: Page, peers: Sequence[pages.Row], like: Row) -> Iterator[Part]:
    place = {"near": like["near"], "when": "last"} if "near" in like else {"when": "final"}
    names = (
        [
            short_name(cell)
            for cell in one.data
            if page.cells[cell] == 1 and is_name(short_name(cell), example)
        ]
        for one in peers
    )
    rows = [as_shown(text(own[0], **place), page) for own in names if own]
    # A button that every row has counts the rows, and a word that several have is likely their status.
    buttons = Counter(name for row in page.rows for name in buttons_of(row))
    counts = (
        {"kind": "control", "label": name, "state": "enabled", "count": count}
        for name, count in buttons.items()
        if peers and all(name in buttons_of(one) for one in peers)
    )
    shared = Counter(cell for one in peers for cell in one.data if is_name(cell, example)).most_common(1)
    rows += [text(cell, **place, count=page.cells[cell]) for cell, _ in shared if page.cells[cell] > 1]
    if kept := holding(rows, [example.attempt]) + holding(counts, [example.attempt])[:1]:
        yield Part("kept", "Leaves the rows beside it in place", kept)


def buttons_of(row: pages.Row) -> list[str]:
    return [name for mark in row.line.marks() if mark.kind == "button" for name in mark.labels[:1]]


def as_shown(row: Row, *views: Page) -> Row:
    """A row's name may be only the label of its box, which is no `text`."""
    boxes = (one for page in views for one in page.controls.values())
    undrawn = (one for one in boxes if one.mark.name or "[struck" in one.row.line.text)
    box = next((one for one in undrawn if one.label == row["text"] and isinstance(one.setting, str)), None)
    if not box:
        return row
    fact = {"absent": True} if row.get("absent") else {"state": box.setting}
    when = "final" if row.keys() & {"when", "count"} else "any"
    return {"kind": "control", "label": row["text"], **fact, "when": when}


def short_name(cell: str) -> str:
    """Its first words, without the signs before them."""
    words = re.sub(r"\A[^\w#$€£]+", "", cell)
    return words if len(words) <= LONGEST // 2 else words[: LONGEST // 2].rpartition(" ")[0]


def is_name(cell: str, example: Example) -> bool:
    return (
        any(not word.isdecimal() for word in stems(cell))
        and len(cell) <= LONGEST
        and not varies(cell, example)
    )


def given_parts(cell: str, example: Example) -> list[str]:
    """The parts of a cell that the instruction gives."""
    bare = re.sub(r"\A[^\w#$€£]+|[^\w%)]+\Z", "", cell)
    instruction = example.instruction
    if (
        len(bare) > 1
        and instruction.has(bare)
        and (instruction.share_of(bare) and bare.lower() not in instruction.verbs)
    ):
        return [bare] if stems(bare) else []
    # A label and its value, as in `Theme: Dark` or `4 guests`.
    value = bare.partition(": ")[2] or "".join(re.findall(r"\A(\d+) [^\W\d]+\Z", bare))
    if stems(value) and instruction.share_of(value) == 1 and len(bare) <= LONGEST:
        return [bare]
    parts = [*instruction.quotes, *(one for one in example.typed.values() if instruction.has(one))]
    return [one for one in parts if len(one) > 2 and one.casefold() in cell.casefold()][:3]


def shared_name(row: pages.Row, old: pages.Row, page: Page, example: Example) -> str | None:
    """A cell that the two share and that no other row has."""
    shared = [
        cell
        for cell in row.data
        if cell in old.cells
        and page.cells[cell] == 1
        and re.search(r"[^\W\d]", cell)
        and len(cell) <= LONGEST
    ]
    steady = [cell for cell in shared if not varies(cell, example)]
    return next(iter([cell for cell in steady if given_parts(cell, example)] or steady), None)


def anchors_of(example: Example, page: Page, row: pages.Row, later: Page | None = None) -> list[str]:
    """What names the row's place, and stays when the row goes."""
    index = page.rows.index(row)
    headers = [one.cells[0] for one in page.rows[:index] if one.line.marker == "|=" and one.cells]
    headings = [one.cells[0] for one in page.rows[:index] if one.line.marker.startswith("#") and one.cells]
    labels = [one for one in page.beside(index) if one not in row.cells and not row.line.marker]
    is_listed = len(peers_of(page, row)) > 1
    found = [
        *headers[-1:] * (row.line.marker == "|"),
        *labels[:2] * (not is_listed),
        *reversed(headings[-2:]),
    ]
    steady = (
        re.sub(r"\s*\(?\d+\)?\Z", "", one)
        for one in found
        if one in (later or page).cells or re.search(r"\d", one)
    )
    return [one for one in dict.fromkeys(steady) if one and len(one) <= LONGEST and not varies(one, example)]


def peers_of(page: Page, row: pages.Row) -> list[pages.Row]:
    """The nearest other items of its table or list, each as one row."""
    index, line = page.rows.index(row), row.line
    around = page.rows[max(0, index - 100) : index + 100]
    shape = (line.marker, line.groups, len(row.cells), bool(row.labels))
    alike = [
        one
        for one in around
        if one is not row and (one.line.marker, one.line.groups, len(one.cells), bool(one.labels)) == shape
    ]
    if line.marker != "|" and line.groups:
        depth, items = len(line.groups), dict[int, pages.Row]()
        for one in around:
            groups = one.line.groups[:depth]
            if len(groups) == depth and groups[:-1] == line.groups[:-1] and groups != line.groups:
                item = items.get(groups[-1], pages.Row(one.line, (), frozenset()))
                items[groups[-1]] = pages.Row(item.line, item.cells + one.cells, item.labels | one.labels)
        alike = [one for one in items.values() if bool(one.labels) >= bool(row.labels)] or alike
    return sorted(alike, key=lambda one: abs(one.line.number - line.number))[:MOST_KEPT]
