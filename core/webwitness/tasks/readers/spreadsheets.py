"""The cells of delimited text and of workbooks, all as text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.files.limits import MAX_LIST_BYTES, MAX_VALUES

SEPARATORS = ",\t;|"

_SEPARATOR_LINE = re.compile(r'\A"?sep=(.)"?[ \t]*(?=[\r\n])', re.IGNORECASE)
# How a CSV file tells a spreadsheet to keep leading zeros.
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F)_")


@dataclass(frozen=True)
class CellRow:
    place: str
    """Such as `line 4`, or `sheet 'Tasks', row 4`."""
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    name: str
    lines: tuple[CellRow, ...]


def separators(text: str) -> str:
    """Those that the file may use: Excel's `sep=` line names one."""
    named = _SEPARATOR_LINE.match(text)
    return named[1] if named and named[1] not in '"\r\n ' else SEPARATORS


def delimited_lines(text: str, separator: str, path: Path) -> Iterator[CellRow]:
    """The rows that are not empty."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LIST_BYTES))
    text = re.sub(r"\r\n?", "\n", _SEPARATOR_LINE.sub("", text)).rstrip("\x1a")
    # A lenient reader lets an unclosed quote swallow every later row.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield CellRow(f"line {start}", tuple(_clean(cell) for cell in cells))
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path}: line {start}: a quote opens a cell and does not close it at the cell's very end; "
            'put the whole cell in quotes, and write a quote inside it as ""'
        ) from None


def workbook_sheets(data: bytes, path: Path) -> list[Sheet]:
    """The visible sheets, with each cell as the spreadsheet last computed it."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(f"{path}: not an Excel workbook; save it as .xlsx or CSV")
            if sum(entry.file_size for entry in archive.infolist()) > MAX_LIST_BYTES:
                raise InputError(f"{path}: too large: the limit is {MAX_LIST_BYTES // 2**20} MB unpacked")
        with warnings.catch_warnings(action="ignore"):
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            return [
                Sheet(sheet.title, tuple(_sheet_lines(sheet, formulas[sheet.title], path)))
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"{path}: the workbook is damaged or has a password: {cause}") from None


def _clean(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b")
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] if kept else cell


def _sheet_lines(sheet: Any, formulas: Any, path: Path) -> Iterator[CellRow]:
    # Some writers state a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    formulas.reset_dimensions()
    count = 0
    for number, (row, written) in enumerate(zip(sheet.iter_rows(), formulas.iter_rows(), strict=True), 1):
        count += len(row) + 1
        if count > MAX_VALUES:
            raise InputError(f"{path}: too large: the limit is {MAX_VALUES:,} cells")
        place = f"sheet {sheet.title!r}, row {number}"
        cells = tuple(
            "#FORMULA!" if _never_computed(cell, source) else _shown(cell)
            for cell, source in zip(row, written, strict=True)
        )
        if any(cells):
            yield CellRow(place, cells)


def _never_computed(cell: Any, source: Any) -> bool:
    """A formula that a script wrote has no value until a spreadsheet saves it."""
    return bool(source.data_type == "f" and cell.value is None and cell.data_type == "n")


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and float(value).is_integer():
        # The id 007 is often the number 7, shown with the format 000.
        padded = re.fullmatch("0+", cell.number_format or "")
        return f"{int(value):0{len(padded[0]) if padded else 1}d}"
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    text = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), str(value))
    return _clean(text.replace("\r\n", "\n"))
