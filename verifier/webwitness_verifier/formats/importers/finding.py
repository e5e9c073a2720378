"""Finding the runs below the named paths, and telling their formats apart."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from webwitness.errors import InputError
from webwitness_verifier.formats.importers import browser_use, componentbench, fara, mind2web, webvoyager
from webwitness_verifier.formats.importers.folders import Folders
from webwitness_verifier.formats.importers.foreign import ForeignRun

_MESSAGES = "interact_messages.json"
_NAMED = (fara.LOG, _MESSAGES, "episode.json", "result.json")
_HISTORY_START = re.compile(rb'"history"\s*:\s*\[')
_PICKLES = (
    "AgentLab's runs are pickles, which can run code when opened, so they are never read; "
    "record through the BrowserGym adapter instead"
)
_OWN = "is a webwitness run already; give it to `verify` as it is"

Note = Callable[[str], object]


@dataclass(frozen=True)
class Found:
    source: Path
    read: Callable[[], ForeignRun]
    """Raises InputError. Called one run at a time, so that a benchmark need not fit in memory."""


def find_runs(paths: Sequence[Path], folders: Folders, out: Path, note: Note) -> list[Found]:
    found: dict[Path, Found] = {}
    for path in paths:
        if path.is_dir():
            walked = folders.walk(path, out.resolve(), note)
            runs = [run for folder, names in walked for run in _in_folder(folder, names, folders)]
        else:
            runs = [_named_file(path, folders)]
        for run in runs:
            found.setdefault(run.source.parent.resolve() / run.source.name, run)
    logs = [run for run in found.values() if run.source.name.lower() == fara.LOG]
    return [run for run in found.values() if run.source.name.lower() != fara.LOG] + _paired(logs)


def _in_folder(folder: Path, names: list[str], folders: Folders) -> Iterator[Found]:
    lower = {name.lower(): name for name in names}
    histories = _histories(folder, names, folders)
    named = next((lower[name] for name in _NAMED if name in lower), None)
    if "run.json" in lower and (folder / "states").is_dir():
        yield Found(folder, partial(_refuse, folder, _OWN))
    # A runner's result.json beside a history tells of the same run, in less detail.
    elif named and not (len(histories) == 1 and named.lower() == "result.json" and _bare(folder)):
        yield Found(folder / named, partial(_read, folder / named, folders, len(histories) <= 1))
    elif histories:
        for name in histories:
            yield Found(folder / name, partial(_read_history, folder / name, folders, histories, named))
    elif any(re.fullmatch(r"step_[0-9]+\.pkl(\.gz)?", name) for name in lower):
        yield Found(folder, partial(_refuse, folder, _PICKLES))


def _bare(folder: Path) -> bool:
    return not (folder / "trajectory").exists()


def _histories(folder: Path, names: Sequence[str], folders: Folders) -> list[str]:
    """A history may have any name, so look at the start of each JSON file."""
    found = []
    for name in names:
        if name.lower().endswith(".json") and folders.is_file(folder / name):
            try:
                with (folder / name).open("rb") as file:
                    start = file.read(2**16).replace(b"\0", b"")
            except OSError:
                start = b""
            if _HISTORY_START.search(start) and b'"model_output"' in start:
                found.append(name)
                continue
        if re.fullmatch(r"(agent_?)?history\.json", name, re.IGNORECASE):
            found.append(name)
    return found


def _named_file(path: Path, folders: Folders) -> Found:
    name = path.name.lower()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if name.endswith((".pkl", ".pkl.gz", ".pickle")):
        raise InputError(f"{path}: {_PICKLES}")
    if name.endswith((".zip", ".tar", ".gz", ".tgz")):
        raise InputError(f"{path}: is an archive; unpack it, and name the folder")
    if name == "run.json":
        raise InputError(f"{path}: {_OWN}")
    if (name == "task_data.json" or name.endswith("_answer.json")) and (path.parent / fara.LOG).exists():
        path = path.parent / fara.LOG
    alone = len(_histories(path.parent, folders.names(path.parent), folders)) <= 1
    return Found(path, partial(_read, path, folders, alone))


def _read(path: Path, folders: Folders, alone: bool) -> ForeignRun:
    name = path.name.lower()
    if name.endswith(".log"):
        return fara.read_log(path, folders)
    value = folders.read_json(path)
    if browser_use.is_history(value):
        return browser_use.read_history(path, value, folders, alone)
    if mind2web.is_result(value) or name == "result.json":
        return mind2web.read_result(path, value, folders)
    if componentbench.is_episode(value) or name == "episode.json":
        return componentbench.read_episode(path, value, folders)
    if name == _MESSAGES:
        return webvoyager.read_messages(path, value, folders)
    hint = "; a task list goes to `record`" if isinstance(value, list) else ""
    raise InputError(f"{path}: is not a run in a known format{hint}")


def _read_history(path: Path, folders: Folders, histories: Sequence[str], result: str | None) -> ForeignRun:
    run = _read(path, folders, len(histories) == 1)
    if result is None or result == path.name:
        return run
    return browser_use.with_summary(run, _read(path.parent / result, folders, True))


def _refuse(path: Path, cause: str) -> ForeignRun:
    raise InputError(f"{path}: {cause}")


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
            runs[other] = Found(runs[other].source, partial(_join, runs[other], log))
    return runs


def _join(one: Found, other: Found) -> ForeignRun:
    return fara.join_halves(one.read(), other.read())
