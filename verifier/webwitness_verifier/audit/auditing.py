"""Auditing a folder of results."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from webwitness.errors import InputError
from webwitness.runs import Run
from webwitness_verifier.audit.criteria import RunAudit
from webwitness_verifier.evidence import ARMS
from webwitness_verifier.outcomes import UNFINISHED
from webwitness_verifier.results import FORMAT_VERSION, Json, refuse_newer_file, sealed, store
from webwitness_verifier.review import AUDIT_FILE, MissingRunError, TaskResult, missing_runs, open_results
from webwitness_verifier.stale_reports import changing_results
from webwitness_verifier.summary import read_left_out, write_summary

_PROGRESS_SECONDS = 3
_AIDS = ("layout.json.gz", "reference.html.gz")


@dataclass(frozen=True)
class Audit:
    """What one call of `audit_results` did."""

    folder: Path
    summary: Json
    """The content of summary.json. Its `audit` is missing if no task could be audited."""
    problems: tuple[str, ...]
    """One line for each task that could not be audited, and one for all whose runs are missing."""
    warnings: tuple[str, ...]
    """One line for each aid that is missing or damaged."""

    @property
    def exit_code(self) -> int:
        unfinished = any(self.summary["totals"][arm][status] for arm in ARMS for status in UNFINISHED)
        return 2 if self.problems else int(unfinished)


def audit_results(results: str | Path, *, progress: Callable[[str], object] | None = None) -> Audit:
    """Write each task's audit.json, and the totals into summary.json. It needs no browser and no model.

    A task that cannot be audited is listed in `problems`. InputError means that nothing was done.
    """
    stored = open_results(results)
    refuse_newer_file(stored.folder / "summary.json")
    done: set[str] = set()
    refused: dict[str, str] = {}
    missing: list[str] = []
    warnings: list[str] = []
    with changing_results(stored.folder, progress):
        spoken = time.monotonic()
        for number, path in enumerate(stored.task_folders, 1):
            try:
                audit = _audit_task(stored.task(path))
            except MissingRunError as error:
                missing.append(str(error))
            except InputError as error:
                refused[path.name] = str(error)
            else:
                done.add(path.name)
                warnings += (f"{path.name}: {warning}" for warning in audit["warnings"])
            if progress and time.monotonic() - spoken > _PROGRESS_SECONDS:
                spoken = time.monotonic()
                progress(f"[{number}/{len(stored.task_folders)}] {path.name}")
        summary, _ = write_summary(stored.folder, done, read_left_out(stored.folder) | refused)
    return Audit(stored.folder, summary, (*refused.values(), *missing_runs(missing)), tuple(warnings))


def _audit_task(task: TaskResult) -> Json:
    path = task.folder / AUDIT_FILE
    refuse_newer_file(path)
    run, scope = task.run(), task.comparison["dom_scope"]
    warnings = _check_files(run)
    audit = sealed(
        {
            "format_version": FORMAT_VERSION,
            "task_id": task.task_id,
            "comparison_sha256": task.comparison["sha256"],
            "dom_scope": scope,
            "criteria": RunAudit(run, task.rubric(), {arm: task.arm(arm) for arm in ARMS}, scope).criteria(),
            "warnings": warnings,
        }
    )
    store(path, audit)
    return audit


def _check_files(run: Run) -> list[str]:
    """Damaged evidence voids the verdicts, so it is refused. A damaged aid only leaves findings open."""
    warnings = []
    for name in run.files:
        try:
            if name.startswith("states/"):
                run.read_stored(name)
        except InputError as error:
            if not name.endswith(_AIDS):
                raise
            warnings.append(name + str(error).removeprefix(str(run.folder / name)))
    return warnings
