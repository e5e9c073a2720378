"""What `import` and `export` share: the account of one run, and folders that appear whole or not at all."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True)
class Conversion:
    """What became of one run."""

    source: Path
    status: Literal["imported", "exported", "unchanged", "error"]
    _: KW_ONLY
    task_id: str | None = None
    folder: Path | None = None
    format: str | None = None
    states: int = 0
    steps: int = 0
    not_recorded: tuple[str, ...] = ()
    """What an imported run's source lacks."""
    notes: tuple[str, ...] = ()
    error: str | None = None


class Progress:
    def __init__(self, total: int, say: Callable[[str], object]) -> None:
        self._total, self._say, self._done = total, say, 0

    def __call__(self, item: Conversion) -> Conversion:
        self._done += 1
        count = f"[{self._done}/{self._total}]"
        if item.folder is None:
            self._say(f"{count} error: {item.error}")
            return item
        self._say(f"{count} {item.folder.name}: {item.status}, states: {item.states}, steps: {item.steps}")
        for note in item.notes:
            self._say(f"{count} {item.folder.name}: note: {note}")
        return item


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """An empty, hidden folder to fill. The caller holds `out`'s lock, so one left there is from a kill."""
    folder = out / ".webwitness-partial"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def put_in_place(staged: Path, folder: Path) -> None:
    """`folder` may exist, if it holds only hidden files such as the system's own."""
    if folder.is_dir():
        for hidden in folder.glob(".*"):
            hidden.rename(staged / hidden.name)
        folder.rmdir()
    staged.rename(folder)


def summarize(items: Sequence[Conversion]) -> dict[str, Any]:
    """For `--json`."""
    rows = [
        {name: str(value) if isinstance(value, Path) else value for name, value in vars(item).items()}
        for item in items
    ]
    return {"counts": Counter(item.status for item in items), "runs": rows}


def describe(items: Sequence[Conversion], out: Path) -> list[str]:
    """For people."""
    counts = Counter(item.status for item in items)
    words = (f"{count} {'failed' if status == 'error' else status}" for status, count in counts.items())
    lines = [f"{out}: {', '.join(words)}"]
    for name, total in Counter(item.format for item in items if item.format).items():
        lacking = Counter(what for item in items if item.format == name for what in item.not_recorded)
        parts = [what if count == total else f"{what} (in {count})" for what, count in lacking.items()]
        lines.append(f"  {name}: {total}" + (f"; not recorded: {', '.join(parts)}" if parts else ""))
    return lines
