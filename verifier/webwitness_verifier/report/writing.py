"""Writing a report, one task at a time."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup

from webwitness.errors import InputError
from webwitness.locks import lock_folder
from webwitness_verifier.audit.totals import audit_totals
from webwitness_verifier.report.destinations import Beside, Destination, TooLargeError, bundle_destination
from webwitness_verifier.report.entries import Entry, list_entries, open_folder, read_entry
from webwitness_verifier.report.rendering import render
from webwitness_verifier.report.spots import Spots
from webwitness_verifier.report.spreadsheet import Spreadsheet
from webwitness_verifier.report.tally import Tally
from webwitness_verifier.report.timeline import timeline
from webwitness_verifier.review import Results
from webwitness_verifier.stale_reports import CSV

_PROGRESS_EVERY = 100

Progress = Callable[[str], object]


@dataclass(frozen=True)
class Report:
    """What one call of `write_report` wrote."""

    path: Path
    """report.html, or the bundle."""
    csv: Path | None
    """None for a bundle, which holds its own."""
    tasks: int
    unfinished: int
    """The tasks with a judgement that is pending or ended in error."""
    problems: tuple[str, ...]
    """One line for each file that is missing, damaged or changed. Missing runs share one."""

    @property
    def exit_code(self) -> int:
        return 2 if self.problems else int(self.unfinished > 0)


def write_report(
    results: str | Path,
    *,
    bundle: str | Path | None = None,
    tasks: Sequence[str] = (),
    audit: bool = True,
    progress: Progress | None = None,
) -> Report:
    """Write report.html and criteria.csv into `results`, or else one `bundle` (.html or .zip) to send.

    `tasks` narrows a bundle by id or shell pattern. With `audit`, results that lack an audit get one first.
    A bad file is listed in `problems` and the rest is shown. InputError means that no report was written.
    """
    folder, progress = Path(results), progress or (lambda line: None)
    if tasks and bundle is None:
        raise InputError("--task needs --bundle: report.html always holds every task")
    destination = Beside(folder) if bundle is None else bundle_destination(Path(bundle))
    opened = open_folder(folder)
    if audit and _lacks_audit(opened):
        from webwitness_verifier.audit.auditing import audit_results

        progress("Auditing first, since not every result has an audit.")
        audit_results(folder, progress=progress)
    with lock_folder(folder) if bundle is None else nullcontext():
        entries = list_entries(opened)
        chosen = {path: entries[path] for path in _choose(entries, tasks, folder)}
        try:
            tally = _write(opened, chosen, len(entries), destination, progress)
        except TooLargeError as error:
            raise InputError(str(error)) from None
    csv = folder / CSV if bundle is None else None
    return Report(destination.path, csv, len(chosen), tally.unfinished, tuple(tally.problems))


def _lacks_audit(results: Results) -> bool:
    """Not if the run is gone: results that were sent without their runs keep the findings they have."""
    for task in results.tasks():
        with suppress(InputError):
            if not isinstance(task, InputError) and task.audit is None and task.run() and task.rubric():
                return True
    return False


def _choose(folders: Collection[Path], patterns: Sequence[str], source: Path) -> list[Path]:
    chosen: set[Path] = set()
    # A task's id also stands for its repeats.
    names = {path: (name := unquote(path.name), re.sub(r"@\d+$", "", name)) for path in folders}
    for pattern in patterns:
        found = [path for path in folders if pattern in names[path]]
        found = found or [path for path in folders if fnmatchcase(names[path][0], pattern)]
        if not found:
            raise InputError(f"{source}: no task matches {pattern!r}")
        chosen.update(found)
    return [path for path in folders if path in chosen or not patterns]


def _write(
    results: Results, chosen: dict[Path, str | None], total: int, destination: Destination, progress: Progress
) -> Tally:
    shorten = _shortener(results.folder)
    tally, sheet = Tally(), Spreadsheet()
    rows: list[Markup] = []
    pages: dict[str, Markup] = {}
    for number, (folder, refusal) in enumerate(chosen.items(), 1):
        entry = read_entry(results, folder, refusal)
        page = _task_page(entry, destination, shorten)
        if (script := destination.keep_page(entry.name, page)) is None:
            pages[entry.name] = page
        rows.append(render("row.html", entry=entry, script=script))
        tally.add(entry)
        sheet.add(entry)
        if number % _PROGRESS_EVERY == 0:
            progress(f"[{number}/{len(chosen)}] {entry.label}")
    # A bundle of some tasks must not give away the corrections of others.
    corrections = results.corrections if len(chosen) == total else ()
    html = render(
        "report.html",
        title=results.folder.name,
        version=version("webwitness"),
        audit=audit_totals(map(results.task, tally.counted), corrections),
        tally=tally,
        total=total,
        shorten=shorten,
        rows=rows,
        pages=pages,
        pictures=destination.pictures,
        csv=destination.keep_csv(sheet.to_bytes()),
    )
    destination.finish(html.encode(errors="replace"))
    return tally


def _task_page(entry: Entry, destination: Destination, shorten: Callable[[str], str]) -> Markup:
    moments = timeline(entry.run, destination.keep_picture) if entry.run else []
    entry.problems += (fault for moment in moments for fault in moment.faults.values())
    return render("task.html", entry=entry, moments=moments, spots=Spots(entry.run, moments), shorten=shorten)


def _shortener(results: Path) -> Callable[[str], str]:
    """A report gets sent around, so its messages give paths from the folder that holds the results."""
    above = [f"{parent}{os.sep}" for parent in results.parents[:-1]]
    if not above:
        return str
    pattern = re.compile(rf"(?<!\S)({'|'.join(map(re.escape, above))})")
    return lambda text: pattern.sub(lambda found: f"..{os.sep}" * above.index(found[1]), text)
