"""The history that the browser-use library saves. Each item has a state, then the actions taken from it."""

import base64
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from webwitness.errors import InputError
from webwitness.runs.browser_use import status_after
from webwitness.runs.foreign import ForeignRun, ForeignState
from webwitness.runs.foreign_folders import Folders
from webwitness.runs.reading import Step
from webwitness.secrets.names import is_secret_field
from webwitness_verifier.formats.importers import mind2web
from webwitness_verifier.formats.importers.dom_text import browser_use_observation
from webwitness_verifier.formats.importers.main_files import (
    RESULT,
    histories,
    main_file,
    shaped,
)
from webwitness_verifier.formats.importers.values import (
    FINISH,
    as_number,
    as_text,
    check_shape,
    finish_action,
    given,
    named_action,
)

_GENERIC_NAME = re.compile(r"(agent|browser[-_]?use)?[-_]?(history|result)", re.IGNORECASE)
_FIND_SCREENSHOTS = (
    "name the folder that browser-use put the screenshots in too, or copy it beside the history"
)
# The library reports every way of stopping as an error. These are its words, and those of the browser.
_THOUGHTS = ("thinking", "evaluation_previous_goal", "memory", "next_goal")
_USAGE = {"total_prompt_tokens": "input_tokens", "total_completion_tokens": "output_tokens"}


def is_history(value: Any) -> bool:
    items = value.get("history") if isinstance(value, dict) else None
    return isinstance(items, list) and any(isinstance(row, dict) and "model_output" in row for row in items)


def detect(path: Path, folders: Folders) -> list[Path]:
    if path.is_dir():
        return [] if main_file(path, folders) else histories(path, folders)
    return [path] if path in histories(path.parent, folders) else shaped(path, folders, is_history)


def read(path: Path, folders: Folders) -> ForeignRun:
    alone = len(histories(path.parent, folders)) <= 1
    run = _read_history(path, folders.read_json(path), folders, alone)
    beside = (path.parent / name for name in folders.names(path.parent) if name.lower() == RESULT)
    result = next(beside, path)
    if result == path or not alone or folders.was_named(path):
        return run
    return _with_summary(run, mind2web.read(result, folders))


def _read_history(path: Path, value: Any, folders: Folders, alone: bool) -> ForeignRun:
    """`alone`: no other history lies in the folder, so the screenshots beside it must be its own."""
    check_shape(value, "history", path)
    items = value["history"]
    # The library logs its own first navigation with a made-up state.
    first = int((items[0].get("state") or {}).get("title") == "Initial Actions")
    states = [
        _state(item, f"{path}: history[{index}]", path.parent, folders, alone)
        for index, item in enumerate(items[first:], first)
    ]
    steps = [
        step
        for index, item in enumerate(items)
        for step in _steps(item, index + 1 - first if index + 1 < len(items) else None)
    ]
    finished = bool(steps) and steps[-1].action["type"] == FINISH
    error = None if finished else _error(items[-1])
    status = (
        "finished"
        if finished
        else status_after(error, answered=bool(items[-1].get("model_output")))
        if error
        else None
    )
    requests = (_between(item.get("state_message") or "", "user_request") for item in items)
    addresses = (state.url for state in states if state.url and not state.url.startswith("about:"))
    usage = value.get("usage") or {}
    return ForeignRun(
        "browser-use",
        path,
        task=given(
            id=path.absolute().parent.name if _GENERIC_NAME.fullmatch(path.stem) else path.stem,
            instruction=next(filter(None, requests), None),
            url=next(addresses, None),
        ),
        status=status,
        answer=steps[-1].action.get("answer") if finished else None,
        error=error if status == "error" else None,
        states=states,
        steps=steps,
        usage=given(
            cost_usd=as_number(usage.get("total_cost")),
            **{ours: usage[theirs] for theirs, ours in _USAGE.items() if isinstance(usage.get(theirs), int)},
        ),
        details=given(stopped=None if status == "error" else error),
        notes=[_FIND_SCREENSHOTS] if any(state.warnings for state in states) else [],
        secrets=[secret for item in items for secret in _passwords(item)],
    )


