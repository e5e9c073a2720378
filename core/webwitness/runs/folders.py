"""Finding a new run its folder. An earlier attempt is moved aside, never deleted."""

from itertools import count
from pathlib import Path

from webwitness.errors import InputError
from webwitness.files.disk import read_json
from webwitness.files.schema import check_format_version
from webwitness.runs.reading import FORMAT_VERSION, run_name
from webwitness.tasks.readers.ids import id_key

EARLIER = ".earlier"


def check_runs_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file, not a folder for runs")
    if (out / "run.json").exists():
        raise InputError(f"{out}: is one run's folder; name the folder that holds the runs")


class RunNames:
    """Gives each attempt its folder, and refuses two that one system or another would put in one."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._stored = {id_key(path.name): path for path in out.iterdir()}
        self._claimed: dict[str, tuple[str, int]] = {}

    def claim(self, task_id: str, repeat: int) -> Path:
        folder = self._out / run_name(task_id, repeat)
        key, wanted = id_key(folder.name), (task_id, repeat)
        holder = self._claimed.setdefault(key, wanted)
        if holder == wanted and (stored := self._stored.get(key)) and (stored / "run.json").is_file():
            holder = _identity(stored) or wanted
        # A run that lies under a name that is not its own is only a changed task.
        if holder != wanted and id_key(run_name(*holder)) == key:
            raise InputError(
                f"{folder}: {_describe(*wanted)} would share this folder with {_describe(*holder)}"
            )
        return folder


def is_free(folder: Path) -> bool:
    """Whether no run is there. Raises InputError if something else is."""
    if (folder / "run.json").exists() or (folder / "states").is_dir():
        return False
    # A hidden file is one that the system left, or a write that was cut short.
    if folder.exists() and (folder.is_file() or any(path.name[0] != "." for path in folder.iterdir())):
        raise InputError(f"{folder}: is in the way, and is not a run; move it, or choose another --out")
    return True


def make_room(folder: Path) -> Path | None:
    """Move the run that is there to `.earlier`, and return its new place."""
    if is_free(folder):
        for partial in folder.glob(".*.partial"):
            partial.unlink()
        return None
    return move_aside(folder)


def move_aside(folder: Path) -> Path:
    attempts = folder.parent / EARLIER / folder.name
    attempts.mkdir(parents=True, exist_ok=True)
    return folder.rename(next(path for n in count(1) if not (path := attempts / str(n)).exists()))


def _identity(folder: Path) -> tuple[str, int] | None:
    """None for a damaged run. One that a newer webwitness made is refused, so that it is not moved aside."""
    try:
        value = read_json(folder / "run.json")
        identity = str(value["task"]["id"]), int(value.get("repeat", 1))
        run_name(*identity)
    except (InputError, LookupError, TypeError, ValueError):
        return None
    check_format_version(value, FORMAT_VERSION, folder / "run.json")
    return identity


def _describe(task_id: str, repeat: int) -> str:
    return f"{f'repeat {repeat} of ' if repeat > 1 else ''}task {task_id!r}"
