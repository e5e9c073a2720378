"""The answer-only judge: 0 or 100 from the task, the actions and the answer, with no rubric and no page."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from webwitness.batches.jobs import Job, Outcome
from webwitness.batches.settings import Batch
from webwitness.errors import InputError
from webwitness.files.disk import json_sha256
from webwitness.models import Model, ModelError, ModelSettings, Pending
from webwitness.runs.reading import Run, open_run
from webwitness_verifier.evidence.arms import Case
from webwitness_verifier.judges.model.inquiry import Inquiry, together
from webwitness_verifier.judges.model.judge import rules_version
from webwitness_verifier.judges.model.settings import JudgeSettings
from webwitness_verifier.judges.model.stages import stage
from webwitness_verifier.results import storage as results
from webwitness_verifier.results.changing import changing_results
from webwitness_verifier.results.current import read_current
from webwitness_verifier.results.outcomes import UNFINISHED, breakage
from webwitness_verifier.results.ownership import mark
from webwitness_verifier.results.run_result import answer_outcome
from webwitness_verifier.results.storage import ANSWER_FILE, Json
from webwitness_verifier.results.summary import write_summaries
from webwitness_verifier.verify.batch import JobReport, JudgingWorker, Spending, model_identity, plan_jobs
from webwitness_verifier.verify.reuse import Found, find_reusable, retire


@dataclass(frozen=True)
class AnswerVerification:
    """What one call of `judge_answers` did."""

    folder: Path
    summary: Json
    """The content of answer_only_summary.json, which covers earlier results in the folder too."""
    work: dict[str, str]
    problems: tuple[str, ...]
    spending: Spending

    @property
    def exit_code(self) -> int:
        return 2 if self.problems else int(any(word in UNFINISHED for word in self.work.values()))


def judge_answers(
    runs: str | Path,
    out: str | Path,
    *,
    judge: str,
    judge_settings: JudgeSettings | None = None,
    model_settings: ModelSettings | None = None,
    batch: Batch | None = None,
    progress: Callable[[str], object] | None = None,
) -> AnswerVerification:
    """Have a model say whether each run's answer is plausible. With no page evidence, none passes."""
    out, batch = Path(out), batch or Batch()
    jobs, problems = plan_jobs(Path(runs), None, out, batch)
    worker = AnswerWorker(judge, judge_settings, model_settings)
    with changing_results(out, progress):
        reports, spending = worker.run_all(jobs, out, batch, progress)
        answered = {job.folder.name for job, report in zip(jobs, reports, strict=True) if report.work}
        _, summary = write_summaries(read_current(out, answered=answered))
    work = {job.name: report.work for job, report in zip(jobs, reports, strict=True) if report.work}
    refused = [report.problem for report in reports if report.problem]
    return AnswerVerification(out, summary, work, (*refused, *problems), spending)


class AnswerWorker(JudgingWorker):
    def __init__(
        self, judge: str, judge_settings: JudgeSettings | None, model_settings: ModelSettings | None
    ) -> None:
        if judge.strip().lower() == "local":
            raise InputError("--answer-only needs a model: add --judge SPEC")
        super().__init__(judge, model_settings or ModelSettings())
        self._votes = (judge_settings or JudgeSettings()).votes
        identity = model_identity(judge, self.settings)
        self._identity = {**identity, "version": rules_version(), "votes": str(self._votes)}

    def look_up(self, job: Job) -> tuple[Run, Found]:
        run, path = open_run(job.inputs["run"]), job.folder / ANSWER_FILE
        results.refuse_newer_file(path)
        if why := breakage(run.ending, run.error):
            verdict = _verdict("error", why)
            return run, Found(verdict, "error", results.holds(path, self._whole(job, run, verdict)))
        return run, find_reusable(path, "answer_only", self._inputs(run))

    async def verdict(self, run: Run, model: Model) -> Json:
        if not (run.final_answer or "").strip():
            return _verdict("scored", score=0, reasoning="The agent gave no answer.")
        inquiry = Inquiry(model, Case.of(run), (), run.task.id, "answer", JudgeSettings().context_tokens)
        try:
            votes = await together(*(inquiry.ask(stage("answer_only"), vote=n) for n in range(self._votes)))
        except (ModelError, Pending) as error:
            unscored = inquiry.unscored(error)
            return _verdict(unscored.status, reason=unscored.reason, usage=inquiry.usage)
        median = sorted(votes, key=lambda vote: vote["score"])[len(votes) // 2]
        return _verdict("scored", **median, usage=inquiry.usage)

    async def run(self, job: Job) -> Outcome:
        assert self.model
        try:
            run, found = self._begin(job)
            return self._store(job, run, found.result or await self.verdict(run, self.model), found.work)
        except InputError as error:
            return self.outcome("refused", (), JobReport(problem=str(error)))

    def fail(self, job: Job, reason: str) -> Outcome:
        try:
            run, found = self._begin(job)
            verdict = found.result or _verdict("error", f"It was not judged: {reason}")
            return self._store(job, run, verdict, found.work)
        except (InputError, OSError):
            return self.outcome("refused", (), JobReport(problem=f"{job.name}: {reason}"))

    def _begin(self, job: Job) -> tuple[Run, Found]:
        run, found = self.look_up(job)
        mark(job.folder)
        if not found.in_place:
            retire(job.folder, ANSWER_FILE)
        return run, found

    def _inputs(self, run: Run) -> Json:
        return {"case": json_sha256(asdict(Case.of(run))), "judge": self._identity}

    def _whole(self, job: Job, run: Run, verdict: Json) -> Json:
        head = {"format_version": results.FORMAT_VERSION, "task_id": run.task.id, "repeat": run.repeat}
        places = {
            "run_status": run.ending,
            "inputs": self._inputs(run),
            "run": results.locate_run(run, job.folder),
        }
        return results.sealed({**head, **verdict, **answer_outcome(verdict["score"]), **places})

    def _store(self, job: Job, run: Run, verdict: Json, work: str) -> Outcome:
        results.store(job.folder / ANSWER_FILE, self._whole(job, run, verdict))
        work = verdict["status"] if verdict["status"] in UNFINISHED else work
        return self.outcome(work.partition(":")[0], [f"{job.name}: {work}"], JobReport(work))


def _verdict(
    status: str,
    reason: str | None = None,
    score: int | None = None,
    reasoning: str | None = None,
    usage: Json | None = None,
) -> Json:
    return {
        "status": status,
        "reason": reason,
        "score": score,
        "reasoning": reasoning,
        "page_evidence": False,
        "usage": usage or {},
    }
