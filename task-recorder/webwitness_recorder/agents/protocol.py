"""The seam between the loop and whatever chooses the actions, and the agent that follows a script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from webwitness.runs.reading import Status
from webwitness.runs.writing import Capture, RunWriter
from webwitness_recorder.acting.actor import Actor
from webwitness_recorder.actions.table import Action, ActionError, describe
from webwitness_recorder.browser.tabs import Tabs
from webwitness_recorder.capture.dialogs import Answer, Question
from webwitness_recorder.policy.rules import Rules


@dataclass(frozen=True)
class Ending:
    status: Status
    answer: str | None = None
    error: str | None = None
    note: str | None = None
    """Something to tell the user that is not an error."""
    reason: str = "error"
    """The cause, more finely than the status. docs/agents.md lists the words."""


@dataclass(frozen=True)
class Scene:
    tabs: Tabs
    actor: Actor


@dataclass(frozen=True)
class Result:
    """What became of one action."""

    action: Action
    stored: Action
    """The same, with secrets masked."""
    state: Capture | None
    error: ActionError | None
    text: str | None
    """What the action has to tell, such as the text that it read."""
    acting: float
    capturing: float


class Agent:
    """Only `choose` must be written."""

    name = "agent"
    is_model = False
    """A model is held to the task's rules, and goes on after an action fails."""
    success_selector: str | None = None
    scene: Scene
    """Set before the first `choose`."""

    def start(self, writer: RunWriter, rules: Rules) -> None:
        """Called before the first page opens."""

    async def choose(self, state: Capture, error: str | None) -> Action | Ending:
        """The next action, as `read_action` returns it. `error` says why the last one failed, if it did."""
        raise NotImplementedError

    async def vet(self, action: Action) -> None:
        """Called just before the action. Raise ActionError to fail it."""

    async def answer(self, question: Question, during: Action | None) -> Answer:
        """Answer a dialog, which that action may have raised. By default, as the action says."""
        how = (during or {}).get("dialog", "accept")
        return Answer(how == "accept") if isinstance(how, str) else Answer(True, how["text"])

    def seconds_left(self) -> float | None:
        """After this long, an action is cut short."""
        return None

    async def hear(self, result: Result) -> Mapping[str, Any]:
        """Return what to store with the step."""
        return {}

    def end(self, ending: Ending) -> None:
        """Called last, however the run ends."""


class ScriptAgent(Agent):
    name = "script"

    def __init__(self, script: Sequence[Action]) -> None:
        self._script = script
        self._done = 0

    async def choose(self, state: Capture, error: str | None) -> Action | Ending:
        if error is not None:
            failed = describe(self._script[self._done - 1])
            return Ending("error", error=f"action {self._done} ({failed}): {error}")
        if self._done == len(self._script):
            note = "the script has no `finish`, so the run has no answer"
            return Ending("finished", note=note, reason="done")
        self._done += 1
        return self._script[self._done - 1]


def ending_of(finish: Action) -> Ending:
    answer = None if finish.get("answer") is None else str(finish["answer"])
    if finish.get("success") is False:
        return Ending("blocked", answer, note="the agent gave up", reason="gave_up")
    return Ending("finished", answer, reason="done")
