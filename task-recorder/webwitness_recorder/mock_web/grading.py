"""Grading a store against a task's `state_checks`."""

from collections.abc import Mapping, Sequence
from typing import Any

from webwitness_recorder.mock_web.store import WRAPPERS, find

Check = Mapping[str, Any]

OPERATORS = ("equals", "equals_ci", "contains", "contains_ci")
_SHOWN = 5


def grade(checks: Sequence[Check], data: dict[str, Any]) -> dict[str, Any]:
    """`passed` is false if a check fails, else null if one cannot be made, else true."""
    results = [_grade(check, data) for check in checks]
    verdicts = [result["passed"] for result in results]
    passed = False if False in verdicts else None if None in verdicts else True
    score = None if None in verdicts else verdicts.count(True) / len(verdicts)
    return {"passed": passed, "score": score, "checks": results}


def _grade(check: Check, data: dict[str, Any]) -> dict[str, Any]:
    if "path" not in check:
        return {
            **check,
            "passed": None,
            "reason": check.get("reason", "it reads files, which a browser task has none of"),
        }
    matches = find(check["path"], data) or find(check["path"], dict.fromkeys(WRAPPERS, data))
    found = [match.value for match in matches]
    operator = next(name for name in OPERATORS if name in check)
    holds = _contains if operator.startswith("contains") else _equals
    # A few of the values are kept, those that pass first, to show why.
    found.sort(key=lambda value: not holds(value, check[operator], operator.endswith("_ci")))
    passed = bool(found) and holds(found[0], check[operator], operator.endswith("_ci"))
    return {**check, "passed": passed, "found": found[:_SHOWN], "matches": len(found)}


def _equals(value: object, wanted: object, fold: bool) -> bool:
    if fold and isinstance(value, str) and isinstance(wanted, str):
        return value.casefold() == wanted.casefold()
    return value == wanted and isinstance(value, bool) == isinstance(wanted, bool)


def _contains(value: object, wanted: object, fold: bool) -> bool:
    if isinstance(value, str) and isinstance(wanted, str):
        return wanted.casefold() in value.casefold() if fold else wanted in value
    if _equals(value, wanted, fold):
        return True
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_contains(item, wanted, fold) for item in inner)
