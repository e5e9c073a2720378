"""The answer-only judge: 0 or 100 from the task, the actions and the answer, with no rubric and no page."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from urllib.parse import unquote

from webwitness.batches.jobs import Job, Outcome
from webwitness.batches.settings import Batch
from webwitness.errors import InputError
from webwitness.files import json_sha256
from webwitness.models import Model, ModelError, ModelSettings, Pending
from webwitness.runs import Run, open_run
from webwitness_verifier import results
from webwitness_verifier.evidence import Case
from webwitness_verifier.model_judge.inquiry import Inquiry, together
from webwitness_verifier.model_judge.judge import rules_version
from webwitness_verifier.model_judge.settings import JudgeSettings
from webwitness_verifier.model_judge.stages import stage
from webwitness_verifier.outcomes import UNFINISHED, outcome_word
from webwitness_verifier.results import Json
from webwitness_verifier.run_batches import JobReport, JudgingWorker, Spending, model_identity, plan_jobs
from webwitness_verifier.run_results import find_reusable, retire
from webwitness_verifier.stale_reports import changing_results

FILE = "answer_only.json"
SUMMARY = "answer_only_summary.json"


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
    """Have a model pass or fail each run's answer. The results rest on no page evidence, and say so."""
    out, batch = Path(out), batch or Batch()
    jobs, problems = plan_jobs(Path(runs), None, out, batch)
    worker = AnswerWorker(judge, judge_settings, model_settings)
    with changing_results(out, progress):
        results.refuse_newer_file(out / SUMMARY)
        reports, spending = worker.run_all(jobs, out, batch, progress)
        summary = _write_summary(out)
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

    def look_up(self, job: Job) -> tuple[Run, Json | None, str]:
        """The run, its stored result if that still holds, and the word for the work."""
        run = open_run(job.inputs["run"])
        results.refuse_newer_file(job.folder / FILE)
        return run, *find_reusable(job.folder / FILE, "answer_only", self._inputs(run))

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
            run, stored, work = self.look_up(job)
            if not stored:
                retire(job.folder, FILE)
            return self._store(job, run, stored or await self.verdict(run, self.model), work)
        except InputError as error:
            return self.outcome("refused", (), JobReport(problem=str(error)))

    def fail(self, job: Job, reason: str) -> Outcome:
        try:
            run, stored, work = self.look_up(job)
            return self._store(job, run, stored or _verdict("error", f"It was not judged: {reason}"), work)
        except (InputError, OSError):
            return self.outcome("refused", (), JobReport(problem=f"{job.name}: {reason}"))

    def _inputs(self, run: Run) -> Json:
        return {"case": json_sha256(asdict(Case.of(run))), "judge": self._identity}

    def _store(self, job: Job, run: Run, verdict: Json, work: str) -> Outcome:
        head = {"format_version": results.FORMAT_VERSION, "task_id": run.task.id, "repeat": run.repeat}
        places = {
            "run_status": run.status,
            "inputs": self._inputs(run),
            "run": results.locate_run(run, job.folder),
        }
        results.store(job.folder / FILE, results.sealed({**head, **verdict, **places}))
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
        "outcome": None if score is None else score == 100,
        "reasoning": reasoning,
        "page_evidence": False,
        "usage": usage or {},
    }


def _write_summary(out: Path) -> Json:
    rows, left_out = [], []
    for path in sorted(out.glob(f"*/{FILE}")):
        name = unquote(path.parent.name)
        try:
            result = results.read_result(path, "answer_only")
            if results.run_has_changed(path.parent, result):
                raise InputError("its run has changed since it was judged")
        except InputError as error:
            left_out.append({"name": name, "reason": str(error)})
            continue
        fields = ("task_id", "repeat", "run_status", "status", "reason", "score", "outcome", "reasoning")
        rows.append({"name": name, **{field: result[field] for field in fields}})
    counts = Counter(map(outcome_word, rows))
    summary = {
        "format_version": results.FORMAT_VERSION,
        "page_evidence": False,
        "totals": {"tasks": len(rows), **{word: counts[word] for word in ("pass", "fail", *UNFINISHED)}},
        "tasks": rows,
        "left_out": left_out,
    }
    results.store(out / SUMMARY, summary)
    return summary
