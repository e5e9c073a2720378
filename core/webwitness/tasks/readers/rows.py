"""Rows with named columns, from CSV, TSV, XLSX, JSON, JSON Lines or YAML."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.tasks.readers.contents import Content, read_content
from webwitness.tasks.readers.documents import parse_json_values, parse_yaml
from webwitness.tasks.readers.spreadsheets import CellRow, delimited_lines, separators, workbook_sheets
from webwitness.terminal import log, one_line

ID_NAMES = ("id", "task_id")

_HEADER_WITHIN = 100
_CELL_ERROR = re.compile(r"#(N/A|(NULL|DIV/0|VALUE|REF|NUM|SPILL|CALC|FORMULA)!|NAME\?)")
_RULE = re.compile(r"[-=:_ ]*")


@dataclass(frozen=True)
class Columns:
    names: Mapping[str, Sequence[str]]
    """For each column, the names that it goes by, best first. The first column is the id."""
    required: Sequence[str]
    noun: str = "row"
    """What an item of a JSON or YAML list is called in messages."""
    texts: Sequence[str] = ()
    """Keys, at any depth, whose values YAML must not turn into numbers. The id is always one."""
    is_vital: Callable[[str], object] = lambda name: False
    """Whether a field is one that must not be passed over, as the other fields around a list are."""

    def find(self, given: Iterable[str]) -> dict[str, str]:
        """For each given name that stands for one of the columns, that column."""
        folded = {fold(name): name for name in given}
        found = {}
        for column, names in self.names.items():
            name = next((folded[fold(name)] for name in names if fold(name) in folded), None)
            if name is not None:
                found[name] = column
        return found

    def is_text(self, key: str) -> bool:
        return fold(key) in map(fold, (*next(iter(self.names.values())), *self.texts))

    def missing(self, given: Iterable[str]) -> list[str]:
        found = self.find(given).values()
        return [column for column in self.required if column not in found]


@dataclass(frozen=True)
class ListRow:
    place: str
    """Such as `line 4` or `task 3`, for messages."""
    values: Mapping[str, Any]
    """By column; other fields keep their names. An empty cell is left out."""
    from_cells: bool = False
    """Whether all values are text because the format has nothing else."""


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """`Task ID`, `task_id` and `taskId` are one name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def read_table(path: Path, columns: Columns) -> list[ListRow]:
    """Read a file's rows. A table's header must have the required columns; the caller checks the values."""
    return table_rows(read_content(path), path, columns)


def table_rows(content: Content, path: Path, columns: Columns) -> list[ListRow]:
    if content.kind == "json":
        values = parse_json_values(content.text, path)
        if len(values) > 1:
            return [named_row(value, f"line {number}", path, columns) for number, value in values]
        return _document_rows([values[0][1]], path, columns)
    if content.kind == "yaml":
        return _document_rows(parse_yaml(content.text, path, columns.is_text), path, columns)
    lines = _workbook(content, path, columns) if content.kind == "workbook" else _text(content, path, columns)
    return list(_cell_rows(lines, path, columns))


def named_row(value: object, place: str, path: object, columns: Columns) -> ListRow:
    """An object's fields, under their columns' names."""
    if not isinstance(value, dict):
        raise InputError(f"{path}: {place}: must be an object")
    _refuse_twins(value, f"{path}: {place}", columns)
    found = columns.find(value)
    return ListRow(place, {found.get(name, str(name)): item for name, item in value.items()})


def _document_rows(documents: list[Any], path: Path, columns: Columns) -> list[ListRow]:
    items = [item for document in documents for item in _items(document, path, columns)]
    return [named_row(item, f"{columns.noun} {n}", path, columns) for n, item in enumerate(items, 1)]


