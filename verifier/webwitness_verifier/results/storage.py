"""The files of a results folder: building, reading and replacing them."""

import os
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.files.disk import json_sha256, read_bytes, read_json, sha256, write_json
from webwitness.files.schema import check_format_version, load_schema, validate
from webwitness.runs.reading import Run
from webwitness.secrets.names import is_secret_entry
from webwitness_verifier.checks.verdicts import (
    PROCESS_PASS,
    CheckResult,
    Citation,
    CriterionResult,
    Judgement,
    process_score,
)
from webwitness_verifier.evidence.arms import ARMS, Arm
from webwitness_verifier.rubrics.reading import Rubric

FORMAT_VERSION = 1
PREVIOUS = "previous"
AUDIT_FILE = "audit.json"
ANSWER_FILE = "answer_only.json"
TASK_FILES = ("comparison.json", "screenshot.json", "dom.json")
SUMMARY = "summary.json"
ANSWER_SUMMARY = "answer_only_summary.json"
REPORT = "report.html"
CSV = "criteria.csv"
TASK_SCRIPT = "report.js"

Json = dict[str, Any]


class NewerFormatError(InputError):
    """A newer webwitness wrote the file, so it is neither read nor replaced."""


def read_result(path: Path, schema: str) -> Json:
    value: Json = read_json(path)
    _refuse_newer(value, path)
    validate(value, load_schema("webwitness_verifier", schema), path)
    if schema != "summary" and value["sha256"] != sealed(value)["sha256"]:
        raise InputError(f"{path}: does not match its own sha256; it was edited")
    return value


def read_sealed(path: Path) -> Json:
    """A file that matches its own hash is as it was written, which spares the far slower schema check."""
    value: Json = read_json(path)
    _refuse_newer(value, path)
    if not isinstance(value, dict) or value.get("sha256") != sealed(value)["sha256"]:
        raise InputError(f"{path}: does not match its own sha256; it was edited")
    return value


def refuse_newer_file(path: Path) -> None:
    """Call before replacing a file. A missing or damaged one may be replaced."""
    try:
        value = read_json(path)
    except InputError:
        return
    _refuse_newer(value, path)


def sealed(result: Json) -> Json:
    """With a hash of itself, so that an edited verdict is not reused as the judge's."""
    content = {key: value for key, value in result.items() if key != "sha256"}
    return {**content, "sha256": json_sha256(content)}


def holds(path: Path, result: Json) -> bool:
    try:
        return json_sha256(read_json(path)) == json_sha256(result)
    except InputError:
        return False


def store(path: Path, result: Json) -> None:
    """Write a result, unless the file holds it already."""
    if not holds(path, result):
        write_json(path, result)


def set_aside(folder: Path, names: Sequence[str] = (*TASK_FILES, AUDIT_FILE)) -> bool:
    """Move results to `previous/`, and those in their way to `previous/<n>/`. Says whether there were any."""
    previous = folder / PREVIOUS
    present = [name for name in names if (folder / name).is_file()]
    numbered = next(path for n in count(1) if not (path := previous / str(n)).exists())
    for name in present:
        previous.mkdir(exist_ok=True)
        if (previous / name).exists():
            numbered.mkdir(exist_ok=True)
            (previous / name).rename(numbered / name)
        (folder / name).rename(previous / name)
    return bool(present)


def earlier(path: Path) -> list[Path]:
    """The results that one has replaced, latest first."""
    previous = path.parent / PREVIOUS
    numbered = sorted(previous.glob(f"*/{path.name}"), key=lambda old: old.parent.name.zfill(9), reverse=True)
    return [*previous.glob(path.name), *numbered]


def locate(path: Path, digest: str, folder: Path) -> Json:
    """How a result in `folder` finds one of its inputs."""
    try:
        relative = os.path.relpath(path.resolve(), folder.resolve())
    except ValueError:  # Windows has no relative path to another drive.
        relative = os.fspath(path.resolve())
    return {"path": Path(relative).as_posix(), "sha256": digest}


def locate_run(run: Run, folder: Path) -> Json:
    return locate(run.folder, sha256(read_bytes(run.folder / "run.json")), folder)


