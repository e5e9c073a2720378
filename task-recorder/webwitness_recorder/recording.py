"""Recording a task list in a browser."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from playwright.async_api import Browser

from webwitness.batches.jobs import Job, Outcome
from webwitness.batches.settings import Batch
from webwitness.batches.threads import run_blocking
from webwitness.errors import InputError
from webwitness.models import Models
from webwitness.runs.reading import Run, open_run
from webwitness.runs.writing import RunWriter
from webwitness.tasks.task import Task, read_tasks
from webwitness_recorder.agents.model.factory import agent_name, check_agents, make_agent, open_models
from webwitness_recorder.agents.model.resuming import changed_setting
from webwitness_recorder.agents.model.settings import AgentSettings
from webwitness_recorder.agents.protocol import Ending
from webwitness_recorder.browser.launch import attach_browser, open_browser, versions_of
from webwitness_recorder.browser.logins import SavedLogin
from webwitness_recorder.browser.shared import SharedBrowser
from webwitness_recorder.hooks import HookError, Hooks, open_hooks
from webwitness_recorder.loop import Attempt, browser_settings
from webwitness_recorder.mock_web.web import MockWeb
from webwitness_recorder.policy.masking import Masking
from webwitness_recorder.policy.task_checks import checked
from webwitness_recorder.resuming import Due, Recording, RunWorker, make_runs, outcome_of

TEARDOWN_LIMIT = 30.0
"""Seconds that `teardown` still gets after a time limit or Ctrl-C."""

_IN_TURN = (
    "Tasks run one at a time, so that one task's hooks cannot disturb another. "
    "If they cannot anyway, put CONCURRENT = True beside the hooks."
)
_Given = ParamSpec("_Given")
_Result = TypeVar("_Result")


def preview_tasks(
    tasks: str | Path, *, batch: Batch | None = None, url: str | None = None, split: str | None = None
) -> list[Task]:
    """Read and check a task list as `record` does, with no browser. Known secrets come back masked."""
    maskings = [Masking(task) for task in _checked_tasks(tasks, batch or Batch(), url, split)]
    for masking in maskings:
        masking.trust_the_rest()
    return [masking.task() for masking in maskings]


async def record_async(
    tasks: str | Path,
    out: str | Path,
    *,
    agent: AgentSettings | None = None,
    batch: Batch | None = None,
    url: str | None = None,
    split: str | None = None,
    again: bool = False,
    label: str | None = None,
    hooks: str | Path | object | None = None,
    browser: str | None = None,
    cdp_url: str | None = None,
    storage_state: str | Path | None = None,
    headed: bool = False,
    canvas_text: bool = True,
    progress: Callable[[str], object] | None = None,
) -> list[Recording]:
    """Record each task of a task list into `out/<task id>`. A task's failure is in its run, not raised."""
    settings, batch = agent or AgentSettings(), batch or Batch()
    if cdp_url and (browser or headed):
        raise InputError("--cdp-url uses a browser that runs already, so --browser and --headed cannot apply")
    if label is not None and not (label.strip() and label.isprintable()):
        raise InputError(f"--label must be a name on one line, not {label!r}")
    listed = _checked_tasks(tasks, batch, url, split)
    specs = check_agents(listed, settings)
    if batch.ray_address:
        settings.model_settings.check_for_cluster(specs)
    login = SavedLogin.read(Path(storage_state)) if storage_state else None
    async with open_hooks(hooks) as own:
        if own and (batch.concurrency or 1) > 1 and not own.concurrent:
            batch = replace(batch, concurrency=1)
            if progress:
                progress(_IN_TURN)
        return await make_runs(
            listed,
            Path(out),
            _BrowserWorker(settings, specs, browser, cdp_url, headed, login, canvas_text, label, own),
            batch,
            agent_of=lambda task: agent_name(task, settings),
            again=again,
            progress=progress,
        )


def _blocking(work: Callable[_Given, Coroutine[Any, Any, _Result]]) -> Callable[_Given, _Result]:
    @functools.wraps(work)
    def wait(*args: _Given.args, **options: _Given.kwargs) -> _Result:
        return run_blocking(work(*args, **options))

    wait.__name__ = wait.__qualname__ = work.__name__.removesuffix("_async")
    return wait


