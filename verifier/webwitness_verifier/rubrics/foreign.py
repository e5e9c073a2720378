"""The rubrics of the Universal Verifier, which w8 and WebTailBench also use, in our own form."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.files.disk import parse_user_json
from webwitness.tasks.readers.ids import id_text

FIELD = "precomputed_rubric"
# All else in an item is a past run's score or the reasons for it, which no judge may see.
_KEPT = ("criterion", "description", "max_points", "required", "condition", "evidence", "condition_evidence")
_WORDS_IN_ID = 4


def is_foreign(value: object) -> bool:
    return isinstance(value, dict) and "criteria" not in value and (FIELD in value or "items" in value)


def from_foreign(value: Mapping[str, Any], source: object, default_id: str | None = None) -> dict[str, Any]:
    rubric = value.get(FIELD, value)
    if isinstance(rubric, str):  # A table holds it as JSON in one cell.
        rubric = parse_user_json(rubric, Path(f"{source}: {FIELD}"))
    if isinstance(rubric, list) and len(rubric) == 1 and is_foreign(rubric[0]):
        rubric = rubric[0]
    items = rubric.get("items") if isinstance(rubric, dict) else rubric
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise InputError(f"{source}: {FIELD}: must hold 'items', a list of criteria")
    criteria: dict[str, dict[str, Any]] = {}
    # A scored file has an item for each side effect of that one run.
    for item in (item for item in items if not item.get("penalty")):
        fields = {"max_points": item.get("maxPoints"), **item}
        if isinstance(points := fields["max_points"], str) and re.fullmatch(r"\s*\d+(\.\d+)?\s*", points):
            fields["max_points"] = float(points) if "." in points else int(points)
        name = criterion_id(str(item.get("id") or item.get("criterion")), criteria)
        criteria[name] = {
            "id": name,
            **{key: fields[key] for key in _KEPT if fields.get(key) not in (None, "")},
        }
    task_id = id_text(value.get("task_id", value.get("id", default_id)), source)
    return {"task_id": task_id, "criteria": list(criteria.values())}


def criterion_id(words: str, taken: Collection[str]) -> str:
    """A short id from the first words, which is not among `taken`."""
    words = unicodedata.normalize("NFC", words).lower()
    stem = "-".join(re.findall(r"\w+", words)[:_WORDS_IN_ID])[:40] or "criterion"
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
