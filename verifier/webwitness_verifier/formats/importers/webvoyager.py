"""WebVoyager: `interact_messages.json`, and `screenshot<n>.png` for the model's nth turn."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.runs.foreign import ForeignRun
from webwitness.runs.foreign_folders import Folders
from webwitness.runs.reading import Step
from webwitness_verifier.formats.importers.main_files import (
    MESSAGES,
    named,
)
from webwitness_verifier.formats.importers.values import as_text, check_shape, finish_action, free_text, given

_TASK = re.compile(r"Now given a task:(.*?)Please interact with (\S+) and get the answer", re.DOTALL)
# At the start of a line if possible, since a thought may hold the word too.
_ACTION_MARKS = (re.compile(r"^[ *]*Action\**:\**", re.MULTILINE), re.compile(r"\bAction:"))
_ANSWER = re.compile(r"ANSWER\b[;:\s]*(.*)", re.DOTALL)
_FAILURES = ("The action you have chosen cannot be", "Format ERROR")


def detect(path: Path, folders: Folders) -> list[Path]:
    return named(path, folders, MESSAGES)


def read(path: Path, folders: Folders) -> ForeignRun:
    value = folders.read_json(path)
    check_shape(value, "messages", path)
    turns = [(row["role"], _text(row)) for row in value if row["role"] != "system"]
    if not turns:
        raise InputError(f"{path}: holds no messages")
    task = _TASK.search(turns[0][1])
    pictures = folders.numbered(path.parent, r"screenshot([0-9]{1,9})\.(?:png|jpe?g|webp)")
    indexes = {number: index for index, number in enumerate(pictures)}
    replies = [index for index, (role, _) in enumerate(turns) if role == "assistant"]
    numbered_by_turn = all(1 <= number <= len(replies) + 1 for number in pictures)
    steps = []
    for turn, index in enumerate(replies, 1):
        thought, text = _split(turns[index][1])
        feedback = turns[index + 1][1] if index + 1 < len(turns) else ""
        error = feedback if feedback.startswith(_FAILURES) else None
        if turn == len(replies) and (stated := _ANSWER.match(text)):
            action, state = finish_action(as_text(_unbracket(stated[1]))), None
        else:
            action, state = free_text(text), indexes.get(turn + 1) if numbered_by_turn else None
        steps.append(Step(action, state, error, details=given(thought=thought)))
    last = steps[-1].action if steps else {}
    return ForeignRun(
        "webvoyager",
        path,
        task=given(
            id=re.sub(r"^task(?=[^\W_])", "", path.absolute().parent.name),
            instruction=task and task[1].strip(),
            url=task and task[2],
        ),
        status="finished" if last.get("type") == "finish" else None,
        answer=last.get("answer"),
        states=[folders.pictured(picture) for picture in pictures.values()],
        steps=steps,
    )


def _text(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _split(reply: str) -> tuple[str, str]:
    """The thought and the action. A reply that breaks the format has no action."""
    mark = next(filter(None, (pattern.search(reply) for pattern in _ACTION_MARKS)), None)
    thought, action = (reply[: mark.start()], reply[mark.end() :]) if mark else (reply, "")
    return thought.strip().removeprefix("Thought:").strip(), action.strip()


def _unbracket(answer: str) -> str:
    """The prompt asks for `ANSWER; [content]`, and some models keep the brackets."""
    whole = re.fullmatch(r"\[([^\[\]]*)\]", answer.strip())
    return whole[1] if whole else answer.strip()