def _state(item: Mapping[str, Any], source: str, folder: Path, folders: Folders, alone: bool) -> ForeignState:
    row = item.get("state") or {}
    state = ForeignState()
    if row.get("screenshot"):
        try:
            state = ForeignState(base64.b64decode(row["screenshot"].rpartition(",")[2]))
        except ValueError:
            raise InputError(f"{source}: the screenshot is not valid base64") from None
    elif row.get("screenshot_path"):
        state = folders.pictured(_locate(row["screenshot_path"], folder, folders, alone))
    url, title = row.get("url"), row.get("title")
    text = _between(item.get("state_message") or "", "browser_state")
    observation = browser_use_observation(text, url, title) if text else None
    return replace(state, observation=observation, dom_source=text, url=url, title=title)


def _locate(written: str, folder: Path, folders: Folders, alone: bool) -> Path:
    """The path names a temporary folder, often on another machine. Look for a copy of that folder too."""
    parts = PurePosixPath(written.replace("\\", "/")).parts
    candidates = [folder.joinpath(*parts)]
    if ".." not in parts and len(parts) >= 3:
        # Such as browser_use_agent_1a2b/screenshots/step_1.png, which only this run has.
        for root in (folder, *folders.roots):
            candidates += [root.joinpath(*parts[-3:]), root.parent.joinpath(*parts[-3:])]
    if alone and parts:
        candidates += [folder / "screenshots" / parts[-1], folder / parts[-1]]
    return next(filter(folders.is_file, candidates), candidates[0])


def _steps(item: Mapping[str, Any], next_state: int | None) -> list[Step]:
    output = item.get("model_output") or {}
    results = item.get("result") or []
    thoughts = {**(output.get("current_state") or {}), **output}
    thought = "\n".join(filter(None, (as_text(thoughts.get(name)) for name in _THOUGHTS)))
    actions = _actions(item)
    # The library stops after a failure or a change of page, and gives results only for what ran.
    ran = min(len(results), len(actions)) or len(actions)
    steps = []
    for index, (name, fields) in enumerate(actions):
        result = results[index] if index < len(results) else {}
        error = result.get("error") or (None if index < ran else "not run: the step ended before it")
        details = given(thought=None if index else thought, result=result.get("extracted_content"))
        if name == "done" and not error:
            answer = as_text(fields.get("text", fields.get("data"))) or as_text(details.get("result"))
            details = given(thought=details.get("thought"), claimed_success=fields.get("success"))
            steps.append(Step(finish_action(answer), None, details=details))
        else:
            state = next_state if index == ran - 1 else None
            steps.append(Step(named_action(name, fields), state, error, details=details))
    return steps


def _actions(item: Mapping[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [
        (name, fields if isinstance(fields, dict) else {"value": fields})
        for action in (item.get("model_output") or {}).get("action") or ()
        for name, fields in action.items()
        if fields is not None
    ]


def _error(item: Mapping[str, Any]) -> str | None:
    return next(filter(None, (result.get("error") for result in item.get("result") or ())), None)


def _passwords(item: Mapping[str, Any]) -> list[str]:
    elements = (item.get("state") or {}).get("interacted_element") or []
    return [
        fields["text"]
        for (_, fields), element in zip(_actions(item), elements, strict=False)
        if is_secret_field((element or {}).get("attributes") or {}) and isinstance(fields.get("text"), str)
    ]


def _between(message: str, tag: str) -> str | None:
    """The page's text may hold these tags too: take the widest state, and the first request."""
    _, opened, rest = message.partition(f"<{tag}>")
    text, closed, _ = (rest.rpartition if tag == "browser_state" else rest.partition)(f"</{tag}>")
    return text.strip("\n") if opened and closed else None


def _with_summary(run: ForeignRun, summary: ForeignRun) -> ForeignRun:
    """Add what a runner's `result.json` says of the same run: a history does not name its task."""
    if summary.status == "error" and run.status not in ("finished", "max_steps"):
        run = replace(run, status="error", error=run.error or summary.error)
    return replace(
        run,
        task={**run.task, **summary.task},
        usage={**summary.usage, **run.usage},
        checks=summary.checks,
        details={**run.details, **summary.details},
    )
