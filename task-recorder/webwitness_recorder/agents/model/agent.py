"""The agent that a model drives. It hands the loop one action at a time, and decides when to stop."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from webwitness.files.disk import json_sha256
from webwitness.models import BudgetSpent, ModelError, Models
from webwitness.observation.lines import Observation
from webwitness.runs.writing import Capture, RunWriter
from webwitness.tasks.task import Task
from webwitness_recorder.actions.table import Action, ActionError, translate
from webwitness_recorder.agents.model.completion import MAX_OBJECTIONS, objection
from webwitness_recorder.agents.model.crew import BAD_REPLIES, Crew, LimitReached
from webwitness_recorder.agents.model.feedback import feedback
from webwitness_recorder.agents.model.history import Entry, History, as_call
from webwitness_recorder.agents.model.journal import Journal
from webwitness_recorder.agents.model.modes import MODES, mode_name
from webwitness_recorder.agents.model.prompting import clip
from webwitness_recorder.agents.model.replies import Plan
from webwitness_recorder.agents.model.settings import DEFAULT_MAX_STEPS, AgentSettings
from webwitness_recorder.agents.model.trees import ADDRESSES
from webwitness_recorder.agents.model.turns import Turns
from webwitness_recorder.agents.protocol import Agent, Ending, Result, ending_of
from webwitness_recorder.capture.dialogs import Answer, Question, page_timeout
from webwitness_recorder.capture.errors import CaptureError, StaleWorldError
from webwitness_recorder.capture.observer import CAPTURE_LIMIT
from webwitness_recorder.policy.rules import Rules

_ID_FIELDS = {"target", "to", "element_id", "source_id", "target_id", "iframe_id", "bid", "from_bid", "index"}
_ERROR_WIDTH = 700


def settings_of(task: Task, settings: AgentSettings) -> dict[str, Any]:
    """All that shapes a model's run, as the run stores it."""
    mode, extra = mode_name(task, settings), settings.model_settings.extra
    return {
        "agent": settings.agent or "unified",
        "mode": mode,
        **settings.to_json(),
        "max_steps": int(settings.max_steps or task.settings.max_steps or DEFAULT_MAX_STEPS),
        "counts_replies": MODES[mode].chat and settings.max_steps is None,
        "max_output_tokens": settings.model_settings.max_output_tokens,
        # A hash, since a gateway's key may be among them.
        "model_options": json_sha256(dict(extra)) if extra else None,
    }


