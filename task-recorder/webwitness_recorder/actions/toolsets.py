"""What one agent may do: the schemas that a model is given, and reading what it sends back."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from webwitness.errors import InputError
from webwitness.tasks.task import Task
from webwitness_recorder.actions.calls import find_calls
from webwitness_recorder.actions.table import DEFINITIONS, GRID, Action, ActionError, Definition, did_you_mean

TOOLSETS = ("w8", "zip", "browser", "mobile", "bid", "coord", "browser_use")
MAX_ACTIONS = 50
"""In one reply."""

_ARRAY_TOOLS = {
    "browser": "Use the web browser.",
    "mobile": "Use the apps on the phone.",
}
_FINISH = next(each for each in DEFINITIONS if each.name == "finish")
_KEYWORDS = ("type", "description", "enum", "minimum", "maximum", "minItems", "maxItems", "default")
_ID = re.compile(r"\[?(?:el_)?([a-z]{0,2}\d+)\]?")
_W8_FIELDS = {
    "target": {"type": "string", "description": "an id, or the exact words of a text that has none"},
    "point": {"description": "x and y, in pixels from the target's top left corner"},
}


def toolset_for(task: Task) -> str | None:
    """The tool that a task asks for, if it is one that takes a list of actions."""
    settings = task.settings
    if settings.tool in _ARRAY_TOOLS:
        return settings.tool
    if settings.apps:
        return "mobile"
    allowed = set(settings.allowed_actions or ()) - {"finish"}
    offered = {name: {each.name for each in DEFINITIONS if name in each.toolsets} for name in TOOLSETS}
    if allowed <= offered["w8"]:
        return None
    return next((name for name in _ARRAY_TOOLS if allowed <= offered[name]), None)


@dataclass(frozen=True)
class Toolset:
    name: str
    definitions: Mapping[str, Definition]
    apps: tuple[str, ...] = ()
    normalize_coordinates: bool = False

    @classmethod
    def of(cls, name: str, task: Task, *, normalize_coordinates: bool = False) -> "Toolset":
        """The named set, less what the task forbids. Raises InputError if that leaves nothing to do."""
        if name not in TOOLSETS:
            raise InputError(f"there is no set of tools {name!r}; the sets are {', '.join(TOOLSETS)}")
        apps = tuple(task.settings.apps)
        offered = [
            each for each in DEFINITIONS if name in each.toolsets and (apps or each.name != "open_app")
        ]
        allowed = task.settings.allowed_actions
        kept = [each for each in offered if allowed is None or each.name in allowed or _ends(each)]
        if all(map(_ends, kept)):
            names = ", ".join(each.name for each in offered)
            raise InputError(f"task {task.id!r}: allowed_actions names none of this agent's actions: {names}")
        kept += [] if any(map(_ends, kept)) else [_FINISH]
        return cls(name, {each.name: each for each in kept}, apps, normalize_coordinates)

    def specs(self) -> list[dict[str, Any]]:
        """The tools to offer: a `name`, a `description` and `parameters` each."""
        if self.name not in _ARRAY_TOOLS:
            return list(map(self._spec, self.definitions.values()))
        acting = [each for each in self.definitions.values() if not _ends(each)]
        grid = f"Points lie on a {GRID}x{GRID} grid over the screen, from 0,0 at the top left."
        lines = [f"{_ARRAY_TOOLS[self.name]} The actions run in order. {grid}", *map(self._line, acting)]
        parameters = _object({"actions": self._array(acting)}, ["actions"])
        tool = {"name": self.name, "description": "\n".join(lines), "parameters": parameters}
        return [tool, self._spec(_FINISH)]

    def reference(self) -> str:
        """One line for each action, for a prompt."""
        return "\n".join(map(self._line, self.definitions.values()))

    def read_call(self, name: str, arguments: object) -> list[Action]:
        """The actions of one tool call. Like the other readers, it raises ActionError."""
        arguments = _decoded(arguments or {})
        if not isinstance(arguments, Mapping):
            raise ActionError(f"the arguments of {name} must be a JSON object", "invalid")
        if name == self.name and name in _ARRAY_TOOLS:
            return self.read_json(arguments)
        return [self._read(name, arguments)]

    def read_json(self, value: object) -> list[Action]:
        """One action or a list, each as `{"type": name, ...}` or `{name: {...}}`. All are checked first."""
        if isinstance(value, Mapping) and "type" not in value:
            inner = _decoded(value.get("actions", value.get("action", value)))
            value = value if isinstance(inner, str) else inner
        items = value if isinstance(value, list) else [value]
        _check_count(len(items))
        actions = []
        for number, item in enumerate(items, 1):
            try:
                actions.append(self._read(*_named(item)))
            except ActionError as error:
                place = f"action {number} is bad, so none was done: " if len(items) > 1 else ""
                raise ActionError(f"{place}{error}", error.kind) from None
        return actions

    def read_text(self, text: str) -> list[Action]:
        """The calls in a reply, such as `click('42')`."""
        calls = find_calls(text, {each.name for each in DEFINITIONS})
        _check_count(len(calls))
        actions = []
        for call in calls:
            definition = self._find(call.name)
            names = list(self._fields(definition))
            given = dict(zip(names, call.arguments, strict=False))
            if len(call.arguments) > len(names) or given.keys() & call.keywords.keys():
                raise ActionError(f"too many arguments: it is {self._signature(definition)}", "invalid")
            actions.append(self._read(call.name, given | call.keywords))
        return actions

    def _find(self, name: str) -> Definition:
        name = name.strip().lower()
        for each in (*self.definitions.values(), _FINISH):
            if name == each.name or name in each.row.get("aliases", ()):
                return each
        known = f"the actions are {', '.join(self.definitions)}"
        # Also another set's action, such as `navigate` on a phone.
        if any(each.name == name for each in DEFINITIONS):
            raise ActionError(f"{name} is not allowed in this task; {known}", "forbidden")
        hint = did_you_mean(name, self.definitions)
        raise ActionError(f"unknown action {name[:40]!r}; {hint}{known}", "unknown_tool")

    def _read(self, name: str, arguments: Mapping[str, Any]) -> Action:
        definition = self._find(name)
        fields = definition.fields
        given = dict(arguments)
        if self.name in _ARRAY_TOOLS and not _ends(definition):
            # The schema offers every action the others' fields too, and some models fill in all of them.
            offered = {key for each in self.definitions.values() if not _ends(each) for key in each.fields}
            given = {key: value for key, value in given.items() if key in fields or key not in offered}
        for alias in ("id", "element_id"):
            if alias in given and "target" in fields and "target" not in given:
                given["target"] = given.pop(alias)
        given = {key: _as_meant(value, fields.get(key, {})) for key, value in given.items()}
        given |= {key: field["const"] for key, field in fields.items() if "const" in field}
        if "normalized" in fields:
            given["normalized"] = self.normalize_coordinates or None
        try:
            action = definition.read(given)
        except ActionError as error:
            raise ActionError(f"{self._signature(definition)}: {error}", error.kind) from None
        if definition.name == "open_app" and action["app_name"].casefold() not in map(
            str.casefold, self.apps
        ):
            raise ActionError(f"there is no such app; the apps are {', '.join(self.apps)}", "invalid")
        return definition.translate(action) if _ends(definition) else action

    def _fields(self, definition: Definition) -> dict[str, dict[str, Any]]:
        """What a model is told of an action's fields, in words that every provider takes."""
        fields = {}
        for name, field in definition.fields.items():
            if not field.get("hidden"):
                simpler = _W8_FIELDS.get(field.get("is", ""), {}) if definition.dialect is None else {}
                own = {"description": field["description"]} if "description" in field else {}
                fields[name] = _plain({**field, **simpler, **own})
        if "app_name" in fields:
            fields["app_name"]["enum"] = list(self.apps)
        return fields

    def _spec(self, definition: Definition) -> dict[str, Any]:
        parameters = _object(self._fields(definition), list(definition.required))
        return {
            "name": definition.name,
            "description": definition.row["description"],
            "parameters": parameters,
        }

    def _array(self, definitions: list[Definition]) -> dict[str, Any]:
        """One flat object for all actions: several providers refuse `oneOf`."""
        fields: dict[str, Any] = {"type": {"type": "string", "enum": [each.name for each in definitions]}}
        for definition in definitions:
            for name, field in self._fields(definition).items():
                fields.setdefault(name, field)
        return {"type": "array", "items": _object(fields, ["type"]), "minItems": 1}

    def _signature(self, definition: Definition) -> str:
        fields = (
            name if name in definition.required else f"{name}={field.get('default')!r}"
            for name, field in self._fields(definition).items()
        )
        return f"{definition.name}({', '.join(fields)})"

    def _line(self, definition: Definition) -> str:
        notes = (
            f" {name}: {field.get('description') or ', '.join(field['enum'])}."
            for name, field in self._fields(definition).items()
            if ("description" in field or "enum" in field) and name not in ("target", "at")
        )
        return f"{self._signature(definition)}: {definition.row['description']}{''.join(notes)}"


