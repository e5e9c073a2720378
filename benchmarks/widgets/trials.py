"""One widget: set by a script in the recorder's own loop, then read."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.widgets.reading import from_observation, from_snapshot
from webwitness import Observation, Task
from webwitness.tasks.task import DEFAULT_VIEWPORT
from webwitness_recorder.actions.table import read_action
from webwitness_recorder.agents.protocol import Ending, ScriptAgent
from webwitness_recorder.browser.tabs import open_tabs
from webwitness_recorder.loop import Attempt


@dataclass(frozen=True)
class Sight:
    state: object
    observation: Observation
    snapshot: str


@dataclass(frozen=True)
class Trial:
    errors: list[str]
    """One for each script that failed."""
    quiet: bool
    """Every step passed, and the page's state is wrong."""
    set: bool
    read: bool
    in_snapshot: bool
    after_script: Sight
    when_right: Sight


async def look(page, observation):
    state = await page.evaluate("widget.value")
    return Sight(state, observation, await page.aria_snapshot(mode="ai"))


class Script(ScriptAgent):
    """Notes what there is to see before its first action and after its last."""

    first = last = None

    async def choose(self, state, error):
        choice, tabs = await super().choose(state, error), self.scene.tabs
        if self.first is None:
            self.first = await look(tabs.page, state.observation)
        if isinstance(choice, Ending):
            # A script's failed action makes no state.
            self.last = await look(tabs.page, (await tabs.capture() if error else state).observation)
        return choice


async def try_widget(browser, url, case):
    errors = []
    for actions in filter(None, (case.script, case.otherwise)):
        script = Script([read_action(action, url) for action in actions])
        with TemporaryDirectory() as folder:
            attempt = Attempt(Task("widget", "Set the widget.", url), script, Path(folder) / "run", {})
            error = (await attempt.run(browser, canvas_text=True)).error
        if not error:
            break
        errors.append(error)
    if script.first is None or script.first.state == case.state:
        raise SystemExit(f"{url} does not start as it should: {error or 'it is set already'}")
    before, after = script.first, script.last or script.first
    done = not error and after.state == case.state
    right = after if done else await set_by_the_page(browser, url, case.state)

    def tells(read):
        """A text that gave the value before it was set does not tell it."""
        return case.rule(read(right)) and not case.rule(read(before))

    ours = tells(lambda sight: from_observation(sight.observation))
    theirs = tells(lambda sight: from_snapshot(sight.snapshot))
    return Trial(errors, not error and not done, done, ours, theirs, after, right)


async def set_by_the_page(browser, url, state):
    async with open_tabs(browser, url, DEFAULT_VIEWPORT, True) as tabs:
        await tabs.capture()
        await tabs.page.evaluate("state => widget.set(state)", state)
        sight = await look(tabs.page, (await tabs.capture()).observation)
    if sight.state != state:
        raise SystemExit(f"{url} was given {state!r}, and holds {sight.state!r}")
    return sight
