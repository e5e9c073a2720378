"""`export`: our runs in other tools' formats."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from webwitness.errors import InputError
from webwitness.files.disk import read_bytes, sha256
from webwitness.files.locks import lock_folder
from webwitness.runs.folders import move_aside
from webwitness.runs.reading import Run, open_run, run_folders
from webwitness_verifier.formats.conversions import Conversion, Progress, put_in_place, staging
from webwitness_verifier.formats.exporters import FORMATS, format_name

Exporter = Callable[[Run, Path], list[str]]

# Every format writes one of these.
_MAIN_FILES = ("result.json", "episode.json", "web_surfer.log")


def export_runs(
    runs: str | Path, format: str, out: str | Path, *, progress: Callable[[str], object] | None = None
) -> list[Conversion]:
    """Write each run to `out/<task id>`. A run that cannot be exported is returned with its error."""
    name, runs, out = format_name(format), Path(runs), Path(out)
    module, _, function = FORMATS[name].partition(":")
    write: Exporter = getattr(import_module(f"webwitness_verifier.formats.exporters.{module}"), function)
    folders = run_folders(runs)
    if out.resolve().is_relative_to(runs.resolve()) or (out / "run.json").exists():
        raise InputError(f"{out}: lies among the runs; choose another folder for --out")
    with lock_folder(out):
        report = Progress(len(folders), progress or (lambda line: None))
        written: dict[str, Path] = {}
        return [report(_export(folder, name, write, out, written)) for folder in folders]


def _export(source: Path, name: str, write: Exporter, out: Path, written: dict[str, Path]) -> Conversion:
    try:
        run = open_run(source)
        folder = out / run.name
        if written.setdefault(run.name.casefold(), source) != source:
            raise InputError(f"{source}: is the same attempt as {written[run.name.casefold()]}")
        if (folder / "run.json").exists():
            raise InputError(f"{folder}: is a run; choose another folder for --out")
        _check_replaceable(folder)
        with staging(out) as staged:
            notes = write(run, staged)
            unchanged = folder.is_dir() and _contents(staged).items() <= _contents(folder).items()
            if not unchanged:
                # Another tool may have added its verdicts there.
                if folder.exists():
                    notes.append(f"what was there is now in {move_aside(folder)}")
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


def _check_replaceable(folder: Path) -> None:
    theirs = folder.is_file() or any(folder.glob("[!.]*"))
    if theirs and not any((folder / name).is_file() for name in _MAIN_FILES):
        raise InputError(f"{folder}: is in the way, and is not an export; move it, or choose another --out")


def _contents(folder: Path) -> dict[Path, str]:
    return {
        path.relative_to(folder): sha256(read_bytes(path)) for path in folder.rglob("*") if path.is_file()
    }
