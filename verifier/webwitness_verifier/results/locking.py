"""Locking a results folder, so that no summary or report outlasts the results that it counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from webwitness.files.locks import lock_folder
from webwitness_verifier.results import corrections
from webwitness_verifier.results.ownership import is_ours, refuse_foreign
from webwitness_verifier.results.storage import ANSWER_SUMMARY, CSV, REPORT, SUMMARY, refuse_newer_file

_SUMMARIES = (SUMMARY, ANSWER_SUMMARY)


def hidden(path: Path) -> Path:
    """Where a summary or a report lies while the results may change."""
    return path.with_name(f".{path.name}.held")


def check_summaries(folder: Path) -> None:
    """Raises InputError if one may not be replaced."""
    refuse_foreign(folder / name for name in _SUMMARIES)
    for name in _SUMMARIES:
        refuse_newer_file(folder / name)


@contextmanager
def lock_results(folder: Path, progress: Callable[[str], object] | None) -> Iterator[None]:
    """Lock `folder`, and hide the summaries and the report. They come back only if nothing has changed.

    They are hidden first, since a process that is killed cannot clear up.
    """
    check_summaries(folder)
    with lock_folder(folder):
        paths = [folder / name for name in (*_SUMMARIES, REPORT, CSV)]
        held, stamps, summaries = [], _stamps(folder), _summaries(folder)
        changed = False
        try:
            for path in filter(is_ours, paths):
                path.replace(hidden(path))
                held.append(path)
            yield
            changed = _summaries(folder) != summaries
        finally:
            changed |= _stamps(folder) != stamps
            for path in () if changed else held:
                hidden(path).replace(path)
            for path in paths:
                hidden(path).unlink(missing_ok=True)
            if changed and progress and folder / REPORT in held:
                progress(
                    "The results changed, so the report was removed. `webwitness report` writes a new one."
                )


def _summaries(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in _SUMMARIES if (folder / name).exists()}


def _stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    """A result is written only if it differs, and always as a new file."""
    paths = [path for path in (folder / corrections.FILE, *folder.glob("[!.]*/*.json")) if path.is_file()]
    return {path: ((status := path.stat()).st_ino, status.st_mtime_ns) for path in paths}
