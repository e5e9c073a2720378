"""Verifying a folder of runs."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from webwitness.batches.jobs import Job, Outcome
from webwitness.batches.settings import Batch
from webwitness.batches.threads import in_thread
from webwitness.errors import InputError
from webwitness.models import Model, ModelSettings, Spec
from webwitness.runs.reading import open_run
from webwitness_verifier.checks.verdicts import Judgement
from webwitness_verifier.evidence.arms import ARMS, Arm, Evidence, Scope
from webwitness_verifier.evidence.ocr.ocr import keeping_ocr
from webwitness_verifier.judges.model.inquiry import together
from webwitness_verifier.judges.model.judge import ModelJudge
from webwitness_verifier.judges.model.settings import JudgeSettings
from webwitness_verifier.judges.model.sharing import SharingModel
from webwitness_verifier.judges.protocol import Judge, open_judge
from webwitness_verifier.results import storage as results
from webwitness_verifier.results.changing import changing_results
from webwitness_verifier.results.current import Current, Result, read_current
from webwitness_verifier.results.outcomes import UNFINISHED
from webwitness_verifier.results.ownership import task_folders
from webwitness_verifier.results.run_result import TaskResult
from webwitness_verifier.results.storage import PREVIOUS, Json
from webwitness_verifier.results.summary import write_summaries
from webwitness_verifier.verify.batch import JobReport, JudgingWorker, Spending, model_identity, plan_jobs
from webwitness_verifier.verify.pipeline import judge_arm
from webwitness_verifier.verify.reuse import RunResults


@dataclass(frozen=True)
class Verification:
    """What one call of `verify_runs` did. A run goes by its task's id, with `@2` and so on for a repeat."""

    folder: Path
    summary: Json
    """The content of summary.json, which covers earlier results in the folder too."""
    work: dict[str, dict[Arm, str]]
    """By run of this call and arm: `judged`, `reused`, `replaced: ` and why, `error` or `pending`."""
    problems: tuple[str, ...]
    """One line for each bad input."""
    spending: Spending
    current: Current

    @cached_property
    def _results(self) -> dict[str, Result]:
        return {unquote(result.folder.name): result for result in self.current.results}

    @property
    def rows(self) -> dict[str, Json]:
        """The summary's rows for the runs of this call."""
        rows = zip(self._results, self.summary["tasks"], strict=True)
        return {name: row for name, row in rows if name in self.work}

    @property
    def exit_code(self) -> int:
        unfinished = any(result.unfinished for name, result in self._results.items() if name in self.work)
        return 2 if self.problems else int(unfinished)

    def task(self, name: str) -> TaskResult:
        return self.current.task(self._results[name].folder)

    def comparison(self, name: str) -> Json:
        """The content of a run's comparison.json."""
        return self.task(name).comparison

    def arm(self, name: str, arm: Arm) -> Json:
        """The content of a run's screenshot.json or dom.json."""
        return self.task(name).arm(arm)


def verify_runs(
    runs: str | Path,
    rubrics: str | Path,
    out: str | Path,
    *,
    judge: str | None = None,
    dom_scope: Scope = "page",
    judge_settings: JudgeSettings | None = None,
    model_settings: ModelSettings | None = None,
    batch: Batch | None = None,
    progress: Callable[[str], object] | None = None,
) -> Verification:
    """Judge each run twice against its frozen rubric, and write the results to `out`.

    A bad run or rubric is listed in `problems` and the others go on. InputError means that nothing was done.
    With no `judge` it is `local`, unless `out` holds a model's verdicts: then it is refused.
    """
    out, batch = Path(out), batch or Batch()
    jobs, problems = plan_jobs(Path(runs), Path(rubrics), out, batch)
    worker = VerifyWorker(judge_for(out, judge), dom_scope, judge_settings, model_settings)
    with changing_results(out, progress):
        reports, spending = worker.run_all(jobs, out, batch, progress)
        ended = list(zip(jobs, reports, strict=True))
        refused = {job.folder.name: report.problem for job, report in ended if report.problem}
        for folder in (out / name for name in refused):
            if _withdraw(folder) and progress:
                progress(f"{folder.name}: its earlier results were moved to {folder / PREVIOUS}")
        verified = {job.folder.name for job, report in ended if report.work}
        current = read_current(out, verified=verified, refused=refused)
        summary, _ = write_summaries(current)
    work = {job.name: report.work for job, report in ended if report.work}
    faults = (*refused.values(), *problems, *filter(None, [current.corrections_error]))
    return Verification(out, summary, work, faults, spending, current)


