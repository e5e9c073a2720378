"""`export`: our runs in other tools' formats."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from webwitness.errors import InputError
from webwitness.files.disk import read_bytes, write_file
from webwitness.files.locks import lock_folder
from webwitness.runs.folders import move_aside
from webwitness.runs.reading import Run, open_run, run_folders
from webwitness_verifier.formats.conversions import Conversion, Progress, put_in_place, staging
from webwitness_verifier.formats.exporters import FORMATS

Exporter = Callable[[Run, Path], list[str]]

_MARK = ".webwitness-export"


def export_runs(
    runs: str | Path, format: str, out: str | Path, *, progress: Callable[[str], object] | None = None
) -> list[Conversion]:
    """Write each run to `out/<task id>`. A run that cannot be exported is returned with its error."""
    if format not in FORMATS:
        raise InputError(f"--format: {format!r} is not known; the formats are {', '.join(FORMATS)}")
    runs, out = Path(runs), Path(out)
    module, _, function = FORMATS[format].partition(":")
    write: Exporter = getattr(import_module(f"webwitness_verifier.formats.exporters.{module}"), function)
    folders = run_folders(runs)
    if out.resolve().is_relative_to(runs.resolve()) or (out / "run.json").exists():
        raise InputError(f"{out}: lies among the runs; choose another folder for --out")
    with lock_folder(out):
        report = Progress(len(folders), progress or (lambda line: None))
        written: dict[str, Path] = {}
        return [report(_export(folder, format, write, out, written)) for folder in folders]


def _export(source: Path, name: str, write: Exporter, out: Path, written: dict[str, Path]) -> Conversion:
    try:
        run = open_run(source)
        folder = out / run.name
        if written.setdefault(run.name.casefold(), source) != source:
            raise InputError(f"{source}: is the same attempt as {written[run.name.casefold()]}")
        if (folder / "run.json").exists():
            raise InputError(f"{folder}: is a run; choose another folder for --out")
        with staging(out) as staged:
            notes = write(run, staged)
            unchanged = _holds(folder, staged)
            if not unchanged:
                if (folder / _MARK).is_file():
                    # Another tool may have added its verdicts there.
                    notes.append(f"what was there is now in {move_aside(folder)}")
                elif folder.is_file() or any(folder.glob("[!.]*")):
                    raise InputError(
                        f"{folder}: is in the way, and is not marked as an export; "
                        "move it, or choose another --out"
                    )
                write_file(staged / _MARK, b"webwitness export made this folder, and may move it aside.\n")
                put_in_place(staged, folder)
    except InputError as error:
        return Conversion(source, "error", error=str(error))
    return Conversion(
        source,
        "unchanged" if unchanged else "exported",
        task_id=run.task.id,
        folder=folder,
        format=name,
        states=len(run.states),
        steps=len(run.steps),
        notes=tuple(notes),
    )


def _holds(folder: Path, staged: Path) -> bool:
    copies = {path: folder / path.relative_to(staged) for path in staged.rglob("*") if path.is_file()}
    return all(copy.is_file() and read_bytes(copy) == read_bytes(path) for path, copy in copies.items())
