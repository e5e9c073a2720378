"""ComponentBench's `episode.json`. It has actions and the page's own verdict, but no goal and no DOM."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.runs.foreign import ForeignRun
from webwitness.runs.foreign_folders import Folders
from webwitness.runs.reading import Status, Step
from webwitness_verifier.formats.importers.main_files import (
    EPISODE,
    named,
    shaped,
)
from webwitness_verifier.formats.importers.mind2web import is_result
from webwitness_verifier.formats.importers.values import as_text, check_shape, free_text, given, other_fields

# Words in `termination_reason`; the first that fits counts. Any other reason is an ordinary end.
_STATUSES: dict[str, Status] = {
    "pars(e|ing)|invalid.action|action.error|blocked|infeasible": "blocked",
    "error|exception|crash|rate.limit|(api|llm|model|browser|page|navigation|load).time.?out": "error",
    "max_steps|truncated|timeout|time_limit": "max_steps",
    "interrupted": "interrupted",
}


def is_episode(value: Any) -> bool:
    return isinstance(value, dict) and ("step_list" in value or "termination_reason" in value)


def detect(path: Path, folders: Folders) -> list[Path]:
    return named(path, folders, EPISODE) or shaped(
        path, folders, lambda value: is_episode(value) and not is_result(value)
    )


def read(path: Path, folders: Folders) -> ForeignRun:
    value = folders.read_json(path)
    check_shape(value, "episode", path)
    if not is_episode(value):
        raise InputError(f"{path}: has neither 'step_list' nor 'termination_reason'")
    reason, rows, task_id = value.get("termination_reason"), value.get("step_list"), value.get("task_id")
    statuses = (
        status for words, status in _STATUSES.items() if re.search(words, reason or "", re.IGNORECASE)
    )
    status = next(statuses, "finished" if reason else None)
    verdict = given(passed=value.get("success"), reward=value.get("reward"))
    videos = [name for name in folders.names(path.parent) if name.lower().endswith(".mp4")]
    return ForeignRun(
        "componentbench",
        path,
        task=given(id=path.absolute().parent.name if task_id is None else task_id, mode=value.get("mode")),
        status=status,
        error=reason if status == "error" else None,
        steps=None if rows is None else [_step(row) for row in rows],
        checks=given(componentbench=verdict),
        details=given(fields=other_fields(value, "task_id", "mode", "success", "reward", "step_list")),
        notes=["the video is not imported: its frames are not the screenshots"] if videos else [],
    )


def _step(row: Mapping[str, Any]) -> Step:
    action = free_text(as_text(row.get("action")) or "")
    return Step(action, None, as_text(row.get("error") or None), details=given(thought=row.get("thinking")))
