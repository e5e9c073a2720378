"""Another tool's run, as read and before it is stored. None and empty mean that the source does not say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from webwitness.files.schema import load_schema, validate
from webwitness.runs.reading import Status, Step

FINISH = "finish"
FREE_TEXT = "other"
"""The type of an action that its source gives only in words."""


@dataclass(frozen=True)
class ForeignState:
    screenshot: Path | bytes | None = None
    """A path here has been checked to lie in the named folders."""
    observation: str | None = None
    dom_source: str | None = None
    """The tool's own DOM text, from which `observation` was made."""
    url: str | None = None
    title: str | None = None
    warnings: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ForeignRun:
    format: str
    source: Path
    task: Mapping[str, Any]
    """`id`, and whichever other fields of a task the source has."""
    status: Status | None
    answer: str | None = None
    error: str | None = None
    states: Sequence[ForeignState] = ()
    steps: Sequence[Step] | None = None
    """None if the format has no steps, as opposed to an agent that took none."""
    usage: Mapping[str, Any] = field(default_factory=dict)
    checks: Mapping[str, Any] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    secrets: Sequence[str] = ()
    notes: Sequence[str] = ()


def check_shape(value: Any, name: str, source: object) -> None:
    definitions = load_schema("webwitness_verifier", "foreign")["$defs"]
    validate(value, {"$defs": definitions, **definitions[name]}, source)


def as_text(value: Any) -> str | None:
    """An answer may be structured, or a number. An empty one is none."""
    text = value if isinstance(value, str) or value is None else orjson.dumps(value).decode()
    return text if text and text.strip() else None


def as_number(value: Any) -> float | None:
    """Costs often come as text. Anything that is not a plain amount is unknown."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if 0 <= number < 1e12 and not isinstance(value, bool) else None


def free_text(text: str) -> dict[str, Any]:
    return {"type": FREE_TEXT, "description": text}


def named_action(name: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    """An action under its own tool's names. A field of its own called `type` must not replace the name."""
    return {"type": name, **{("type_" if key == "type" else key): value for key, value in fields.items()}}


def finish_action(answer: str | None) -> dict[str, Any]:
    return {"type": FINISH, **given(answer=answer)}


def given(**values: Any) -> dict[str, Any]:
    """The values that say something."""
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def other_fields(value: Mapping[str, Any], *read: str) -> dict[str, Any]:
    """What a reader has no place for. Paths are left out, since a run must not depend on a machine."""
    return {
        key: item for key, item in value.items() if key not in read and not key.endswith(("path", "paths"))
    }
