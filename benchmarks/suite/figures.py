"""Verdicts beside the truth, and beside an earlier recording's verdicts."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import mean
from typing import Any

ARMS = ("dom", "screenshot")


def read(results: Path, task_id: str, name: str) -> Any:
    return json.loads((results / task_id / f"{name}.json").read_bytes())


def figures(truth: Mapping[str, dict], results: Path, rubrics: Path) -> Iterator[str]:
    comparisons = {task_id: read(results, task_id, "comparison") for task_id in truth}
    outcomes = {arm: {task_id: row[arm]["outcome"] for task_id, row in comparisons.items()} for arm in ARMS}
    misses = {
        arm: [task_id for task_id, row in truth.items() if outcomes[arm][task_id] is not row["succeeded"]]
        for arm in ARMS
    }
    for name in (*sorted({row["application"] for row in truth.values()}), "all"):
        own = {task_id: row for task_id, row in truth.items() if name in (row["application"], "all")}
        criteria = sum(len(comparisons[task_id]["criteria"]) for task_id in own)
        flawed = sum(not row["succeeded"] for row in own.values())
        states = mean(row["states"] for row in own.values())
        true = ", ".join(f"{arm} {len(own.keys() - misses[arm])}" for arm in ARMS)
        yield (
            f"{name}: {len(own)} tasks, {criteria} criteria, {flawed} flawed, {states:.1f} states a task. "
            f"Outcomes that match the truth: {true}"
        )
    for arm in ARMS:
        wrong = [outcomes[arm][task_id] for task_id in misses[arm]]
        yield (
            f"\n{arm}: {wrong.count(None)} undecided, {wrong.count(False)} right attempts failed, "
            f"{wrong.count(True)} flawed attempts passed"
        )
        by_causes = defaultdict(list)
        for task_id in misses[arm]:
            rubric = json.loads((rubrics / f"{task_id}.json").read_bytes())
            found = causes(rubric, results, arm, truth[task_id]["succeeded"])
            by_causes[" + ".join(sorted(found)) or "the rubric"].append(task_id)
        for cause, task_ids in sorted(by_causes.items()):
            yield f"  {len(task_ids)} by {cause}: {', '.join(task_ids)}"


def causes(rubric: Mapping[str, Any], results: Path, arm: str, succeeded: bool) -> set[str]:
    """Why an arm missed the truth. With `address` or `loss`, a perfect reader would have missed it too."""
    verdicts, findings = (
        {row["id"]: row[arm] for row in read(results, rubric["task_id"], name)["criteria"]}
        for name in ("comparison", "audit")
    )
    found = set()
    for criterion in rubric["criteria"]:
        verdict, finding = verdicts[criterion["id"]]["verdict"], findings[criterion["id"]]
        if verdict == "met" or not criterion.get("required", True):
            continue
        if finding["finding"] == "absent" and not succeeded:
            # The flaw is here, and the arm could not rule the fact out.
            by_address = any(check["kind"] == "url" for check in criterion["evidence"])
            found.add("address" if by_address else "OCR")
        elif finding["finding"] == "lost":
            found.add("address" if finding["cause"] == "url" else "loss")
        elif finding["finding"] == "missed":
            found.add("OCR" if finding["cause"] == "unreadable" else "the judge")
        else:
            found.add("undetermined" if finding["finding"] == "undetermined" else "the rubric")
    return found


def changes(task_ids: list[str], results: Path, earlier: Path) -> tuple[int, dict[str, dict[str, str]]]:
    """How many criteria `earlier` has too, and how the verdicts differ on those where any does."""

    def verdicts(folder: Path) -> dict[str, dict[str, str]]:
        return {
            f"{task_id}/{row['id']}": {arm: row[arm]["verdict"] for arm in ARMS}
            for task_id in task_ids
            if (earlier / task_id).is_dir()
            for row in read(folder, task_id, "comparison")["criteria"]
        }

    now, before = verdicts(results), verdicts(earlier)
    return len(before), {
        name: {arm: f"{old[arm]} became {now[name][arm]}" for arm in ARMS if old[arm] != now[name][arm]}
        for name, old in before.items()
        if old != now[name]
    }
