"""Asking the importers for the runs below the named paths. docs/extending.md shows how to add one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn, Protocol

from webwitness.errors import InputError
from webwitness.runs.foreign import ForeignRun
from webwitness.runs.foreign_folders import Folders
from webwitness_verifier.formats.importers import fara
from webwitness_verifier.formats.importers.main_files import LOG
from webwitness_verifier.plugins import blaming, load_plugin, plugin_names

_PICKLES = (
    "AgentLab's runs are pickles, which can run code when opened, so they are never read; "
    "record through the BrowserGym adapter instead"
)
_OWN = "is a webwitness run already; give it to `verify` as it is"

Note = Callable[[str], object]


class Importer(Protocol):
    def detect(self, path: Path, folders: Folders) -> Sequence[Path]:
        """The file or folder of each run that `path` is, or directly holds."""

    def read(self, path: Path, folders: Folders) -> ForeignRun: ...


@dataclass(frozen=True)
class Found:
    source: Path
    read: Callable[[], ForeignRun]
    """Called one run at a time, so that a benchmark need not fit in memory."""
    importer: str = "webwitness"


def find_runs(paths: Sequence[Path], folders: Folders, out: Path, note: Note) -> list[Found]:
    finder = _Finder(folders, note)
    found: dict[Path, Found] = {}
    for path in paths:
        if path.is_dir():
            walked = folders.walk(path, out.resolve(), note)
            runs = [run for folder, names in walked for run in finder.in_folder(folder, names)]
        else:
            runs = finder.in_file(path)
        for run in runs:
            found.setdefault(run.source.parent.resolve() / run.source.name, run)
    logs = {key: run for key, run in found.items() if (run.importer, key.name.lower()) == ("fara", LOG)}
    return [run for key, run in found.items() if key not in logs] + _paired([*logs.values()])


class _Finder:
    def __init__(self, folders: Folders, note: Note) -> None:
        self._folders = folders
        self._note = note
        self._importers: dict[str, Importer] = {}
        for name in plugin_names("importer"):
            try:
                self._importers[name] = load_plugin("importer", name)
            except InputError as error:
                note(str(error))

    def in_folder(self, folder: Path, names: Sequence[str]) -> list[Found]:
        lower = [name.lower() for name in names]
        if "run.json" in lower and (folder / "states").is_dir():
            return [Found(folder, partial(_refuse, f"{folder}: {_OWN}"))]
        found = self._detect(folder)
        if not found and any(re.fullmatch(r"step_[0-9]+\.pkl(\.gz)?", name) for name in lower):
            return [Found(folder, partial(_refuse, f"{folder}: {_PICKLES}"))]
        return found

    def in_file(self, path: Path) -> list[Found]:
        name = path.name.lower()
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if name.endswith((".pkl", ".pkl.gz", ".pickle")):
            raise InputError(f"{path}: {_PICKLES}")
        if found := self._detect(path):
            return found
        if name.endswith((".zip", ".tar", ".gz", ".tgz")):
            raise InputError(f"{path}: is an archive; unpack it, and name the folder")
        if name == "run.json":
            raise InputError(f"{path}: {_OWN}")
        return [Found(path, partial(self._unknown, path))]

    def _detect(self, path: Path) -> list[Found]:
        """Of two claims to one source the first counts, and a claim to a folder covers its files."""
        found: list[Found] = []
        for name, importer in self._importers.items():
            try:
                with blaming("importer", name):
                    sources = [Path(source) for source in importer.detect(path, self._folders)]
                    found += [Found(one, partial(importer.read, one, self._folders), name) for one in sources]
            except InputError as error:
                self._note(f"{path}: {error}")
                continue
            if path in sources:
                break
        return found

    def _unknown(self, path: Path) -> NoReturn:
        hint = "; a task list goes to `record`" if isinstance(self._folders.read_json(path), list) else ""
        raise InputError(f"{path}: is not a run in a known format{hint} ({known_formats()})")


def known_formats() -> str:
    return f"the importers are {', '.join(sorted(plugin_names('importer')))}"


def _refuse(why: str) -> NoReturn:
    raise InputError(why)


def _paired(logs: list[Found]) -> list[Found]:
    """Join w8's two halves of a run, which have the same task id."""
    runs: list[Found] = []
    waiting: dict[str, list[int]] = {}
    for log in logs:
        try:
            run = log.read()
        except (InputError, OSError):
            runs.append(log)
            continue
        earlier = waiting.setdefault(str(run.task["id"]), [])
        other = next((index for index in earlier if fara.are_halves(runs[index].read(), run)), None)
        if other is None:
            earlier.append(len(runs))
            runs.append(log)
        else:
            earlier.remove(other)
            runs[other] = Found(runs[other].source, partial(_join, runs[other], log), log.importer)
    return runs


def _join(one: Found, other: Found) -> ForeignRun:
    return fara.join_halves(one.read(), other.read())
