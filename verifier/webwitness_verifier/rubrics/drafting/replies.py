"""From a model's reply to a rubric's criteria."""

from collections.abc import Mapping
from typing import Any

from webwitness.errors import InputError
from webwitness.models import InvalidReply
from webwitness.tasks.task import Task
from webwitness_verifier.checks.kinds.table import KINDS
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.rubrics.foreign import criterion_id
from webwitness_verifier.rubrics.reading import read_criteria

Json = dict[str, Any]


def rubric_of(reply: Mapping[str, Any], task: Task) -> tuple[Json, list[str]]:
    """The rubric, and a note on each criterion whose checks were removed. Raises `InvalidReply`."""
    criteria: dict[str, Json] = {}
    notes = []
    for row in reply["criteria"]:
        name = criterion_id(row["id"], criteria)
        criteria[name] = {
            "id": name,
            "criterion": row["criterion"].strip(),
            "description": row["description"].strip(),
            "max_points": row["max_points"],
            **({} if row["required"] else {"required": False}),
            **({"condition": row["condition"].strip()} if row["condition"].strip() else {}),
        }
        checks = [_check(check) for check in row["evidence"]]
        # All or none: the rest of its checks would award the criterion for a part of it.
        if fault := _fault(checks, task):
            notes.append(f"the checks drafted for {name!r} were left out: {fault}")
        elif checks:
            criteria[name]["evidence"] = checks
    rubric = {"task_id": task.id, "criteria": list(criteria.values())}
    try:
        read_criteria(rubric, "the rubric")
    except InputError as error:
        raise InvalidReply(str(error)) from None
    if not any(row["required"] for row in reply["criteria"]):
        raise InvalidReply("at least one criterion must be required, or every attempt would pass")
    return rubric, notes


def _check(row: Mapping[str, str]) -> Json:
    names = {"text": KINDS[row["kind"]].value_field}
    unused = {"state": "none", "when": "any"}
    return {
        names.get(key, key): text.strip()
        for key, text in row.items()
        if text.strip() not in ("", unused.get(key))
    }


def _fault(checks: list[Json], task: Task) -> str | None:
    """A fact that the task does not state is the model's guess about a site that it has not seen."""
    for text in (
        check[key] for check in checks for key in ("text", "value", "near", "label") if key in check
    ):
        if not any(Phrase(text).find(source) for source in (task.instruction, task.url)):
            return f"the task does not state {text!r}"
    row = {"id": "c", "criterion": "c", "max_points": 1, "evidence": checks}
    try:
        read_criteria({"task_id": "t", "criteria": [row]}, "")
    except InputError as error:
        return str(error).split(": ", 2)[2]
    return None
