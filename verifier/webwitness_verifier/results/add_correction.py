"""Adding a correction."""

from collections.abc import Callable
from datetime import UTC, datetime
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from webwitness.errors import InputError
from webwitness.files.disk import write_json
from webwitness.files.schema import load_schema, validate
from webwitness_verifier.evidence.arms import Arm
from webwitness_verifier.results.corrections import (
    FILE,
    FORMAT_VERSION,
    correction_of,
    fault,
    inputs_of,
    read_corrections,
)
from webwitness_verifier.results.current import Current, open_results, read_current
from webwitness_verifier.results.locking import lock_results
from webwitness_verifier.results.run_result import RunResult
from webwitness_verifier.results.summary import write_summaries
from webwitness_verifier.results.types import Correction


def add_correction(
    results: str | Path,
    task: str,
    criterion: str,
    arm: Arm,
    *,
    by: str,
    reason: str,
    finding: str | None = None,
    cause: str | None = None,
    verdict: str | None = None,
    points: float | None = None,
    progress: Callable[[str], object] | None = None,
) -> Correction:
    """Overrule a finding or a verdict: add to corrections.json, and bring the totals up to date.

    `task` is a task's id, or `<id>@2` for a repeat. Returns the correction as it was stored.
    """
    stored = open_results(results)
    result = _find_result(stored, task)
    if result.broken:
        raise InputError(
            f"the run of task {task!r} broke off, so it has no verdict to correct; record it again"
        )
    rows = {row["id"]: row for row in result.comparison["criteria"]}
    if criterion not in rows:
        raise InputError(f"task {task!r} has no criterion {criterion!r} (it has {', '.join(rows)})")
    given: dict[str, object] = {
        "task_id": result.task_id,
        "criterion": criterion,
        "arm": arm,
        "by": by,
        "reason": reason,
    }
    given |= {"finding": finding, "cause": cause, "verdict": verdict, "points": points}
    schema = load_schema("webwitness_verifier", "corrections")
    validate(
        given, {**schema["properties"]["corrections"]["items"], "$defs": schema["$defs"]}, "the correction"
    )
    correction = correction_of(given)
    if problem := fault(correction):
        raise InputError(problem)
    if points is not None and not 0 < points < rows[criterion]["max_points"]:
        raise InputError(
            f"a partial verdict has more than 0 and fewer than {rows[criterion]['max_points']:g} points"
        )
    if finding and result.audit is None:
        raise InputError(f"{result.folder}: has no current audit to correct; run `webwitness audit` first")
    if result.repeat > 1:
        correction["repeat"] = result.repeat
    correction["date"] = datetime.now(UTC).isoformat(timespec="seconds")
    correction["inputs"] = inputs_of(result.comparison, rows[criterion], arm)
    with lock_results(stored.folder, progress):
        corrections = [*read_corrections(stored.folder), correction]
        write_json(
            (stored.folder / FILE).resolve(), {"format_version": FORMAT_VERSION, "corrections": corrections}
        )
        current = read_current(stored.folder)
        current.result(result.folder).store_combined()
        write_summaries(current)
    return correction


def _find_result(stored: Current, name: str) -> RunResult:
    folders = [result.folder for result in stored.results]
    named = [folder for folder in folders if name in (folder.name, unquote(folder.name))]
    if not named:
        for row in stored.left_out:
            if name in (row.folder.name, row.name):
                raise InputError(f"task {name!r} has no current result: {row.reason}")
        names = [unquote(folder.name) for folder in folders]
        close = get_close_matches(name, names, n=3)
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise InputError(f"{stored.folder}: holds no result of task {name!r}{hint}")
    return stored.result(min(named, key=lambda folder: folder.name != name))
