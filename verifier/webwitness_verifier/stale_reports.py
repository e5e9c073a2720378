"""Keeping a report of earlier results from passing for current."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from webwitness.locks import lock_folder

REPORT = "report.html"
CSV = "criteria.csv"

# In the same folder, since the page finds its screenshots by relative path.
_STALE_NAMES = {REPORT: "report.stale.html", CSV: "criteria.stale.csv"}


@contextmanager
def changing_results(folder: Path, progress: Callable[[str], object] | None) -> Iterator[None]:
    """Lock `folder`. If a result changes meanwhile, even in work that is cut short, rename the report."""
    with lock_folder(folder):
        names = [name for name in _STALE_NAMES if (folder / name).is_file()]
        before = _stamps(folder) if names else {}
        try:
            yield
        finally:
            if names and _stamps(folder) != before:
                fates = " and ".join([_rename(folder / name) for name in names])
                if progress:
                    progress(f"The results changed, so {fates}. `webwitness report` writes a new report.")


def remove_stale_report(folder: Path) -> None:
    for name in _STALE_NAMES.values():
        with suppress(OSError):  # One that stays still has its name.
            (folder / name).unlink()


def _stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    """A result is written only if it differs, and always as a new file."""
    paths = [path for path in (*folder.glob("*.json"), *folder.glob("*/*.json")) if path.is_file()]
    return {path: ((status := path.stat()).st_ino, status.st_mtime_ns) for path in paths}


def _rename(path: Path) -> str:
    try:
        return f"{path.name} is now {path.replace(path.with_name(_STALE_NAMES[path.name])).name}"
    except OSError as error:  # Windows renames no file that a spreadsheet has open.
        return f"{path.name} is stale (it could not be renamed: {error.strerror})"
