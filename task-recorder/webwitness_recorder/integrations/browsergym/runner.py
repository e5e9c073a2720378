"""Running a BrowserGym benchmark."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from webwitness.batches.jobs import Job
from webwitness.batches.runner import run_batch
from webwitness.batches.settings import Batch
from webwitness.batches.threads import run_blocking
from webwitness.errors import InputError
from webwitness.files.locks import lock_folder
from webwitness.runs.folders import check_runs_folder, is_free, make_room
from webwitness.runs.reading import Run, open_run, run_name
from webwitness.tasks.task import Task
from webwitness_recorder.agents.model.factory import agent_name, check_agents
from webwitness_recorder.agents.model.settings import AgentSettings
from webwitness_recorder.batch import Due, RunWorker, finished_run
from webwitness_recorder.integrations.browsergym.catalog import (
    choose_tasks,
    episode_id,
    task_arguments,
    task_fields,
)
from webwitness_recorder.integrations.browsergym.reports import check_reports, write_reports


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
    check_runs_folder(out)
    check_reports(out)

    def prepare(job: Job) -> None:
        if earlier := make_room(job.folder):
            say(f"{job.name}: the earlier run is now in {earlier}")

    from webwitness_recorder.integrations.browsergym.worker import GymWorker

    with lock_folder(out), task_arguments(benchmark, page_seconds) as arguments:
        everything = [
            Job(run_name(task.id), out / run_name(task.id), data=Due(task, 1, name, None))
            for task in episodes
        ]
        worker = GymWorker(agent, specs, arguments, browser, headed)
        jobs = [
            job
            for job in everything
            if is_free(job.folder) or again or not _is_done(job.folder, name, worker)
        ]
        if skipped := len(everything) - len(jobs):
            say(f"{skipped} of {len(everything)} episodes are already recorded")
        run_blocking(run_batch(jobs, worker, batch, say, skipped=skipped, prepare=prepare))
        about = {
            "benchmark": benchmark,
            "agent": name,
            "settings": {**agent.to_json(), "max_steps": agent.max_steps},
        }
        earlier = _stored(out, choose_tasks(benchmark, None), name, worker)
        return write_reports(
            out, list({task.id: task for task in (*earlier, *episodes)}.values()), about, say
        )


def _is_done(folder: Path, agent: str, worker: RunWorker) -> bool:
    with suppress(InputError):
        run = open_run(folder)
        whole = "browsergym" in run.checks and isinstance(finished_run(folder, run.task, agent), Run)
        return whole and not worker.changed(run, run.task)
    return False


def _stored(out: Path, names: Sequence[str], agent: str, worker: RunWorker) -> list[Task]:
    """This agent's episodes of the benchmark, whichever command made them, if the settings still fit."""
    episodes = []
    for path in out.glob("*.seed*/run.json"):
        with suppress(InputError):
            run = open_run(path.parent)
            ours = run.agent == agent and run.task.extra.get("benchmark_task") in names
            if ours and (run.status in ("error", "interrupted") or _is_done(path.parent, agent, worker)):
                episodes.append(run.task)
    return sorted(episodes, key=lambda task: (task.extra["seed"], names.index(task.extra["benchmark_task"])))
