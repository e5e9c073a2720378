"""Which of a task's texts are secret, and the copy of the task that may be stored."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from webwitness.runs.writing import RunWriter
from webwitness.secrets.masks import MASK, Secrets
from webwitness.secrets.names import address_secrets, names_secret
from webwitness.tasks.secrets import task_secrets
from webwitness.tasks.task import Task
from webwitness_recorder.actions.keys import is_shortcut
from webwitness_recorder.actions.table import DEFINITIONS, Action, definition_of, translate
from webwitness_recorder.policy.rules import has_placeholder
from webwitness_recorder.policy.task_changes import seal_of


class Masking:
    """A script's text counts as secret until it has gone into a field that is known not to be."""

    def __init__(self, task: Task) -> None:
        self._task = task
        # A placeholder is what keeps a secret out of the script, so it is stored as written.
        script = [action for action in task.script or () if not has_placeholder(typed_text(action), task)]
        replies = {text for text in map(_dialog_text, task.script or ()) if not has_placeholder(text, task)}
        self.secrets = {typed_text(action) for action in script if names_a_secret(action)}
        """Known to be secret."""
        self.secrets |= task_secrets(task) | address_secrets(
            " ".join(action.get("url", "") for action in script)
        )
        self._unproven = {typed_text(action) for action in script} | replies

    def writer(self, folder: Path, agent: str, versions: Mapping[str, str], repeat: int) -> RunWriter:
        writer = RunWriter(folder, self.task(), agent, versions, repeat)
        writer.add_secrets(self.secrets)
        if seal := seal_of(self._task):
            writer.details["task_seal"] = seal
        return writer

    def learn(self, text: str, *, secret: bool) -> None:
        self._unproven.discard(text)
        if secret:
            self.secrets.add(text)

    def trust_the_rest(self) -> None:
        self._unproven.clear()

    def task(self) -> Task:
        value = self._task.to_json()
        if self._task.script is not None:
            value["script"] = [self.action(action) for action in self._task.script]
        stored = {**Secrets(self.secrets | self._unproven).redact_json(value), "id": self._task.id}
        if secrets := self._task.settings.secrets:
            stored["secrets"] = {
                name: how if isinstance(how, dict) else MASK for name, how in secrets.items()
            }
        return replace(Task.from_json(stored), folder=self._task.folder)

    def action(self, action: Action) -> Action:
        """Mask what the action types, however short it is."""
        hidden, text = (self.secrets | self._unproven) - {""}, typed_text(action)
        if _dialog_text(action) in hidden:
            action = {**action, "dialog": {**action["dialog"], "text": MASK}}
        if text not in hidden:
            return action
        definition, keys = definition_of(action), translate(action).get("key")
        # It may also stand in the target's name, or in a comment.
        action = Secrets([text]).redact_json(dict(action))
        if keys is None:
            return {**action, definition.source_of("text"): MASK}
        if isinstance(keys, str):
            return {**action, definition.source_of("key"): MASK}
        runs = groupby(keys, lambda key: len(key) == 1)
        return {
            **action,
            definition.source_of("key"): [key for typed, run in runs for key in ([MASK] if typed else run)],
        }

    def text(self, text: str) -> str:
        return Secrets(self.secrets | self._unproven).redact(text)


def typed_text(action: Action) -> str:
    """The characters that an action types. A password can also be pressed key by key."""
    meaning = _meaning(action)
    if meaning.get("type") == "press":
        keys = meaning.get("key", ())
        keys = [keys] if isinstance(keys, str) else keys
        # The letter of a shortcut is no text.
        return "" if is_shortcut(keys) else "".join(key for key in keys if len(key) == 1)
    return str(meaning.get("text", "")) if meaning.get("type") in ("type", "write") else ""


def _dialog_text(action: Action) -> str:
    dialog = action.get("dialog")
    return str(dialog.get("text", "")) if isinstance(dialog, Mapping) else ""


def _meaning(action: Action) -> Action:
    """Another agent's actions may be none of ours."""
    return translate(action) if any(each.name == action.get("type") for each in DEFINITIONS) else {}


def names_a_secret(action: Action) -> bool:
    target = action.get("target")
    names = [target.get("role"), target.get("name")] if isinstance(target, Mapping) else [target]
    return any(isinstance(name, str) and names_secret(name) for name in names)