def arm_result(arm: Arm, rubric: Rubric, inputs: Json, judgement: Judgement) -> Json:
    scored = judgement.status == "scored"
    maximum = {criterion.id: criterion.max_points for criterion in rubric.criteria}
    score = process_score(rubric, judgement.criteria)
    return {
        "format_version": FORMAT_VERSION,
        "task_id": rubric.task_id,
        "arm": arm,
        "status": judgement.status,
        "reason": judgement.reason,
        "process_score": score,
        # Rounded, since 0.7 + 0.1 falls just short of 0.8.
        "process_passed": None if score is None else round(score, 9) >= PROCESS_PASS,
        "outcome": judgement.outcome if scored else None,
        "criteria": [_criterion(result, maximum[result.id]) for result in judgement.criteria],
        **judgement.details,
        "usage": dict(judgement.usage),
        "inputs": inputs,
    }


def comparison_of(run: Run, rubric: Rubric, arms: Mapping[Arm, Json]) -> Json:
    """The two arms side by side. An arm without a score has no verdicts: they are null."""
    criteria = []
    for index, criterion in enumerate(rubric.criteria):
        sides: Json = {arm: _side(arms[arm], index) for arm in ARMS}
        verdicts = {(side["verdict"], side["points"]) for side in sides.values()}
        criteria.append(
            {
                "id": criterion.id,
                "criterion": criterion.criterion,
                "max_points": criterion.max_points,
                "required": criterion.required,
                "agree": None if (None, None) in verdicts else len(verdicts) == 1,
                **sides,
            }
        )
    fields = ("status", "reason", "process_score", "outcome", "outcome_reason", "sha256")
    return sealed(
        {
            "format_version": FORMAT_VERSION,
            "task_id": run.task.id,
            "repeat": run.repeat,
            "task_fields": {"site": run.task.site}
            | {
                name: value
                for name, value in run.task.extra.items()
                if isinstance(value, str | int | float) and not is_secret_entry(name, value)
            },
            "rubric_sha256": rubric.sha256,
            "run_status": run.ending,
            "judge": arms["dom"]["inputs"]["judge"]["name"],
            "dom_scope": arms["dom"]["inputs"]["scope"],
            **{arm: {name: arms[arm][name] for name in fields if name in arms[arm]} for arm in ARMS},
            "criteria": criteria,
            "run": arms["dom"]["run"],
            "rubric": arms["dom"]["rubric"],
        }
    )


def was_shown(result: Json, criterion_id: str, state: int, line: int | None = None) -> bool:
    """Whether an arm's judge had that state, or that line of it, before it for the criterion."""
    row = next((row for row in result["criteria"] if row["id"] == criterion_id), Json())
    if state in row.get("left_out_states", ()):
        return False
    ranges = result.get("left_out_lines", {}).get(str(state), ())
    return line is None or not any(first <= line <= last for first, last in ranges)


def _refuse_newer(value: object, path: Path) -> None:
    try:
        check_format_version(value, FORMAT_VERSION, path)
    except InputError as error:
        raise NewerFormatError(str(error)) from None


def _side(result: Json, index: int) -> Json:
    if result["status"] != "scored":
        return {"verdict": None, "points": None, "reason": result["reason"], "citations": []}
    return {name: result["criteria"][index][name] for name in ("verdict", "points", "reason", "citations")}


def _criterion(result: CriterionResult, max_points: float) -> Json:
    return {
        "id": result.id,
        "verdict": result.verdict,
        "points": result.points,
        "max_points": max_points,
        "reason": result.reason,
        "citations": _citations(result.citations),
        "checks": [_check(check) for check in result.checks],
        "condition_checks": [_check(check) for check in result.condition_checks],
        **result.details,
    }


def _check(result: CheckResult) -> Json:
    return {
        "check": result.check.to_json(),
        "verdict": result.verdict,
        "found": result.found,
        "reason": result.reason,
        "citations": _citations(result.citations),
    }


def _citations(citations: Sequence[Citation]) -> list[Json]:
    return [citation.to_json() for citation in citations]
