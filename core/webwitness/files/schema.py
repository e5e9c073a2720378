"""Checking files against the JSON Schemas that ship in the packages."""

from functools import cache
from importlib.resources import files
from typing import Any

import orjson
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from webwitness.errors import InputError

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "text",
}


@cache
def load_schema(package: str, name: str) -> dict[str, Any]:
    """Read `schemas/<name>.schema.json` from a package."""
    schema: dict[str, Any] = orjson.loads((files(package) / "schemas" / f"{name}.schema.json").read_bytes())
    return schema


def validate(value: object, schema: dict[str, Any], source: object) -> None:
    """Raise a one-line InputError that names `source`, the field and the cause."""
    error = best_match(Draft202012Validator(schema).iter_errors(value))
    if error is not None:
        field = error.json_path.removeprefix("$").removeprefix(".")
        raise InputError(f"{source}: {field + ': ' if field else ''}{_explain(error)}")


def check_format_version(value: object, supported: int, source: object) -> None:
    """Call before `validate`, so that a newer file is not reported as a broken one."""
    version = value.get("format_version") if isinstance(value, dict) else None
    if isinstance(version, int | float) and version > supported:
        raise InputError(
            f"{source}: format_version {version} is newer than this webwitness reads ({supported}); "
            "upgrade webwitness"
        )


def _explain(error: ValidationError) -> str:
    """jsonschema's own messages often print the whole value, which may be long or hold a password."""
    rule: Any = error.validator_value
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "required":
        return f"{next(key for key in rule if key not in instance)!r} is missing"
    if error.validator == "additionalProperties":
        known = schema.get("properties", {})
        unknown = next(key for key in instance if key not in known)
        return f"unknown field {unknown!r} (the fields are {', '.join(known)})"
    if "errorMessage" in schema:
        return str(schema["errorMessage"])
    if error.validator == "type":
        return "must be " + " or ".join(_TYPES[name] for name in ([rule] if isinstance(rule, str) else rule))
    if error.validator in ("minLength", "minItems") and rule == 1:
        return "must not be empty"
    if isinstance(instance, dict | list):
        return error.message.replace(repr(instance), "the value")
    return error.message
