"""Running a BrowserGym benchmark."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from webwitness.batches.settings import Batch
from webwitness.batches.threads import run_blocking
from webwitness.errors import InputError
from webwitness.files.locks import lock_folder
from webwitness.runs.reading import Run, open_run
from webwitness.tasks.task import Task
from webwitness_recorder.agents.model.factory import agent_name, check_agents
from webwitness_recorder.agents.model.settings import AgentSettings
from webwitness_recorder.integrations.browsergym.catalog import (
    choose_tasks,
    episode_id,
    task_arguments,
    task_fields,
)
from webwitness_recorder.integrations.browsergym.reports import check_reports, write_reports
from webwitness_recorder.resuming import RunWorker, make_runs


def run_benchmark(
    benchmark: str,
    out: str | Path,
    *,
    agent: AgentSettings,
    tasks: Sequence[str] | None = None,
    seed: int = 0,
    batch: Batch | None = None,
    page_seconds: float | None = None,
    again: bool = False,
    browser: str | None = None,
    headed: bool = False,
    progress: Callable[[str], object] | None = None,
) -> dict[str, Any]:
    """Record each episode into `out`, write the reports there, and return the one in JSON.

    `tasks` are names or patterns such as `click-*`. Repeats take the seeds from `seed` on.
    """
    out, batch, say = Path(out), batch or Batch(), progress or (lambda line: None)
    if batch.ray_address:
        raise InputError("a benchmark runs on this machine; for Ray, use the AgentLab agent in a study")
    if agent.agent == "script" or not agent.model_of("worker"):
        raise InputError(
            "a benchmark needs a model: give --model anthropic:MODEL, openai:MODEL or handoff:DIR"
        )
    if seed < 0:
        raise InputError("the seed must be 0 or more")
    patterns = None if tasks is None and batch.task_ids is None else [*(tasks or ()), *(batch.task_ids or ())]
    names = choose_tasks(benchmark, patterns)[: batch.limit]
    # The goal and the address are known only once an episode has begun.
    episodes = [
        Task(episode_id(name, number), name, "about:blank", extra=task_fields(name, number))
        for number in range(seed, seed + (batch.repeats or 1))
        for name in names
    ]
    specs, name = check_agents(episodes[:1], agent), agent_name(episodes[0], agent)
    check_reports(out)
    from webwitness_recorder.integrations.browsergym.worker import GymWorker

    with task_arguments(benchmark, page_seconds) as arguments:
        worker = GymWorker(agent, specs, arguments, browser, headed)
        once = replace(batch, repeats=None)  # Each repeat is an episode of its own.
        run_blocking(
            make_runs(episodes, out, worker, once, agent_of=lambda task: name, again=again, progress=say)
        )
    about = {
        "benchmark": benchmark,
        "agent": name,
        "settings": {**agent.to_json(), "max_steps": agent.max_steps},
    }
    with lock_folder(out):
        earlier = _stored(out, choose_tasks(benchmark, None), name, worker)
        return write_reports(
            out, list({task.id: task for task in (*earlier, *episodes)}.values()), about, say
        )


def _stored(out: Path, names: Sequence[str], agent: str, worker: RunWorker) -> list[Task]:
    """This agent's episodes of the benchmark, whichever command made them, if the settings still fit."""
    episodes = []
    for path in out.glob("*.seed*/run.json"):
        with suppress(InputError):
            run = open_run(path.parent)
            ours = run.agent == agent and run.task.extra.get("benchmark_task") in names
            failed = run.status in ("error", "interrupted")
            if ours and (failed or isinstance(worker.kept(path.parent, run.task, agent), Run)):
                episodes.append(run.task)
    return sorted(episodes, key=lambda task: (task.extra["seed"], names.index(task.extra["benchmark_task"])))