def _ends(definition: Definition) -> bool:
    return bool(definition.row.get("means", {}).get("type", definition.name) == "finish")


def _check_count(count: int) -> None:
    if not count:
        raise ActionError("the reply holds no action", "invalid")
    if count > MAX_ACTIONS:
        raise ActionError(f"the reply holds {count} actions; send at most {MAX_ACTIONS} at once", "invalid")


def _named(item: object) -> tuple[str, Mapping[str, Any]]:
    if isinstance(item, Mapping):
        given = {key: value for key, value in item.items() if value is not None}
        for key in ("type", "action"):
            if isinstance(given.get(key), str):
                return given.pop(key), given
        if len(given) == 1 and isinstance(arguments := next(iter(given.values())), Mapping):
            return next(iter(given)), arguments
    raise ActionError("an action must be a JSON object whose 'type' names it", "invalid")


def _decoded(value: object) -> object:
    """Models often send a list or a number inside a string."""
    if isinstance(value, str):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def _as_meant(value: object, field: Mapping[str, Any]) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if field.get("is") in ("id", "target") and (found := _ID.fullmatch(str(value).strip())):
        return found[1] if field["is"] == "id" else {"id": found[1]}
    if field.get("is") == "text" and isinstance(value, float):
        return str(value)
    if field.get("is") in ("keys", "options") and isinstance(listed := _decoded(value), list):
        return listed
    return _decoded(value) if field.get("type") in ("number", "integer", "boolean", "array") else value


def _plain(field: Mapping[str, Any]) -> dict[str, Any]:
    plain = {key: field[key] for key in _KEYWORDS if key in field}
    kind = field.get("type", "string")
    plain["type"] = kind if isinstance(kind, str) else kind[0]
    if plain["type"] == "array":
        return {**plain, "items": _plain(field["items"])}
    return {key: value for key, value in plain.items() if not key.endswith("Items")}


def _object(fields: Mapping[str, Any], required: list[str]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
