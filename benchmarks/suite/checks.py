"""Faults of the suite itself, which would make its figures mean less than they say."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from webwitness import open_run
from webwitness_verifier import read_rubric
from webwitness_verifier.evidence.arms import Case, open_evidence
from webwitness_verifier.judges.local import LocalJudge


def suite_faults(truth: Mapping[str, dict], runs: Path, rubrics: Path) -> Iterator[str]:
    for task_id, row in truth.items():
        if row["status"] != "finished":
            yield f"{task_id}: the script ended as {row['status']}"
        elif row["succeeded"] == bool(row["flaw"]):
            meant = f"to be flawed ({row['flaw']})" if row["flaw"] else "to succeed"
            yield f"{task_id}: the script was meant {meant}, and the application says otherwise"
        elif _passes_at_the_start(runs / task_id, rubrics / f"{task_id}.json"):
            yield f"{task_id}: the first state and the answer already satisfy the rubric"


def _passes_at_the_start(folder: Path, rubric: Path) -> bool:
    run = open_run(folder)
    idle = replace(run, states=run.states[:1], steps=())
    return LocalJudge().judge(Case.of(idle), read_rubric(rubric), open_evidence(idle, "dom")).outcome is True
