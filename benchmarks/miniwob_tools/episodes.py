"""One MiniWoB++ episode, played by a policy in the recorder's own loop."""

import re

from webwitness import Observation, Task
from webwitness.observation.views import viewport_view
from webwitness_recorder.actions.toolsets import Toolset
from webwitness_recorder.agents.protocol import Agent, Ending
from webwitness_recorder.loop import Attempt

MAX_STEPS = 40


class View:
    """All that a policy is given: the two texts that a model gets, parsed."""

    def show(self, view, hints):
        self.page, self.hints = Observation(view), Observation(f"\n\n{hints}")
        self.lines = [line.text for line in self.page.lines]
        self.marks = [
            mark for part in (self.page, self.hints) for line in part.lines for mark in line.marks()
        ]

    def ask(self, pattern):
        """The groups of the instruction, which the page shows."""
        groups = re.search(pattern, " ".join(self.lines)).groups()
        return groups[0] if len(groups) == 1 else groups

    def all(self, kind=None, label=None):
        found = [mark for mark in self.marks if mark.id and kind in (None, mark.kind)]
        return [mark for mark in found if label is None or label in mark.labels]

    def id(self, kind=None, label=None):
        return self.all(kind, label)[0].id


class PolicyAgent(Agent):
    """A policy is a generator that yields calls of Zip's tools, such as `("click_element", "7")`."""

    name = "policy"
    is_model = True

    def __init__(self, policy, task):
        self.tools_used = []
        self.reward = None
        self._view = View()
        self._calls = policy(self._view)
        self._tools = Toolset.of("zip", task)

    async def choose(self, state, error):
        self.reward = await self.scene.tabs.page.evaluate("WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null")
        if self.reward is not None:
            return Ending("finished")
        if error or len(self.tools_used) == MAX_STEPS:
            return Ending("error", error=error or "too many steps")
        self._view.show(viewport_view(state.observation).text, (await self.scene.actor.hints()).text)
        try:
            name, *arguments = next(self._calls)
        except (StopIteration, RuntimeError, LookupError, AttributeError, ValueError) as failure:
            return Ending("error", error=f"the policy has no next step: {failure!r}")
        self.tools_used.append(name)
        return self._tools.read_text(f"{name}({', '.join(map(repr, arguments))})")[0]


async def play(browser, pages, kind, policy, seed, folder):
    """The page's own reward (None if the episode did not end), the tools used, and the error if any."""
    task = Task(f"{kind}-{seed}", "Do what the page asks.", f"{pages}{kind}.html?{seed}", viewport=(500, 320))
    agent = PolicyAgent(policy, task)
    ending = await Attempt(task, agent, folder / task.id, {}).run(browser, canvas_text=True)
    return agent.reward, agent.tools_used, ending.error
