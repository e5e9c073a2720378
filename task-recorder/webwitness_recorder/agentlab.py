"""The model agent, for AgentLab's studies. docs/browsergym.md has an example."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar

import bgym
from agentlab.agents import agent_args
from agentlab.experiments import loop

from webwitness.errors import InputError
from webwitness.tasks.task import Task
from webwitness_recorder.agents.model.factory import check_agents
from webwitness_recorder.agents.model.settings import AgentSettings
from webwitness_recorder.integrations.browsergym.browsers import share_browser
from webwitness_recorder.integrations.browsergym.episodes import Episode, WithRewards

__all__ = ["AgentArgs", "EnvArgs"]

_STATS = ("calls", "input_tokens", "output_tokens", "cost_usd")


@dataclass
class EnvArgs(loop.EnvArgs):  # type: ignore[misc]
    """AgentLab's own, and the agent hears its rewards. A study gets it through `AgentArgs.set_benchmark`."""

    def make_env(self, *args: Any, **kwargs: Any) -> WithRewards:
        return WithRewards(super().make_env(*args, **kwargs))


@dataclass(kw_only=True)
class AgentArgs(agent_args.AgentArgs):  # type: ignore[misc]
    """Each episode is also stored as a run in `out`."""

    agent_name: str = "webwitness"
    settings: AgentSettings = field(default_factory=AgentSettings)
    out: str = "runs"
    use_raw_page_output: ClassVar[bool] = True
    """Has AgentLab hand over the page itself."""

    def __post_init__(self) -> None:
        # A study's workers may start elsewhere.
        self.out = str(Path(self.out).resolve())
        if self.settings.agent == "script" or not self.settings.model_of("worker"):
            raise InputError('the agent needs a model: give settings=AgentSettings(model="openai:MODEL")')
        check_agents([Task(self.agent_name, "", "")], self.settings)

    def set_benchmark(self, benchmark: Any, demo_mode: bool) -> None:
        names = [each.name for each in fields(EnvArgs)]
        benchmark.env_args_list[:] = [
            EnvArgs(**{name: getattr(given, name) for name in names if hasattr(given, name)})
            for given in benchmark.env_args_list
        ]

    def make_agent(self) -> "_Agent":
        share_browser()
        return _Agent(Episode(Path(self.out), self.settings))


class _Agent(bgym.Agent):  # type: ignore[misc]
    def __init__(self, episode: Episode) -> None:
        self.action_set = bgym.HighLevelActionSet(subsets=["chat", "infeas"], multiaction=False, strict=True)
        self._episode = episode
        self._counted = dict.fromkeys(_STATS, 0)

    def obs_preprocessor(self, obs: dict[str, Any]) -> dict[str, Any]:
        self._episode.observe(obs)
        # AgentLab pickles what is returned, and a live page cannot be.
        return {key: value for key, value in obs.items() if key != "page"}

    def get_action(self, obs: dict[str, Any]) -> tuple[str | None, Any]:
        action = self._episode.act()
        runtime = self._episode.runtime
        assert runtime is not None
        if runtime.ending and runtime.ending.status == "error":
            raise RuntimeError(runtime.ending.error)  # So that AgentLab counts it, and can retry it.
        totals = {key: runtime.usage.get(key) or 0 for key in _STATS}
        stats = {key.removesuffix("_usd"): totals[key] - self._counted[key] for key in _STATS}
        self._counted = totals
        extra = {"run": str(runtime.folder), "cumulative_usage": totals}
        return action, bgym.AgentInfo(stats=stats, extra_info=extra)