def judge_for(out: Path, judge: str | None) -> str:
    """A `--judge` that was forgotten must not put the local judge's verdicts in a model's place."""
    for folder in task_folders(out) if judge is None else ():
        for path in (folder / f"{arm}.json" for arm in ARMS):
            try:
                identity = results.read_sealed([*folder.glob(path.name), *results.earlier(path)][0])[
                    "inputs"
                ]["judge"]
            except (InputError, IndexError):
                continue
            if (name := identity["name"]) != "local":
                spec = f"{name}:{identity['folder']}" if "folder" in identity else name
                spec += ":ARG" * ("argument" in identity)
                raise InputError(
                    f"{out}: was verified by {name}; add --judge {spec} to go on with it, "
                    f"or --judge local to replace its verdicts, which are then kept in {PREVIOUS}/"
                )
    return "local" if judge is None else judge


class VerifyWorker(JudgingWorker):
    def __init__(
        self,
        judge: str | Judge,
        dom_scope: Scope,
        judge_settings: JudgeSettings | None,
        model_settings: ModelSettings | None,
    ) -> None:
        if dom_scope not in ("page", "viewport"):
            raise InputError(f"dom_scope must be 'page' or 'viewport', not {dom_scope!r}")
        self._dom_scope = dom_scope
        opened = open_judge(judge) if isinstance(judge, str) else judge
        self._given = None if isinstance(opened, Spec) else opened
        self._judge_settings = judge_settings or JudgeSettings()
        if self._given and self._judge_settings != JudgeSettings():
            raise InputError(
                "--profile, --votes and --context-tokens are for a model judge; add --judge SPEC"
            )
        super().__init__(
            f"{opened.provider}:{opened.model}" if isinstance(opened, Spec) else None,
            model_settings or ModelSettings(),
        )

    def judge_with(self, model: Model | None) -> Judge:
        """Without a model, a model judge can still say who it is."""
        identity = {} if self._given else model_identity(str(self.spec), self.settings)
        return self._given or ModelJudge(cast(Model, model), self._judge_settings, identity)

    def open_results(self, job: Job) -> RunResults:
        run = open_run(job.inputs["run"])
        if job.data:
            raise InputError(job.data)
        return RunResults(run, job.inputs["rubric"], job.folder, self.judge_with(None), self._dom_scope)

    async def run(self, job: Job) -> Outcome:
        judge = self.judge_with(self.model and SharingModel(self.model))

        async def verify_arm(stored: RunResults, evidence: Evidence) -> None:
            started = time.monotonic()
            judgement = await judge_arm(stored.case, stored.rubric, evidence, judge)
            usage = {"seconds": round(time.monotonic() - started, 3), **judgement.usage}
            stored.add(evidence.arm, replace(judgement, usage=usage))

        try:
            stored = await in_thread(lambda: self.open_results(job))
            stored.begin()
            with keeping_ocr(job.folder):
                await together(*(verify_arm(stored, evidence) for evidence in stored.due))
        except InputError as error:
            return self.outcome("refused", (), JobReport(problem=str(error)))
        return self._finish(job, stored)

    def fail(self, job: Job, reason: str) -> Outcome:
        try:
            stored = self.open_results(job)
            stored.begin()
            for evidence in stored.due:
                stored.add(evidence.arm, Judgement("error", reason=f"It was not judged: {reason}"))
            return self._finish(job, stored)
        except (InputError, OSError):
            return self.outcome("refused", (), JobReport(problem=f"{job.name}: {reason}"))

    def _finish(self, job: Job, stored: RunResults) -> Outcome:
        stored.finish()
        statuses = {arm: stored.arms[arm]["status"] for arm in ARMS}
        work = {arm: statuses[arm] if statuses[arm] in UNFINISHED else stored.work[arm] for arm in ARMS}
        status = next(
            (word for word in UNFINISHED if word in work.values()), "judged" if stored.due else "reused"
        )
        same = work["screenshot"] == work["dom"]
        line = f"both arms {work['dom']}" if same else "; ".join(f"{arm} {work[arm]}" for arm in ARMS)
        return self.outcome(status, [f"{job.name}: {line}"], JobReport(work))


def _withdraw(folder: Path) -> bool:
    with suppress(results.NewerFormatError):
        for name in (*results.TASK_FILES, results.AUDIT_FILE):
            results.refuse_newer_file(folder / name)
        return results.set_aside(folder)
    return False
