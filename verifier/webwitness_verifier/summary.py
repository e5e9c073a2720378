"""summary.json: a small row for every result in a folder, and the totals."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from webwitness.errors import InputError
from webwitness_verifier import results
from webwitness_verifier.corrections import read_corrections
from webwitness_verifier.evidence import ARMS
from webwitness_verifier.outcomes import outcome_totals
from webwitness_verifier.pass_rates import pass_rates
from webwitness_verifier.results import Json
from webwitness_verifier.review import AUDIT_FILE, Results, TaskResult, read_sealed
from webwitness_verifier.rubrics import read_frozen_rubric


def write_summary(out: Path, verified: Set[str], refused: Mapping[str, str]) -> tuple[Json, list[str]]:
    """Return the summary, and a line for each result that cannot be read.

    `verified` and `refused` name the task folders of this call. Any other is checked against its inputs.
    """
    rows = []
    current = []
    unreadable = []
    left_out = {name: problem for name, problem in refused.items() if name not in verified}
    known = {name.casefold() for name in verified}
    for folder in sorted(out.iterdir()) if out.is_dir() else ():
        if folder.name in left_out or not folder.is_dir():
            continue
        if not (folder / "comparison.json").exists():
            results.set_aside(folder, [AUDIT_FILE])
            if any((folder / name).exists() for name in (results.PREVIOUS, *results.TASK_FILES)):
                left_out[folder.name] = "its last verification was refused or cut short"
            continue
        try:
            comparison = read_sealed(folder / "comparison.json")
        except InputError as error:
            unreadable.append(str(error))
            left_out[folder.name] = str(error)
            continue
        if folder.name.casefold() not in known and (why := _out_of_date(folder, comparison)):
            left_out[folder.name] = why
        else:
            rows.append(_row(folder.name, comparison))
            current.append(folder)
    by_arm: Json = {arm: outcome_totals([row[arm] for row in rows]) for arm in ARMS}
    summary = {
        "format_version": results.FORMAT_VERSION,
        "totals": {
            "tasks": len(rows),
            "criteria": sum(row["criteria"] for row in rows),
            "disagreements": sum(len(row["disagreements"]) for row in rows),
            **by_arm,
        },
        "pass_rates": pass_rates(rows),
        "tasks": rows,
        "left_out": [{"task_id": unquote(name), "reason": why} for name, why in sorted(left_out.items())],
    }
    if audit := _audit(out, current, unreadable):
        summary["audit"] = audit
    results.store(out / "summary.json", summary)
    return summary, unreadable


def read_left_out(out: Path) -> dict[str, str]:
    """Why summary.json leaves tasks out, by folder name. A task that was refused may have no folder."""
    try:
        rows = results.read_result(out / "summary.json", "summary")["left_out"]
    except InputError:  # Every figure comes from the tasks' own files, so nothing needs a summary.
        return {}
    folders = {unquote(path.name): path.name for path in out.iterdir()}
    return {folders.get(row["task_id"]) or quote(row["task_id"], safe=" @"): row["reason"] for row in rows}


def _audit(out: Path, folders: list[Path], unreadable: list[str]) -> Json | None:
    """Counted anew from the audits that still hold, so that the totals are never stale."""
    if not any((folder / AUDIT_FILE).exists() for folder in folders):
        return None
    from webwitness_verifier.audit.totals import audit_totals

    error = None
    try:
        corrections = read_corrections(out)
    except InputError as problem:
        corrections, error = [], str(problem)
        unreadable.append(error)

    def tasks() -> Iterator[TaskResult]:
        for folder in folders:
            task = Results(out, corrections, folders).task(folder)
            if task.audit is None:
                with suppress(results.NewerFormatError):
                    results.refuse_newer_file(folder / AUDIT_FILE)
                    results.set_aside(folder, [AUDIT_FILE])
            yield task

    totals = audit_totals(tasks(), corrections)
    if totals and error:
        totals["corrections"]["error"] = error
    return totals


def _out_of_date(folder: Path, comparison: Json) -> str | None:
    run, rubric = (folder / comparison[name]["path"] for name in ("run", "rubric"))
    try:
        if results.run_has_changed(folder, comparison):
            return "its run has changed since it was verified"
        sent_alone = not (run / "run.json").exists() and not rubric.exists()
        if not sent_alone and read_frozen_rubric(rubric).sha256 != comparison["rubric"]["sha256"]:
            return "its rubric has changed since it was verified"
    except InputError as error:
        return str(error)
    return None


def _row(name: str, comparison: Json) -> Json:
    return {
        "task_id": comparison["task_id"],
        "repeat": comparison.get("repeat", 1),
        "task_fields": comparison.get("task_fields", {}),
        "comparison": {"path": f"{name}/comparison.json", "sha256": comparison["sha256"]},
        **{key: comparison[key] for key in ("rubric_sha256", "run_status", "judge", "dom_scope")},
        **{
            arm: {key: comparison[arm][key] for key in ("status", "process_score", "outcome")} for arm in ARMS
        },
        "criteria": len(comparison["criteria"]),
        "disagreements": [row["id"] for row in comparison["criteria"] if row["agree"] is False],
    }
