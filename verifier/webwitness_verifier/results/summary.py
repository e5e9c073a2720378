"""summary.json and answer_only_summary.json: a small row for every current result, and the totals."""

from collections import Counter
from dataclasses import asdict
from urllib.parse import unquote

from webwitness_verifier.evidence.arms import ARMS
from webwitness_verifier.results import storage as results
from webwitness_verifier.results.current import Current, Result
from webwitness_verifier.results.outcomes import ANSWER_WORDS, outcome_totals
from webwitness_verifier.results.pass_rates import pass_rates
from webwitness_verifier.results.storage import Json

_ANSWER_FIELDS = (
    "task_id",
    "repeat",
    "run_status",
    "status",
    "reason",
    "score",
    "plausible",
    "outcome",
    "reasoning",
)


def write_summaries(current: Current) -> tuple[Json, Json]:
    """Return the arms' summary and the answers'. One that has nothing to say is removed."""
    both = summary_of(current), answer_summary_of(current)
    for name, summary in zip((results.SUMMARY, results.ANSWER_SUMMARY), both, strict=True):
        if summary["tasks"] or summary["left_out"]:
            results.store(current.folder / name, summary)
        else:
            (current.folder / name).unlink(missing_ok=True)
    return both


def summary_of(current: Current) -> Json:
    """The totals, the pass rates and the rows are after corrections, and `automatic` is before them."""
    counted, standing = current.results, current.standing
    corrections = {
        "applied": sum(row["status"] == "applied" for row in standing),
        "stale": [row for row in standing if row["status"] == "stale"],
        **({"error": current.corrections_error} if current.corrections_error else {}),
    }
    by_arm: Json = {arm: outcome_totals([result.corrected[arm] for result in counted]) for arm in ARMS}
    summary: Json = {
        "format_version": results.FORMAT_VERSION,
        "judging": asdict(counted[0].judging) if counted else None,
        "totals": {
            "tasks": len(counted),
            "criteria": sum(result.criteria for result in counted if not result.broken),
            "disagreements": sum(len(result.disagreements) for result in counted),
            **by_arm,
        },
        "automatic": {arm: outcome_totals([result.judged[arm] for result in counted]) for arm in ARMS},
        "corrections": corrections,
        "pass_rates": pass_rates(counted),
        "tasks": [_row(result) for result in counted],
        "left_out": [
            {
                "task_id": row.name,
                "reason": current.shorten(row.reason),
                **({"refused": True} if row.refused else {}),
            }
            for row in current.left_out
        ],
    }
    if any(result.audited for result in counted):
        from webwitness_verifier.results.losses import audit_totals

        totals = audit_totals(current.task(result.folder) for result in counted)
        summary["audit"] = {**totals, "corrections": corrections}
    return summary


def answer_summary_of(current: Current) -> Json:
    answers = current.answers
    counts = Counter(answer.word for answer in answers)
    return {
        "format_version": results.FORMAT_VERSION,
        "page_evidence": False,
        "judging": asdict(answers[0].judging) if answers else None,
        "totals": {"tasks": len(answers), **{word: counts[word] for word in ANSWER_WORDS}},
        "tasks": [
            {"name": unquote(answer.folder.name), **{name: answer.content[name] for name in _ANSWER_FIELDS}}
            for answer in answers
        ],
        "left_out": [
            {"name": row.name, "reason": current.shorten(row.reason)} for row in current.answers_left_out
        ],
    }


def _row(result: Result) -> Json:
    changed = {arm: asdict(result.judged[arm]) for arm in ARMS if result.judged[arm] != result.corrected[arm]}
    return {
        "task_id": result.task_id,
        "repeat": result.repeat,
        "task_fields": result.task_fields,
        "comparison": {"path": f"{result.folder.name}/comparison.json", "sha256": result.sha256},
        "rubric_sha256": result.rubric_sha256,
        "run_status": result.run_status,
        "judge": result.judging.judge,
        "dom_scope": result.judging.dom_scope,
        **{arm: asdict(result.corrected[arm]) for arm in ARMS},
        **({"automatic": changed} if changed else {}),
        "criteria": result.criteria,
        "disagreements": result.disagreements,
    }
