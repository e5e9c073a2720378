"""A folder of runs as a batch, and the model that its jobs share. Both kinds of judging use it."""

import uuid
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import unquote

from webwitness.batches.jobs import Job, Outcome, Worker
from webwitness.batches.runner import run_batch
from webwitness.batches.settings import Batch
from webwitness.batches.threads import in_thread, run_blocking
from webwitness.errors import InputError
from webwitness.files.disk import json_sha256
from webwitness.models import Model, Models, ModelSettings, Spec, Usage
from webwitness.runs.reading import run_folders, run_identity, run_name
from webwitness_verifier.checks.verdicts import Judgement
from webwitness_verifier.judges.model.inquiry import together
from webwitness_verifier.judges.model.sharing import SharingModel
from webwitness_verifier.results.outcomes import UNFINISHED
from webwitness_verifier.results.ownership import refuse_among_runs, refuse_foreign_tasks
from webwitness_verifier.rubrics.reading import read_rubric, rubric_path
from webwitness_verifier.verify.reuse import RunFiles

_Files = TypeVar("_Files", bound=RunFiles[Any, Any])


@dataclass(frozen=True)
class _JobReport:
    """What became of one job."""

    work: Mapping[str, str] | None = None
    problem: str | None = None
    """The bad input for which it was refused."""
    spent: tuple[str, Usage] = ("", Usage())
    """Who did the job, and all that they had spent by its end."""


@dataclass(frozen=True)
class Spending:
    usage: Usage = field(default_factory=Usage)
    """Of this call alone: a reply from the cache costs nothing."""
    waiting: tuple[Path, ...] = ()
    """The `handoff:` requests that have no valid reply."""

    def to_json(self) -> dict[str, object]:
        return {"spent": self.usage.to_json(), "waiting": [str(folder) for folder in self.waiting]}


@dataclass(frozen=True)
class Done:
    """What became of a batch."""

    work: dict[str, Mapping[str, str]]
    """By run and part."""
    judged: set[str]
    """The names of those runs' folders."""
    refused: dict[str, str]
    """The bad input of each other run, by its folder's name."""
    spending: Spending


def plan_jobs(runs: Path, rubrics: Path | None, out: Path, batch: Batch) -> tuple[list[Job], list[str]]:
    """A job for each chosen run, and a line for each run that is of the same task as an earlier one."""
    found = [(folder, *run_identity(folder)) for folder in run_folders(runs)]
    _check_folders(runs, rubrics, out)
    found = [row for row in found if row[2] <= (batch.repeats or row[2])]
    jobs: dict[str, Job] = {}
    problems = []
    chosen = batch.select(found, lambda row: row[1], runs)
    if rubrics and chosen:
        _check_rubrics(rubrics, [task_id for _, task_id, _ in chosen])
    for folder, task_id, repeat in chosen:
        name, inputs, problem = folder.resolve().name, {"run": folder}, None
        try:
            name = run_name(task_id, repeat)
            if rubrics:
                inputs["rubric"] = rubric_path(rubrics, task_id)
        except InputError as error:
            # The worker reports it, unless it finds that the run itself is at fault.
            problem = str(error)
        job = Job(unquote(name), out / name, inputs, problem)
        if (other := jobs.setdefault(name.casefold(), job)) is not job:
            problems.append(f"{folder}: task {task_id!r} is in {other.inputs['run']} too; verify them apart")
    refuse_foreign_tasks(job.folder for job in jobs.values())
    return list(jobs.values()), problems


def model_identity(spec: str, settings: ModelSettings) -> dict[str, str]:
    """Whatever about a model could change its replies, without an address or a path."""
    parsed = Spec.parse(spec)
    identity = {"name": parsed.name}
    if parsed.provider == "handoff":
        identity["folder"] = Path(parsed.model).expanduser().resolve().name
    if settings.extra:
        identity["options"] = json_sha256(dict(settings.extra))[:12]
    return identity


