"""corrections.json: a reviewer's word against a finding or a verdict. No rerun writes to it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from webwitness.errors import InputError
from webwitness.files.disk import parse_user_json, read_text
from webwitness.files.schema import check_format_version, load_schema, validate
from webwitness.runs.reading import run_name
from webwitness_verifier.evidence.arms import ARMS, Arm
from webwitness_verifier.results.findings import causes_of
from webwitness_verifier.results.outcomes import Score, breakage, outcome_from
from webwitness_verifier.results.storage import Json

FILE = "corrections.json"
FORMAT_VERSION = 1

_INPUTS = {
    "run": "the run",
    "rubric": "the rubric",
    "judge": "the judge",
    "scope": "the DOM scope",
    "verdict": "the verdict",
}


@dataclass(frozen=True)
class Correction:
    task_id: str
    criterion: str
    arm: Arm
    by: str
    reason: str
    finding: str | None = None
    cause: str | None = None
    verdict: str | None = None
    points: float | None = None
    repeat: int | None = None
    """Which attempt at the task; the first if None."""
    date: str | None = None
    inputs: Json | None = None

    @property
    def run_name(self) -> str:
        return run_name(self.task_id, self.repeat or 1)

    def to_json(self) -> Json:
        return {name: value for name, value in asdict(self).items() if value is not None}


def read_corrections(folder: Path) -> list[Correction]:
    path = folder / FILE
    if not path.exists():
        return []
    value = parse_user_json(read_text(path), path)
    check_format_version(value, FORMAT_VERSION, path)
    validate(value, load_schema("webwitness_verifier", "corrections"), path)
    corrections = []
    for index, row in enumerate(value["corrections"]):
        correction = Correction(**row)
        if problem := fault(correction):
            raise InputError(f"{path}: corrections[{index}]: {problem}")
        corrections.append(replace(correction, task_id=str(row["task_id"]), criterion=str(row["criterion"])))
    return corrections


def fault(correction: Correction) -> str | None:
    """What is wrong with a correction in itself."""
    if not correction.finding and not correction.verdict:
        return "give a finding, a verdict or both"
    causes = causes_of(correction.finding or "", correction.arm)
    if causes and correction.cause not in causes:
        return f"the finding {correction.finding!r} needs a cause, one of: {', '.join(causes)}"
    if correction.cause and not causes:
        return "only the findings 'lost' and 'missed' have a cause"
    if (correction.verdict == "partial") != (correction.points is not None):
        return "the verdict 'partial' needs points, and no other takes them"
    return None


def inputs_of(comparison: Json, criterion: Json, arm: Arm) -> Json:
    """What a correction of this criterion and arm rests on."""
    return {
        "run": comparison["run"]["sha256"],
        "rubric": comparison["rubric_sha256"],
        "judge": comparison["judge"],
        "scope": comparison["dom_scope"] if arm == "dom" else "viewport",
        "verdict": criterion[arm]["verdict"],
    }


def standing(corrections: Sequence[Correction], comparison: Json | None) -> list[Json]:
    """One task's corrections, each with a `status` (applied, stale or superseded) and a `note`."""
    rows = []
    taken: set[tuple[str, str, str]] = set()
    for correction in reversed(corrections):
        status: Literal["applied", "stale", "superseded"] = "applied"
        fields = {name for name in ("finding", "verdict") if getattr(correction, name)}
        keys = {(correction.criterion, correction.arm, name) for name in fields}
        note = _staleness(correction, comparison)
        if keys <= taken:
            status, note = "superseded", "a later correction replaces it"
        elif note:
            status = "stale"
        else:
            taken |= keys
            note = None if correction.inputs else "it names no inputs, so it cannot be checked for staleness"
        rows.append({**correction.to_json(), "status": status, "note": note})
    return rows[::-1]


def reviewed_criteria(comparison: Json, audit: Json | None, corrections: Sequence[Json]) -> list[Json]:
    """The comparison's criteria, with each arm's audit and what stands after `standing`'s corrections."""
    audited = {row["id"]: row for row in audit["criteria"]} if audit else {}
    rows = []
    for criterion in comparison["criteria"]:
        found = audited.get(criterion["id"], {})
        row = {**criterion, "basis": found.get("basis"), "dom_scopes": found.get("dom_scopes")}
        for arm in ARMS:
            own = [item for item in corrections if (item["criterion"], item["arm"]) == (row["id"], arm)]
            side = {**criterion[arm], "audit": found.get(arm), "corrections": own}
            row[arm] = {**side, "corrected": _corrected(side, criterion["max_points"])}
        rows.append(row)
    return rows


def corrected_score(criteria: Sequence[Json], comparison: Json, arm: Arm) -> Score:
    """An arm's score after the corrections of its verdicts."""
    judged = Score.of(comparison[arm])
    sides = [(row, row[arm]["corrected"]) for row in criteria]
    changed = [row for row, now in sides if any(now[key] != row[arm][key] for key in ("verdict", "points"))]
    if not changed or any(now["verdict"] is None for _, now in sides):
        return judged
    counted = [(row, now) for row, now in sides if now["verdict"] != "not_applicable"]
    possible = sum(row["max_points"] for row, _ in counted)
    outcome = outcome_from(now["verdict"] for row, now in sides if row["required"])
    # A model decides the outcome apart from the criteria, so an optional one must not overturn it.
    decisive = judged.status != "scored" or any(row["required"] for row in changed)
    share = sum(now["points"] for _, now in counted) / possible if possible else None
    return Score("scored", share, outcome if decisive else judged.outcome)


def _staleness(correction: Correction, comparison: Json | None) -> str | None:
    if comparison is None:
        return "the task has no current result"
    if breakage(comparison["run_status"]):
        return "the run broke off, so it has no verdicts"
    criterion = next((row for row in comparison["criteria"] if row["id"] == correction.criterion), None)
    if criterion is None:
        return "the rubric has no such criterion"
    now = inputs_of(comparison, criterion, correction.arm)
    if changed := [_INPUTS[name] for name, then in (correction.inputs or {}).items() if then != now[name]]:
        return f"{' and '.join(changed)} changed since it was made"
    if (correction.points or 0) > criterion["max_points"]:
        return f"the criterion has only {criterion['max_points']:g} points"
    return None


def _corrected(side: Json, max_points: float) -> Json:
    now: dict[str, Any] = {name: side[name] for name in ("verdict", "points")}
    now |= {name: (side["audit"] or {}).get(name) for name in ("finding", "cause")}
    for correction in side["corrections"]:
        if correction["status"] != "applied":
            continue
        if verdict := correction.get("verdict"):
            now |= {
                "verdict": verdict,
                "points": max_points if verdict == "met" else correction.get("points", 0),
            }
        if finding := correction.get("finding"):
            now |= {"finding": finding, "cause": correction.get("cause")}
    return now
