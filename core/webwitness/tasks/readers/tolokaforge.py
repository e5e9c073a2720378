"""Tolokaforge's task.yaml, with its grading.yaml and initial state, as one row of a task list."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.files.disk import parse_user_json, read_text
from webwitness.files.schema import load_schema, validate
from webwitness.tasks.readers.contents import read_content
from webwitness.tasks.readers.documents import parse_yaml
from webwitness.tasks.readers.near_misses import near_misses, safety_field
from webwitness.tasks.readers.reach import check_inside, check_pages

_TASK_FILES = ("task.yaml", "task.yml")
_TOOLS = {"browser": "desktop", "mobile": "mobile"}
_TEXTS = ("task_id", "name", "description", "initial_user_message", "initial_app", "apps", "policies", "text")
_KEPT = (
    "name",
    "category",
    "script",
    "viewport",
    "allowed_hosts",
    "secrets",
    "search_url",
    "success_selector",
)
_UNGRADED = ("transcript_rules", "llm_judge", "custom_checks")


def is_task(text: str, path: Path) -> bool:
    first = next(iter(parse_yaml(text, path)), None) if "tools" in text else None
    tools = first.get("tools") if isinstance(first, dict) else None
    return isinstance(tools, dict) and "agent" in tools


def find_tasks(folder: Path) -> list[Path]:
    """The task files under a folder. A task's own pages and fixtures are not searched."""
    found = []
    for here, folders, files in os.walk(folder):
        own = [Path(here, name) for name in _TASK_FILES if name in files]
        found += own[:1]
        folders[:] = [] if own else sorted(name for name in folders if not name.startswith("."))
    return found


def read_task(path: Path, root: Path) -> dict[str, Any]:
    """`root` is the folder that the user named. No file outside it is read."""
    value = _mapping(path, _TEXTS.__contains__)
    if isinstance(turns := value.get("max_turns"), str) and turns.isdecimal():
        value["max_turns"] = int(turns)
    validate(value, load_schema("webwitness", "tolokaforge"), path)
    agent = value["tools"]["agent"]
    enabled = agent.get("enabled") or list(agent)
    tool = next((name for name in enabled if name in _TOOLS), None)
    if tool is None:
        raise InputError(f"{path}: enables neither the browser nor the mobile tool, so it cannot be recorded")
    settings, state = agent.get(tool) or {}, value.get("initial_state") or {}
    _refuse_unread(value, (*_KEPT, "max_turns"), path)
    _refuse_unread(agent, (), f"{path}: tools.agent")
    _refuse_unread(settings, ("allowed_actions",), f"{path}: tools.agent.{tool}")
    mock_web = (state.get("mock_web") or {}).get("base_url")
    pages = any((path.parent / name).exists() for name in ("mock_web", "www", "index.html"))
    home = None if settings.get("apps") or not (mock_web or pages) else mock_web or "http://mock-web:8080/"
    checks, ungraded = _grading(path, root, value.get("grading"))
    row = {
        "id": value.get("task_id") or path.resolve().parent.name,
        "instruction": value.get("initial_user_message") or value.get("description"),
        "url": settings.get("initial_url") or home,
        "viewport": _TOOLS[tool],
        "tool": tool,
        **{key: settings.get(key) for key in ("allowed_actions", "apps", "initial_app")},
        "max_steps": value.get("max_turns"),
        "system_prompt": _system_prompt(path, root, value),
        "mock_web": mock_web,
        "initial_state": _initial_state(path, root, state.get("json_db")),
        "state_checks": checks or None,
        "not_supported": [
            *(f"the {name} tool" for name in enabled if name != tool),
            *(["the user simulator"] if value.get("user_simulator") else []),
            *ungraded,
        ]
        or None,
        **{key: value[key] for key in _KEPT if key in value},
    }
    if not row["instruction"]:
        raise InputError(f"{path}: 'initial_user_message' is missing")
    if not row["url"] and not row["apps"]:
        raise InputError(f"{path}: tools.agent.{tool} needs {'apps' if tool == 'mobile' else 'initial_url'}")
    check_pages(row, path.parent, root, path)
    return {key: item for key, item in row.items() if item is not None}


def _mapping(path: Path, is_text: Callable[[str], bool] = lambda key: False) -> dict[str, Any]:
    documents = parse_yaml(read_content(path).text, path, is_text)
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(f"{path}: must hold one YAML mapping")
    return documents[0]


def _refuse_unread(fields: dict[str, Any], read: tuple[str, ...], source: object) -> None:
    """Other fields are passed over, so a safety field that is misspelt or misplaced would be lost."""
    for name in fields:
        field = safety_field(name) or near_misses([name], ("max_turns",)).get(name)
        if field and name not in read:
            meant = "max_turns" if field == "max_steps" else field
            place = "under the tool" if meant == "allowed_actions" else "at the top of the file"
            raise InputError(f"{source}: {name!r} would have no effect; write {meant!r} {place}")


def _beside(path: Path, root: Path, name: str) -> Path:
    return check_inside(path.parent / name, root, path)


def _system_prompt(path: Path, root: Path, value: dict[str, Any]) -> str | None:
    policies, prompt = value.get("policies") or {}, value.get("system_prompt")
    if prompt and prompt.endswith((".md", ".txt")) and "\n" not in prompt:
        prompt = read_text(_beside(path, root, prompt))
    guidance = "\n".join(f"- {line}" for line in policies.get("guidance") or ())
    parts = (policies.get("agent_system_prompt") or prompt or "", guidance)
    return "\n\n".join(part.strip() for part in parts if part.strip()) or None


def _initial_state(path: Path, root: Path, given: object) -> object:
    if not isinstance(given, str):
        return given
    file = _beside(path, root, given)
    return parse_user_json(read_text(file), file)


def _grading(path: Path, root: Path, given: object) -> tuple[list[Any], list[str]]:
    """The checks on the store, and the names of the other kinds of grading."""
    if not given and not (path.parent / "grading.yaml").exists():
        return [], []
    file = path if isinstance(given, dict) else _beside(path, root, str(given or "grading.yaml"))
    grading = given if isinstance(given, dict) else _mapping(file)
    state = grading.get("state_checks") or {}
    if not isinstance(state, dict) or not isinstance(state.get("jsonpaths") or [], list):
        raise InputError(f"{file}: state_checks must hold a list called jsonpaths")
    # They stay among the checks, or the rest alone would pass the task.
    others = [
        {"description": name, "reason": f"state_checks.{name} is not supported"}
        for name, setting in state.items()
        if name != "jsonpaths"
        and setting
        and not (isinstance(setting, dict) and setting.get("enabled") is False)
    ]
    return [*(state.get("jsonpaths") or ()), *others], [name for name in _UNGRADED if grading.get(name)]
