"""One episode in BrowserGym. We act on its page; it validates, and its reward is stored with the run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium

from webwitness.errors import InputError
from webwitness.models import Models
from webwitness.runs.reading import Status
from webwitness_recorder.agents.model.settings import AgentSettings
from webwitness_recorder.integrations.browsergym.catalog import episode_id, is_pass, task_fields
from webwitness_recorder.integrations.stepping import StepRuntime


class WithRewards(gymnasium.Wrapper[Any, Any, Any, Any]):  # type: ignore[misc]
    """Puts what BrowserGym tells only its caller into the observation, which is all that an agent gets."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        observation, info = self.env.reset(seed=seed, options=options)
        name = self.env.spec.id.removeprefix("browsergym/") if self.env.spec else "task"
        self._about: dict[str, Any] = {"task": name, "seed": seed or 0, "reward": 0.0}
        return {**observation, "episode": {**self._about, "terminated": False, "truncated": False}}, info

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._about["reward"] += float(reward)
        told = {
            key: value for key, value in info["task_info"].items() if isinstance(value, str | int | float)
        }
        ends = {"terminated": bool(terminated), "truncated": bool(truncated), "info": told}
        return {**observation, "episode": {**self._about, **ends}}, reward, terminated, truncated, info


class Episode:
    """Give it each observation of an environment that has `use_raw_page_output` and is `WithRewards`."""

    def __init__(
        self,
        out: Path,
        settings: AgentSettings,
        models: Models | None = None,
        page_seconds: float | None = None,
    ) -> None:
        self.runtime: StepRuntime | None = None
        self._out = out
        self._settings = settings
        self._models = models
        self._verdict: Mapping[str, Any] = {}
        self._limits = {} if page_seconds is None else {"page_seconds": page_seconds}
        self._over = False

    def observe(self, observation: Mapping[str, Any]) -> None:
        if not observation.keys() >= {"page", "episode"}:
            raise InputError("the environment gives no page or no rewards: use webwitness's EnvArgs")
        verdict = self._verdict = observation["episode"]
        if self.runtime is None:
            task = {
                "id": episode_id(verdict["task"], verdict["seed"]),
                "instruction": observation["goal"],
                **task_fields(verdict["task"], verdict["seed"]),
            }
            self.runtime = StepRuntime(
                observation["page"], self._out, task, self._settings, _models=self._models
            )
        if verdict["terminated"] or verdict["truncated"] or self.runtime.ending:
            self.close("finished" if verdict["terminated"] else "max_steps")

    def act(self) -> str | None:
        """Take a step, and return the action that has BrowserGym validate it. None ends the episode."""
        if self._over or self.runtime is None:
            return None
        if self.runtime.step():
            return "noop(0)"
        ending = self.runtime.ending
        assert ending is not None
        if ending.status == "finished":
            return f"send_msg_to_user({ending.answer or 'Done.'!r})"
        if ending.reason == "gave_up":
            return f"report_infeasible({ending.answer or 'N/A'!r})"
        self.close(ending.status)
        return None

    def close(self, status: Status = "interrupted") -> None:
        if self.runtime is not None and not self._over:
            self._over = True
            verdict = {"passed": is_pass(self._verdict), **self._verdict, **self._limits}
            self.runtime.close({"browsergym": verdict}, status=status)
