"""A saved login: Playwright's `storage_state` file. It goes into each context, and into no run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import orjson

from webwitness.files.disk import parse_user_json, read_text
from webwitness.files.schema import load_schema, validate
from webwitness.secrets.names import is_credential

_MIN_LENGTH = 8
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.+/=%-]{20,}", re.ASCII)


@dataclass(frozen=True)
class SavedLogin:
    state: Any = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> "SavedLogin":
        state = parse_user_json(read_text(path), path)
        validate(state, load_schema("webwitness_recorder", "storage_state"), path)
        return cls(state)

    def secrets(self) -> set[str]:
        """What looks like a credential, in case a page shows it. Masking `en-US` would destroy evidence."""
        rows = [*self.state.get("cookies", ())]
        rows += (row for origin in self.state.get("origins", ()) for row in origin["localStorage"])
        found = {
            secret for row in rows for secret in _credentials(row["name"], row["value"], row.get("httpOnly"))
        }
        return found | set(map(unquote, found))


def _credentials(name: str, value: Any, private: bool | None = False) -> Iterator[str]:
    if isinstance(value, str) and value.startswith(("{", "[", '"')):
        with suppress(orjson.JSONDecodeError):
            value = orjson.loads(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _credentials(key, item)
    elif isinstance(value, list):
        for item in value:
            yield from _credentials(name, item)
    elif isinstance(value, str) and len(value) >= _MIN_LENGTH:  # noqa: SIM102
        if private or is_credential(name, value) or _RANDOM.fullmatch(value):
            yield value