class ModelAgent(Agent):
    is_model = True

    def __init__(self, name: str, task: Task, settings: AgentSettings, models: Models) -> None:
        self.name = name
        self._task = task
        self._settings = settings
        self._models = models
        self._mode = MODES[mode_name(task, settings)]
        self._about = settings_of(task, settings)
        self._max_steps: int = self._about["max_steps"]
        self._used = {"max_steps": 0, "stuck_limit": 0}
        """Of each limit, so that resuming can tell whether a lower one would have stopped the run."""
        self._answered: list[str] = []
        self._failure: ModelError | None = None
        self._history = History(settings.history)
        self._plan = Plan(())
        self._queue: deque[Action] = deque()
        self._seen: list[str] = []
        self._objections: list[str] = []
        self._page: Observation | None = None
        self._document: object = None
        """The document that the model last saw, and that its ids belong to."""
        self._acted_in: object = None
        self._focus: str | None = None

    def start(self, writer: RunWriter, rules: Rules) -> None:
        writer.details |= {"agent": self._about, "used": self._used}
        self._journal = Journal(writer, self._about)
        self._crew = Crew(self._models, self._settings, self._journal, writer.folder.name)
        self._turns = Turns(
            self._task, self._settings, self._crew, self._history, self._journal, writer, rules
        )
        self._journal.say(f"task: {rules.for_model(self._task.instruction)}")
        self._journal.say(f"agent: {self.name}")
        self._journal.save()

    async def choose(self, state: Capture, error: str | None) -> Action | Ending:
        if self._page is None:
            self._journal.count("start", seconds=self._journal.seconds)
            self._see(state, None)
            self._history.saw(_fingerprint(state, None))
        try:
            while (choice := await self._next(state)) is None:
                pass
        except LimitReached as limit:
            return Ending("max_steps", note=str(limit), reason=limit.reason)
        except ModelError as failure:
            if failure.kind in BAD_REPLIES:
                return Ending("blocked", note=str(failure), reason="bad_replies")
            reason = "budget" if isinstance(failure, BudgetSpent) else "model_error"
            return Ending("error", error=str(failure), reason=reason)
        return choice

    async def vet(self, action: Action) -> None:
        self._acted_in = await self._document_now()
        # Ids start again in each document, so an old one may now name something else.
        if action.keys() & _ID_FIELDS and self._acted_in != self._document:
            raise ActionError("a new page has loaded since you saw these ids, so they are stale", "missing")

    async def answer(self, question: Question, during: Action | None) -> Answer:
        if during and self.scene.tabs.observer.events.echoes_secret(f"{question.message} {question.default}"):
            question = Question(question.kind, "(left out: it repeats a part of the secret being typed)", "")
        answer = Answer(False)
        try:
            answer = await self._turns.answer(question, as_call(during) if during else None)
        except LimitReached:
            pass  # The next turn meets the same limit.
        except ModelError as failure:
            self._failure = failure
        told = f"you {'accepted' if answer.accept else 'dismissed'} a {question.kind} dialog"
        self._answered.append(f"{told}: {self._line(question.message, _ERROR_WIDTH)}")
        return answer

    def seconds_left(self) -> float | None:
        return self._crew.seconds_left()

    async def hear(self, result: Result) -> Mapping[str, Any]:
        journal, error, before = self._journal, result.error, self._page
        journal.count("tool", name=result.action["type"], seconds=result.acting, error=error and error.kind)
        journal.count("snapshot", seconds=result.capturing)
        lines = [f"failed: {self._line(str(error), _ERROR_WIDTH)}"] if error else []
        lines += [f"result: {self._turns.safe(result.text)}"] if result.text else []
        lines, self._answered = [*lines, *self._answered], []
        if result.state:
            after = self._see(result.state, result.text)
            lines += await self._feedback(before, after) if before and self._mode.feedback else ()
        if error and self._queue:
            lines.append(f"not done, for that reason: {clip(', '.join(map(as_call, self._queue)), 200)}")
            self._queue.clear()
        thought, self._plan = self._plan.thought, replace(self._plan, thought="")
        entry = Entry(as_call(result.action), lines, error is not None, thought)
        # That a scroll moved nothing is no news of the page.
        read = None if translate(result.action)["type"] == "scroll" else result.text
        self._history.add(entry, result.state and _fingerprint(result.state, read))
        self._log(replace(entry, call=as_call(result.stored)))
        journal.save()
        return {"thought": thought} if thought else {}

    def end(self, ending: Ending) -> None:
        self._journal.count("end", status=ending.status, stop_reason=ending.reason)
        told = (ending.error, ending.note, ending.answer and f"answer: {ending.answer}")
        self._journal.say("; ".join(filter(None, (f"{ending.status} ({ending.reason})", *told))))
        self._journal.say(str(self._journal.usage))
        self._journal.save(ending.status, ending.reason)

    async def _next(self, state: Capture) -> Action | Ending | None:
        """None when the model must be asked again."""
        if self._failure:
            raise self._failure
        history, stuck_limit = self._history, self._settings.stuck_limit
        used = (
            self._turns.count - bool(self._queue) if self._about["counts_replies"] else len(history.entries)
        )
        left = self._max_steps - used
        if not (self._queue and self._queue[0]["type"] == "finish"):
            # A limit must be above what was used, for the run to go on.
            self._used["max_steps"] = used + 1
            if not self._queue:
                self._used["stuck_limit"] = max(self._used["stuck_limit"], history.idle + 1)
            if left <= 0:
                raise LimitReached("max_steps", f"reached the limit of {self._max_steps} steps")
            if stuck_limit and history.idle >= stuck_limit and not self._queue:
                return Ending("blocked", note=f"stuck: {history.idle} steps led nowhere new", reason="stuck")
        self._journal.step = len(history.entries) + 1
        if not self._queue:
            await self._ask(state, left)
            return None
        action = self._queue.popleft()
        if action["type"] == "finish":
            return await self._claim(action, state, left)
        self._crew.check_limits()
        return action

    async def _ask(self, state: Capture, steps_left: int) -> None:
        await self._turns.look(state, self.scene.actor)
        self._document = await self._document_now()
        try:
            self._plan = await self._turns.plan(steps_left)
        except ActionError as error:
            self._journal.count("refused", error=error.kind)
            self._note(Entry("(your reply)", [f"failed: {self._line(str(error), _ERROR_WIDTH)}"], True))
            return
        if self._plan.notes is not None:
            self._history.remember(self._plan.notes)
        self._queue.extend(self._plan.actions)
        if not self._queue:
            self._note(Entry("remember(…)", ["noted"], thought=self._plan.thought))

    async def _claim(self, action: Action, state: Capture, steps_left: int) -> Ending | None:
        self._queue.clear()
        ending = ending_of(action)
        doubt = await self._doubt(ending.answer or "", state) if ending.status == "finished" else None
        # A model that insists, or that has no step left to do better, keeps its answer.
        refused = doubt is not None and steps_left > 1 and doubt[0] not in self._objections
        self._journal.count("claim", error=doubt[0] if doubt and refused else None)
        if doubt is None:
            return ending
        if not refused:
            return replace(ending, note=f"it finished in spite of a doubt: {doubt[1]}")
        self._objections.append(doubt[0])
        told = f"not accepted: {doubt[1]}. Check the page, then go on or call finish again."
        self._note(Entry(as_call(action), [told], thought=self._plan.thought))
        return None

    async def _doubt(self, answer: str, state: Capture) -> tuple[str, str] | None:
        if len(self._objections) >= MAX_OBJECTIONS:
            return None
        unseen = self._plan.actions[0]["type"] != "finish"
        steps = [entry for entry in self._history.entries if not entry.call.startswith("finish(")]
        doubt = objection(answer, self._plan.evidence, steps, self._seen, unseen_results=unseen)
        if doubt and self._mode.native:
            return doubt
        if "oracle" not in self._settings.roles():
            return None
        if unseen:
            await self._turns.look(state, self.scene.actor)
        try:
            reason = await self._turns.review(answer)
        except (LimitReached, BudgetSpent):
            return None  # The answer is paid for, and should not be lost.
        return None if reason is None else (f"oracle{len(self._objections) + 1}", reason)

    async def _feedback(self, before: Observation, after: Observation) -> list[str]:
        new_page = await self._document_now() != self._acted_in
        focus, self._focus = self._focus, await self.scene.actor.focus()
        moved = self._turns.safe(self._focus) if self._focus and self._focus != focus else None
        lines = feedback(before, after, moved, new_page=new_page, ids=self._mode.native)
        return [
            line for line in lines if self._turns.tools.name != "mobile" or not line.startswith(ADDRESSES)
        ]

    async def _document_now(self) -> object:
        observer = self.scene.tabs.observer
        try:
            async with page_timeout(observer.page, CAPTURE_LIMIT):
                return observer.page, await observer.frames[0].call("() => performance.timeOrigin")
        except StaleWorldError:
            return object()
        except TimeoutError:
            raise CaptureError(f"the page did not answer within {CAPTURE_LIMIT:g} s") from None

    def _see(self, state: Capture, read: str | None) -> Observation:
        text = self._turns.safe(state.observation.text)
        self._seen.append(f"{text}\n{read}" if read else text)
        # The same object keeps its parsed lines.
        self._page = state.observation if text == state.observation.text else Observation(text)
        return self._page

    def _line(self, text: str, width: int) -> str:
        return clip(self._turns.safe(text), width)

    def _note(self, entry: Entry) -> None:
        """A step that did not touch the page."""
        self._history.add(entry)
        self._log(entry)

    def _log(self, entry: Entry) -> None:
        if entry.thought:
            self._journal.say(f"thought: {entry.thought}")
        self._journal.say(f"step {len(self._history.entries)}: {entry.call}")
        for line in entry.results:
            self._journal.say(f"    {line}")


def _fingerprint(state: Capture, read: str | None) -> int:
    """The picture counts, since drawing on a canvas changes no text."""
    return hash((state.observation.text, state.screenshot, read))
