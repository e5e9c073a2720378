"""Telling what kind of list a file holds. Its bytes count for more than its name."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from webwitness.errors import InputError
from webwitness.files.decoding import decode
from webwitness.files.disk import read_bytes
from webwitness.files.limits import MAX_LIST_BYTES

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel file or one with a password; save it as .xlsx without one, or as CSV",
    b"PAR1": "a Parquet file; save it as JSON Lines or CSV",
    b"\x1f\x8b": "a compressed file; unpack it first",
    b"%PDF": "a PDF, not a list",
    b"\x89PNG": "a picture, not a list",
    b"{\\rtf": "rich text; save it as plain text",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}
_FENCE = re.compile(r"\A(\s*)```\w*[ \t]*(?=[\r\n])(.*)```\s*\Z", re.DOTALL)
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"\d])')


@dataclass(frozen=True)
class Content:
    kind: Literal["workbook", "json", "yaml", "markdown", "delimited"]
    data: bytes
    text: str = ""


def read_content(path: Path) -> Content:
    data = read_bytes(path, MAX_LIST_BYTES)
    if data.startswith(b"PK\x03\x04"):
        return Content("workbook", data)
    for start, what in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{path}: this is {what}")
    text = decode(data, path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}: line {line} holds a NUL character, so this is not a text file")
    suffix = path.suffix.lower()
    if suffix in (".md", ".markdown"):
        return Content("markdown", data, text)
    # A model's reply is often saved with its code fence.
    text = _FENCE.sub(r"\1\2", text)
    if suffix in (".yaml", ".yml"):
        return Content("yaml", data, text)
    if suffix in (".json", ".jsonl", ".ndjson") or (
        suffix not in (".csv", ".tsv") and _JSON_START.match(text)
    ):
        return Content("json", data, text)
    return Content("delimited", data, text)
