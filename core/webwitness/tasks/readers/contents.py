"""Telling what kind of list a file holds. Its suffix decides."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from webwitness.errors import InputError
from webwitness.files.decoding import decode
from webwitness.files.disk import read_bytes
from webwitness.files.limits import MAX_LIST_BYTES

_Kind = Literal["workbook", "json", "yaml", "markdown", "delimited"]
_KINDS: dict[str, _Kind] = {
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".yaml": "yaml",
    ".yml": "yaml",
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "delimited",
    ".tsv": "delimited",
}
_NOT_READ = (".xls", ".ods", ".numbers", ".parquet", ".gz", ".zip", ".pdf", ".rtf", ".docx")
_FENCE = re.compile(r"\A(\s*)```\w*[ \t]*(?=[\r\n])(.*)```\s*\Z", re.DOTALL)
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"\d])')


@dataclass(frozen=True)
class Content:
    kind: _Kind
    data: bytes
    text: str = ""


def read_content(path: Path) -> Content:
    data = read_bytes(path, MAX_LIST_BYTES)
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise InputError(f"{path}: {suffix} files are not read; save the list as .xlsx, CSV or JSON")
    kind = _KINDS.get(suffix)
    if kind == "workbook":
        return Content(kind, data)
    text = decode(data, path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}: line {line} holds a NUL character, so this is not a text file")
    if kind != "markdown":
        # A model's reply is often saved with its code fence.
        text = _FENCE.sub(r"\1\2", text)
    # A pipe, or a name such as `ids.txt`, does not say.
    return Content(kind or ("json" if _JSON_START.match(text) else "delimited"), data, text)
