"""Which of a folder's files stand for its runs, where those of several of our formats lie together."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.runs.foreign_folders import Folders

LOG, MESSAGES, EPISODE, RESULT = "web_surfer.log", "interact_messages.json", "episode.json", "result.json"
_RICHEST_FIRST = (LOG, MESSAGES, EPISODE, RESULT)
_HISTORY_START = re.compile(rb'"history"\s*:\s*\[')


def named(path: Path, folders: Folders, name: str) -> list[Path]:
    """The file, or the folder's main file, if it has this name."""
    file = main_file(path, folders) if path.is_dir() else path
    return [file] if file and file.name.lower() == name else []


def shaped(path: Path, folders: Folders, fits: Callable[[Any], bool]) -> list[Path]:
    """A file that the user names may have been renamed, and is then known by its content."""
    with suppress(InputError):
        if path.name.lower() not in _RICHEST_FIRST and path.is_file() and fits(folders.read_json(path)):
            return [path]
    return []


def main_file(folder: Path, folders: Folders) -> Path | None:
    """None where browser-use's histories are the runs."""
    files = {name.lower(): folder / name for name in folders.names(folder)}
    main = next((files[name] for name in _RICHEST_FIRST if name in files and not files[name].is_dir()), None)
    if main and (found := histories(folder, folders)):
        # A runner's result.json beside a history tells of the same run, in less detail.
        is_summary = len(found) == 1 and main.name.lower() == RESULT and not (folder / "trajectory").exists()
        return None if is_summary or main in found else main
    return main


def histories(folder: Path, folders: Folders) -> list[Path]:
    files = (folder / name for name in folders.names(folder) if name.lower().endswith(".json"))
    return [path for path in files if _is_history(path, folders)]


def _is_history(path: Path, folders: Folders) -> bool:
    """A history may have any name, so look at the start of the file."""
    with suppress(OSError):
        if folders.is_file(path):
            with path.open("rb") as file:
                start = file.read(2**16).replace(b"\0", b"")
            if _HISTORY_START.search(start) and b'"model_output"' in start:
                return True
    return bool(re.fullmatch(r"(agent_?)?history\.json", path.name, re.IGNORECASE))