class JudgingWorker(Worker, Generic[_Files]):
    """Judges and stores what is due of each run. Opens the model, if there is one, before the first job."""

    def __init__(self, spec: str | None, settings: ModelSettings) -> None:
        self.spec = spec
        self.settings = settings
        self._cache_in: Path | None = None
        self._models: Models | None = None
        self._id = ""
        self._reported = 0.0
        self.model: Model | None = None

    @abstractmethod
    def look_up(self, job: Job) -> _Files: ...

    @abstractmethod
    async def judge(self, files: _Files, part: Any, model: Model | None) -> Judgement:
        """One of `files.due`. It stores nothing."""

    async def judge_due(self, job: Job, files: _Files) -> None:
        model = self.model and SharingModel(self.model)

        async def judge_part(part: str) -> None:
            files.add(part, await self.judge(files, part, model))

        while due := files.due:
            await together(*map(judge_part, due))

    async def run(self, job: Job) -> Outcome:
        try:
            files = await in_thread(lambda: self.look_up(job))
            files.begin()
            await self.judge_due(job, files)
        except InputError as error:
            return self._outcome("refused", (), _JobReport(problem=str(error)))
        return self._finish(job, files)

    def fail(self, job: Job, reason: str) -> Outcome:
        try:
            files = self.look_up(job)
            files.begin()
            while due := files.due:
                files.add(due[0], Judgement("error", reason=f"It was not judged: {reason}"))
            return self._finish(job, files)
        except (InputError, OSError):
            return self._outcome("refused", (), _JobReport(problem=f"{job.name}: {reason}"))

    def run_all(
        self, jobs: Sequence[Job], out: Path, batch: Batch, progress: Callable[[str], object] | None
    ) -> Done:
        if not batch.ray_address:
            self._cache_in = out
        elif self.spec:
            run_blocking(self._check_for_cluster(self.spec))
        outcomes = run_blocking(run_batch(jobs, self, batch, progress or (lambda line: None)))
        reports = [outcome.value or _JobReport(problem=outcome.lines[0]) for outcome in outcomes]
        latest = dict(sorted((report.spent for report in reports), key=lambda spent: spent[1].calls))
        waiting = tuple(self._models.pending) if self._models else ()
        ended = list(zip(jobs, reports, strict=True))
        return Done(
            {job.name: report.work for job, report in ended if report.work},
            {job.folder.name for job, report in ended if report.work},
            {job.folder.name: report.problem for job, report in ended if report.problem},
            Spending(sum(latest.values(), Usage()), waiting),
        )

    async def open(self) -> None:
        self._stack = AsyncExitStack()
        self._id = uuid.uuid4().hex
        if self.spec:
            self._models = await self._stack.enter_async_context(Models(self.settings, out=self._cache_in))
            self.model = await self._models.open(self.spec)

    async def close(self) -> None:
        await self._stack.aclose()

    def _finish(self, job: Job, files: _Files) -> Outcome:
        work = files.finish()
        first, *others = words = list(work.values())
        status = next((word for word in UNFINISHED if word in words), "judged" if files.added else "reused")
        if others == [first]:
            line = f"both arms {first}"
        else:
            line = "; ".join(f"{part} {word}" for part, word in work.items()) if others else first
        return self._outcome(status, [f"{job.name}: {line}"], _JobReport(work))

    def _outcome(self, status: str, lines: Sequence[str], report: _JobReport) -> Outcome:
        usage = self._models.usage if self._models else Usage()
        cost = None if usage.cost is None else usage.cost - self._reported
        self._reported = usage.cost or self._reported
        return Outcome(status, tuple(lines), cost, replace(report, spent=(self._id, usage)))

    async def _check_for_cluster(self, spec: str) -> None:
        self.settings.check_for_cluster([spec])
        async with Models(self.settings) as models:
            await models.open(spec)


def _check_rubrics(rubrics: Path, task_ids: Sequence[str]) -> None:
    """A wrong path must not cost every task its results."""
    if rubrics.is_file():
        if (own := read_rubric(rubrics).task_id) not in task_ids:
            raise InputError(f"{rubrics}: task_id is {own!r}, but none of the runs is of that task")
        return
    problems = []
    for task_id in task_ids:
        try:
            rubric_path(rubrics, task_id)
            return
        except InputError as error:
            problems.append(error)
    raise InputError(f"{rubrics}: has a rubric for none of the runs, so nothing was done; {problems[0]}")


def _check_folders(runs: Path, rubrics: Path | None, out: Path) -> None:
    if rubrics and not rubrics.exists():
        raise InputError(f"{rubrics}: no such folder")
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: not a folder")
    inputs = [runs.resolve(), *([rubrics.resolve()] if rubrics else [])]
    if (runs / "run.json").exists():
        inputs.append(runs.resolve().parent)
    if out.resolve() in inputs:
        raise InputError(f"{out}: holds the runs or the rubrics; results need a folder of their own")
    if out.resolve().is_relative_to(runs.resolve()):
        raise InputError(f"{out}: lies among the runs in {runs}; results need a folder of their own")
    refuse_among_runs(out)
