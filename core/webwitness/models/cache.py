"""Replies on disk, by a hash of what was asked."""

from dataclasses import asdict
from pathlib import Path

import orjson

from webwitness.files.disk import write_file, write_json
from webwitness.models.messages import Reply, ToolCall
from webwitness.models.usage import Usage


class Cache:
    """Holds no request, so no page text and no key. With no folder it holds nothing."""

    def __init__(self, folder: Path | None, private: bool = False) -> None:
        """`private` is for a folder apart from the results, which their permissions do not cover."""
        self.folder = folder
        self._mode = 0o700 if private else 0o777

    def read(self, key: str) -> Reply | None:
        if self.folder is None:
            return None
        try:
            entry = orjson.loads((self.folder / f"{key}.json").read_bytes())
            calls = tuple(ToolCall(**call) for call in entry["tool_calls"])
            return Reply(str(entry["text"]), tool_calls=calls, usage=Usage(**entry["usage"]), cached=True)
        except (OSError, ValueError, LookupError, TypeError):
            return None  # A damaged entry costs one call, and is then replaced.

    def write(self, key: str, reply: Reply) -> None:
        if self.folder is not None:
            calls = [asdict(call) for call in reply.tool_calls]
            entry = {"text": reply.text, "tool_calls": calls, "usage": reply.usage.to_json()}
            if not self.folder.exists():
                self.folder.mkdir(self._mode, parents=True, exist_ok=True)
                write_file(self.folder / ".gitignore", b"*\n")
            write_json(self.folder / f"{key}.json", entry)