record = _blocking(record_async)


@dataclass
class _BrowserWorker(RunWorker):
    agent: AgentSettings
    specs: list[str]
    executable: str | None
    cdp_url: str | None
    headed: bool
    login: SavedLogin | None
    canvas_text: bool
    label: str | None = None
    hooks: Hooks | None = None
    _browser: SharedBrowser = field(init=False)
    _models: Models = field(init=False)

    def inputs(self, task: Task) -> dict[str, Path]:
        return mock.sources() if (mock := MockWeb.of(task)) else {}

    def changed(self, run: Run, task: Task) -> str | None:
        if self.label not in (None, run.label):
            return "the label has changed"
        if self.hooks and run.details.get("hooks") != self.hooks.identity:
            return "the hooks have changed" if "hooks" in run.details else "the earlier run had no hooks"
        for name, value in browser_settings(self.canvas_text, self.login).items():
            if run.details.get("browser", {}).get(name, value) != value:
                return f"the setting {name} has changed"
        return changed_setting(run, task, self.agent)

    async def open(self) -> None:
        url = self.cdp_url
        self._browser = SharedBrowser(
            lambda: attach_browser(url) if url else open_browser(self.executable, headed=self.headed)
        )
        self._models = Models(self.agent.model_settings, wait=True)
        await open_models(self._models, self.specs)
        if self.hooks:
            await self.hooks.open()
        await self._browser.start()

    async def close(self) -> None:
        await self._browser.close()
        await self._models.__aexit__()

    async def run(self, job: Job) -> Outcome:
        due: Due = job.data
        task = replace(due.task, folder=job.inputs["mock_web"].parent) if job.inputs else due.task

        writers: list[RunWriter] = []

        async def attempt(browser: Browser) -> Ending:
            agent = make_agent(task, self.agent, self._models)
            attempt = Attempt(task, agent, job.folder, versions_of(browser), due.repeat)
            attempt.writer.label = self.label
            writers.append(attempt.writer)
            return await attempt.run(browser, canvas_text=self.canvas_text, login=self.login)

        if self.hooks is None:
            ending = await self._browser.use(attempt)
            return outcome_of(open_run(job.folder), ending.note)
        faults: list[str] = []
        try:
            await self.hooks.setup(task)
            ending = await self._browser.use(attempt)
            if ending.status != "error":
                # Until the hooks are through, a kill must not leave a run that looks whole.
                writers[0].finish("interrupted", ending.answer)
                _add_results(writers[0], await self.hooks.check(task))
        except HookError as error:
            faults.append(str(error))
        finally:
            faults += await _tear_down(self.hooks, task)
        if not writers:
            raise HookError("; ".join(faults))
        status = "error" if faults else ending.status
        writers[0].details["hooks"] = self.hooks.identity
        writers[0].finish(status, ending.answer, "; ".join(filter(None, (ending.error, *faults))) or None)
        return outcome_of(open_run(job.folder), ending.note)


def _add_results(writer: RunWriter, results: dict[str, bool]) -> None:
    if taken := sorted(results.keys() & writer.checks.keys()):
        raise HookError(f"the hook check returned {taken[0]!r}, which is the name of the task's own check")
    for name, passed in results.items():
        writer.checks[writer.secrets.redact(name)] = {"passed": passed, "hook": "check"}


async def _tear_down(hooks: Hooks, task: Task) -> list[str]:
    """Its failure, if any. A time limit or Ctrl-C gives it a while to end, whenever that comes."""
    work = asyncio.ensure_future(hooks.teardown(task))
    current = asyncio.current_task()
    try:
        if not (current and current.cancelling()):
            await asyncio.shield(work)
    except HookError as error:
        return [str(error)]
    finally:
        with suppress(HookError, TimeoutError):
            await asyncio.wait_for(work, TEARDOWN_LIMIT)
    return []


def _checked_tasks(
    path: str | Path, batch: Batch, url: str | None = None, split: str | None = None
) -> list[Task]:
    """The batch's tasks, with their addresses completed and their scripts checked."""
    chosen = batch.select(read_tasks(path, url=url, split=split), lambda task: task.id, path)
    return [checked(task, f"{path}: task {task.id!r}") for task in chosen]
