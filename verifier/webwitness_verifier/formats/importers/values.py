"""What our importers share: checking another tool's values, and putting them in our words."""

from collections.abc import Mapping
from typing import Any

import orjson

from webwitness.files.schema import load_schema, validate

FINISH = "finish"
FREE_TEXT = "other"
"""The type of an action that its source gives only in words."""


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