def _items(document: Any, path: Path, columns: Columns) -> list[Any]:
    """A list, a list inside a wrapper, an object keyed by id, or one item alone."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if not columns.missing(document):
        return [document]
    known = columns.find(document)
    lists = [
        value
        for name, value in document.items()
        if name not in known and isinstance(value, list) and all(isinstance(item, dict) for item in value)
    ]
    lists = [value for value in lists if value and columns.find(value[0])] or (lists if not known else [])
    if len(lists) == 1:
        if name := next(filter(columns.is_vital, document), None):
            raise InputError(f"{path}: {name!r} has no effect beside the list; put it in each {columns.noun}")
        return lists[0]
    key, *others = columns.required
    if not known and all(isinstance(value, dict) for value in document.values()):
        return [
            value if key in columns.find(value).values() else {key: name, **value}
            for name, value in document.items()
        ]
    if not known and len(others) == 1:
        return [{key: name, others[0]: value} for name, value in document.items()]
    return [document]


def _text(content: Content, path: Path, columns: Columns) -> list[CellRow]:
    """The separator is that with which some line is the header. Sniffers are misled by titles and prose."""
    seen: list[CellRow] = []
    headers = []
    failure = None
    for separator in separators(content.text):
        lines = delimited_lines(content.text, separator, path)
        try:
            for index, line in enumerate(islice(lines, _HEADER_WITHIN)):
                seen.append(line)
                if not columns.missing(line.cells):
                    headers.append((index, line, lines))
                    break
        except InputError as error:
            failure = failure or error
    if headers:
        _, header, rest = min(headers, key=lambda found: (found[0], -len(found[1].cells)))
        return [header, *rest]
    raise failure if failure and not seen else _no_header(seen, path, columns)


def _workbook(content: Content, path: Path, columns: Columns) -> Sequence[CellRow]:
    sheets = workbook_sheets(content.data, path)
    tables = {}
    for sheet in sheets:
        for index, line in enumerate(sheet.lines[:_HEADER_WITHIN]):
            if not columns.missing(line.cells):
                tables[sheet.name] = sheet.lines[index:]
                break
    if not tables:
        raise _no_header([line for sheet in sheets for line in sheet.lines[:_HEADER_WITHIN]], path, columns)
    first, *others = sorted(tables, key=lambda name: len(tables[name]) == 1)
    if others:
        log.warning(f"Note: {path}: read the sheet {first!r}, and not {', '.join(map(repr, others))}")
    return tables[first]


def _no_header(lines: Sequence[CellRow], path: Path, columns: Columns) -> InputError:
    if not lines:
        return InputError(f"{path}: the file is empty")
    best = min(lines, key=lambda line: len(columns.missing(line.cells)))
    missing = columns.missing(best.cells)
    if len(missing) == len(columns.required):
        return InputError(f"{path}: no header row names the columns {', '.join(columns.required)}")
    given = ", ".join(one_line(cell[:30]) for cell in best.cells[:20] if cell)
    return InputError(
        f"{path}: {best.place}: the column {missing[0]!r} is missing from the header ({given}); "
        f"it may be called {', '.join(columns.names[missing[0]])}"
    )


def _cell_rows(lines: Sequence[CellRow], path: Path, columns: Columns) -> Iterator[ListRow]:
    header, *body = lines
    found = columns.find(header.cells)
    # A spreadsheet's `Start Date` is the `start_date` of the same list in JSON.
    names = [found.get(cell) or re.sub(r"[\s-]+", "_", cell.lower()) for cell in header.cells]
    twice = next((name for index, name in enumerate(names) if name and name in names[:index]), None)
    if twice:
        raise InputError(f"{path}: {header.place}: the column {twice!r} appears twice")
    _refuse_twins(header.cells, f"{path}: {header.place}", columns)
    first_named = next(index for index, name in enumerate(names) if name)
    for line in body:
        if _is_decoration(line, header, id_first=names[0] == next(iter(columns.names))):
            continue
        values = {}
        for index, cell in enumerate(line.cells):
            name = names[index] if index < len(names) else ""
            # Unnamed columns on the left are row numbers, as pandas writes them.
            if cell and not name and index > first_named:
                raise InputError(
                    f"{path}: {line.place}: column {index + 1} has a value and no header; "
                    "name the column, or put quotes around a cell that holds the separator"
                )
            if name in columns.names and _CELL_ERROR.fullmatch(cell):
                cause = "a formula that was never computed" if cell == "#FORMULA!" else f"the error {cell}"
                raise InputError(f"{path}: {line.place}: {name}: the cell holds {cause}")
            if cell and name:
                values[name] = cell
        if values:
            yield ListRow(line.place, values, from_cells=True)


def _is_decoration(line: CellRow, header: CellRow, id_first: bool) -> bool:
    """A comment, a rule, or the header again where two files were joined."""
    first, *others = line.cells
    # In a full row, only an id cannot begin with `# `: an instruction may open with a heading.
    comment = first.startswith("# " if id_first and any(others) else "#") and (id_first or not any(others))
    return comment or line.cells == header.cells or all(_RULE.fullmatch(cell) for cell in line.cells)


def _refuse_twins(names: Iterable[str], source: str, columns: Columns) -> None:
    known = {fold(name) for aliases in columns.names.values() for name in aliases}
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(fold(name), name)
        if other != name and fold(name) in known:
            raise InputError(f"{source}: {other!r} and {name!r} name the same field; keep one")
