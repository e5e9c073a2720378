"""Files of task ids."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.tasks.readers.contents import Content, read_content
from webwitness.tasks.readers.documents import parse_json_values, parse_yaml
from webwitness.tasks.readers.rows import ID_NAMES, Columns, table_rows
from webwitness.tasks.readers.spreadsheets import CellRow, delimited_lines, separators, workbook_sheets

_COLUMNS = Columns({"id": (*ID_NAMES, "ids", "task_ids")}, ["id"], noun="item")


def read_ids(path: Path) -> list[str]:
    """Ids in the file's order, each once: a JSON or YAML list, one to a line, or any table's id column."""
    content = read_content(path)
    if content.kind == "json":
        values = [value for _, value in parse_json_values(content.text, path)]
    elif content.kind == "yaml":
        values = parse_yaml(content.text, path, lambda key: True, top_is_text=True)
    else:
        values = _cells(content, path)
    ids = [id_text(item, f"{path}: item {n}") for n, item in enumerate(_flatten(values, path), 1)]
    if not ids:
        raise InputError(f"{path}: holds no task ids")
    return list(dict.fromkeys(ids))


def id_text(value: object, source: object) -> str:
    """An id as text. `7.0` is what a table of numbers with a gap makes of 7."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        cause = "is missing" if value is None else "must be text or a whole number; put it in quotes"
        raise InputError(f"{source}: the id {cause}")
    return str(value).strip()


def id_key(task_id: str) -> str:
    """Equal for ids that macOS or Windows would store in one folder."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", task_id).casefold())


def match_ids(wanted: Sequence[str], known: Sequence[str], source: object) -> list[str]:
    """Each wanted id as `known` spells it, whatever its case. An id that is not known is an error."""
    spelling = {id_key(task_id): task_id for task_id in known}
    unknown = [task_id for task_id in wanted if id_key(task_id) not in spelling]
    if not unknown:
        return list(dict.fromkeys(spelling[id_key(task_id)] for task_id in wanted))
    names = ", ".join(repr(task_id[:80]) for task_id in unknown[:5])
    more = f" and {len(unknown) - 5} more" if len(unknown) > 5 else ""
    padded = next((task_id for task_id in known if task_id.lstrip("0") == unknown[0]), None)
    hint = f"; a spreadsheet may have dropped the zeros of {padded!r}" if padded else ""
    raise InputError(f"{source}: no task has the id {names}{more}{hint}")


def _flatten(values: list[Any], path: Path) -> list[Any]:
    items = []
    for value in values:
        if isinstance(value, dict):
            names = list(_COLUMNS.find(value)) or [name for name in value if isinstance(value[name], list)]
            if len(names) != 1:
                raise InputError(f"{path}: expected a list of task ids, or objects with an 'id'")
            value = value[names[0]]
        items += _flatten(value, path) if isinstance(value, list) else [value]
    return items


def _cells(content: Content, path: Path) -> list[Any]:
    readings: list[Sequence[CellRow]] = []
    if content.kind == "workbook":
        readings = [sheet.lines for sheet in workbook_sheets(content.data, path) if sheet.lines] or [[]]
    else:
        failure = None
        for separator in separators(content.text):
            try:
                readings.append(list(delimited_lines(content.text, separator, path)))
            except InputError as error:
                failure = failure or error
        if failure and not readings:
            raise failure
        readings.sort(key=lambda lines: -sum(len(line.cells) for line in lines if not _is_comment(line)))
    if any(not _COLUMNS.missing(line.cells) for lines in readings for line in lines[:100]):
        rows = table_rows(content, path, _COLUMNS)
        return [id_text(row.values.get("id"), f"{path}: {row.place}") for row in rows]
    return [cell for line in readings[0] if not _is_comment(line) for cell in line.cells if cell]


def _is_comment(line: CellRow) -> bool:
    return line.cells[0].startswith("#")
