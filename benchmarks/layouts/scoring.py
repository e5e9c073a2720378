"""Records and verifies the pages, and sets each verdict against the truth."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.layouts.cases import Case, generate
from benchmarks.layouts.page import CHECKS_PER_PAGE, Pair
from webwitness import Batch
from webwitness_recorder import record
from webwitness_verifier import freeze_rubrics, verify_runs

ARMS = ("dom", "screenshot", "combined")


@dataclass(frozen=True)
class Scored:
    """One arm's verdict on one pair."""

    case: Case
    pair: Pair
    arm: str
    verdict: str
    reason: str

    @property
    def grade(self) -> str:
        if self.verdict == "unverifiable":
            return "undecided"
        passed = {"met": True, "not_met": False}[self.verdict]
        if passed == self.pair.truth:
            return "right"
        return "false pass" if passed else "false fail"


def score_dom(
    folder: Path, seed: int, pages: int, layouts: Sequence[str] = (), *, transform: bool = False
) -> list[Scored]:
    """For a quick test: the DOM arm's verdicts on a few pages, without OCR."""
    scored = score(folder, generate(seed, pages * CHECKS_PER_PAGE, layouts, transform=transform), "dom")
    return [one for one in scored if one.arm == "dom"]


def score(folder: Path, cases: list[Case], arms: str | None = None) -> list[Scored]:
    """Runs and OCR that are in `folder` are used again. Verdicts never are."""
    _write(folder, cases)
    problems = [one.error for one in record(folder / "tasks.json", folder / "runs") if one.error]
    for frozen in freeze_rubrics(folder / "rubrics"):
        if not frozen.sha256:
            problems += frozen.messages
    _stop_at(problems)
    # verify would reuse these, and hide a change to the judge's code.
    for case in cases:
        for name in ("dom.json", "screenshot.json", "comparison.json"):
            (folder / "results" / case.id / name).unlink(missing_ok=True)
    options: dict[str, Any] = {"arms": arms} if arms else {}
    batch = Batch(task_ids=tuple(case.id for case in cases))
    verification = verify_runs(
        folder / "runs", folder / "rubrics", folder / "results", batch=batch, **options
    )
    _stop_at(verification.problems)
    unread = {"dom": "screenshot", "screenshot": "dom"}.get(arms or "")
    scored = []
    for case in cases:
        comparison = verification.comparison(case.id)
        _stop_at([f"{case.id}: {arm} is in error" for arm in ARMS if _in_error(comparison, arm)])
        for pair, criterion in zip(case.pairs, comparison["criteria"], strict=True):
            scored += [
                Scored(case, pair, arm, criterion[arm]["verdict"], criterion[arm].get("reason", ""))
                for arm in ARMS
                if arm != unread and (criterion.get(arm) or {}).get("verdict")
            ]
    return scored


def _in_error(comparison: dict[str, Any], arm: str) -> bool:
    return (comparison.get(arm) or {}).get("status") == "error"


def _stop_at(problems: Sequence[str]) -> None:
    if problems:
        raise RuntimeError("; ".join(problems))


def _write(folder: Path, cases: list[Case]) -> None:
    for name in ("pages", "rubrics"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    tasks = []
    for case in cases:
        page = f"pages/{case.id}.html"
        (folder / page).write_text(case.html, encoding="utf-8")
        tasks.append(
            {"id": case.id, "instruction": "Read the page.", "url": page, "script": [{"type": "finish"}]}
        )
        criteria = [
            {"id": f"c{index}", "criterion": "The page says so", "max_points": 1, "evidence": [pair.check]}
            for index, pair in enumerate(case.pairs)
        ]
        rubric = json.dumps({"task_id": case.id, "criteria": criteria}, indent=1)
        (folder / "rubrics" / f"{case.id}.json").write_text(rubric, encoding="utf-8")
    (folder / "tasks.json").write_text(json.dumps(tasks, indent=1), encoding="utf-8")
