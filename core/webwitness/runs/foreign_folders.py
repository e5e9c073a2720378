"""The folders that the user named. Every read of an import goes through here, so none leaves them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.files.decoding import decode
from webwitness.files.disk import read_bytes
from webwitness.files.limits import MAX_DEPTH
from webwitness.runs.foreign import ForeignState
from webwitness.tasks.readers.documents import parse_foreign_json
from webwitness.terminal import one_line

_LITTER = ("__MACOSX", "node_modules", "__pycache__")


class Folders:
    def __init__(self, paths: Sequence[Path]) -> None:
        """A file stands for the folder that holds it."""
        named = [path if path.is_dir() else path.parent for path in paths]
        self.roots = [Path(os.path.realpath(folder)) for folder in named]
        self._drives = {path.drive for path in (*named, *self.roots)}
        # The user may name a file that is a link.
        self._files = {os.path.realpath(path) for path in paths}

    def holds(self, path: Path) -> bool:
        """Whether the path, with its links followed, stays inside. It need not exist."""
        # On Windows, even resolving a network path would contact its host.
        if path.drive.startswith("\\\\") and path.drive not in self._drives:
            return False
        try:
            real = os.path.realpath(path)
        except (OSError, ValueError):
            return False
        return real in self._files or any(Path(real).is_relative_to(root) for root in self.roots)

    def was_named(self, path: Path) -> bool:
        return os.path.realpath(path) in self._files

    def is_file(self, path: Path) -> bool:
        """False for a pipe or a device too: reading one may never end."""
        return self.holds(path) and os.path.isfile(path)  # noqa: PTH113  Path's own fails on a long name.

    def read_text(self, path: Path) -> str:
        if not self.holds(path):
            raise InputError(f"{path}: is a link that leads outside the named folders")
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a plain file")
        return decode(read_bytes(path), path)

    def read_json(self, path: Path) -> Any:
        return parse_foreign_json(self.read_text(path), path)

    def names(self, folder: Path) -> list[str]:
        if not self.holds(folder) or not folder.is_dir():
            return []
        return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))

    def numbered(self, folder: Path, pattern: str) -> dict[int, Path]:
        """Files by the number in their names, in order. `pattern` has the number as its one group."""
        found: dict[int, Path] = {}
        for name in self.names(folder):
            if match := re.fullmatch(pattern, name, re.IGNORECASE):
                other = found.setdefault(int(match[1]), folder / name)
                if other.name != name:
                    raise InputError(f"{folder}: {other.name} and {name} have the same number")
        return dict(sorted(found.items()))

    def pictured(self, path: Path) -> ForeignState:
        """A state with this screenshot, or with the reason why it has none."""
        name = one_line(path.name)
        if self.is_file(path):
            return ForeignState(path, details={"file": name})
        cause = "is missing" if self.holds(path) else "lies outside the named folders, and was not read"
        return ForeignState(warnings=(f"the screenshot {name} {cause}",), details={"file": name})

    def walk(self, top: Path, skip: Path, note: Callable[[str], object]) -> Iterator[tuple[Path, list[str]]]:
        """Each folder below `top` but `skip`, with its files' names. No link to a folder is followed."""
        for parent, folders, files in os.walk(top, onerror=lambda e: note(f"{e.filename}: {e.strerror}")):
            folder = Path(parent)
            wanted = [name for name in sorted(folders) if name[0] != "." and name not in _LITTER]
            folders[:] = [name for name in wanted if (folder / name).resolve() != skip]
            if folders and len(folder.relative_to(top).parts) >= MAX_DEPTH:
                note(f"{folder}: not searched further: the limit is {MAX_DEPTH} levels of folders")
                folders.clear()
            for name in folders:
                if not self.holds(folder / name):
                    note(f"{folder / name}: leads outside the named folders; name it too, to import it")
            yield folder, sorted(name for name in files if name[0] != ".")
