"""Estimating a verification: its real requests are built and counted, and a placeholder answers them."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson

from webwitness.batches.jobs import Job
from webwitness.batches.settings import Batch
from webwitness.batches.threads import run_blocking
from webwitness.errors import InputError
from webwitness.models import ModelSettings, Reply, Request, Spec, Usage, estimate_tokens, estimate_usage
from webwitness_verifier.evidence.arms import Scope
from webwitness_verifier.judges.model.settings import JudgeSettings
from webwitness_verifier.judges.model.sharing import BOTH_ARMS, JudgeRequest
from webwitness_verifier.results.changing import check_summaries
from webwitness_verifier.results.storage import Json
from webwitness_verifier.rubrics.reading import Criterion
from webwitness_verifier.verify.answer_only import AnswerWorker
from webwitness_verifier.verify.batch import plan_jobs
from webwitness_verifier.verify.pipeline import judge_arm
from webwitness_verifier.verify.verifying import VerifyWorker, judge_for

_REASON = " ".join(["word"] * 30)


@dataclass(frozen=True)
class Estimate:
    """What `verify_runs` or `judge_answers` would do now."""

    due: int
    """The runs that have something to judge."""
    reused: int
    parts: dict[str, Usage]
    """By who pays: `screenshot`, `dom`, `both` or `answer`."""
    problems: tuple[str, ...]

    @property
    def usage(self) -> Usage:
        return sum(self.parts.values(), Usage())

    def to_json(self) -> Json:
        parts = {payer: usage.to_json() for payer, usage in self.parts.items()}
        counts = {"due": self.due, "reused": self.reused}
        return {**counts, "usage": self.usage.to_json(), "parts": parts, "problems": self.problems}


def estimate_verification(
    runs: str | Path,
    rubrics: str | Path | None,
    *,
    out: str | Path | None = None,
    judge: str | None = None,
    dom_scope: Scope = "page",
    judge_settings: JudgeSettings | None = None,
    model_settings: ModelSettings | None = None,
    batch: Batch | None = None,
) -> Estimate:
    """Check the inputs and count calls and tokens, with no key, call or write. No `rubrics`: answers only."""
    out = Path(out or Path(os.devnull) / "results")
    jobs, problems = plan_jobs(Path(runs), None if rubrics is None else Path(rubrics), out, batch or Batch())
    check_summaries(out)
    parts: dict[str, Usage] = defaultdict(Usage)
    worker = (
        AnswerWorker(judge or "local", judge_settings, model_settings)
        if rubrics is None
        else VerifyWorker(judge_for(out, judge), dom_scope, judge_settings, model_settings)
    )
    due = []
    for job in jobs:
        counted: dict[tuple[str, str], Usage] = {}
        try:
            due.append(run_blocking(_rehearse(job, worker, counted)))
        except InputError as error:
            problems.append(str(error))
        for (payer, _), usage in counted.items():
            parts[payer] += usage
    return Estimate(sum(due), due.count(False), dict(sorted(parts.items(), reverse=True)), tuple(problems))


async def _rehearse(
    job: Job, worker: AnswerWorker | VerifyWorker, counted: dict[tuple[str, str], Usage]
) -> bool:
    """Whether the run has anything to judge."""
    if isinstance(worker, AnswerWorker):
        run, found = worker.look_up(job)
        if not found.result:
            await worker.verdict(run, _Placeholder(Spec.parse(str(worker.spec)), worker.settings, counted))
        return not found.result
    stored = worker.open_results(job)
    for evidence in stored.due if worker.spec else ():
        model = _Placeholder(Spec.parse(str(worker.spec)), worker.settings, counted, stored.rubric.criteria)
        judgement = await judge_arm(stored.case, stored.rubric, evidence, worker.judge_with(model))
        if judgement.status == "error":
            raise InputError(f"{job.name}: {judgement.reason}")
    return bool(stored.due)


@dataclass(frozen=True)
class _Placeholder:
    """Replies of a usual length. It spreads its ratings, so that as many states are read as can be."""

    spec: Spec
    settings: ModelSettings
    counted: dict[tuple[str, str], Usage]
    criteria: Sequence[Criterion] = ()
    name = "placeholder"

    async def ask(self, request: Request, check: object = None) -> Reply:
        assert isinstance(request, JudgeRequest) and request.schema
        fields = self._fields(sorted(request.states))
        value = {name: fields[name] for name in request.schema["properties"]}
        text = orjson.dumps(value).decode()
        payer = request.payer
        key = request.sha256 if payer == BOTH_ARMS else str(len(self.counted))
        self.counted[payer, key] = estimate_usage(request, self.spec, self.settings, estimate_tokens(text))
        return Reply(text, value)

    def _fields(self, shown: Sequence[int]) -> Json:
        ids = [criterion.id for criterion in self.criteria]
        said = {"reason": _REASON, "findings": []}
        return {
            "action_scores": [{"criterion": name, "reason": _REASON, "points": 0} for name in ids],
            "task_validity": {"reason": _REASON, "verdict": "valid"},
            "ratings": [
                {"state": state, "criterion": name, "rating": 5 + (state // 5 % len(ids) == number)}
                for state in shown
                for number, name in enumerate(ids)
            ],
            "findings": [
                {"state": state, "quote": "", "note": _REASON, "criteria": [name], "stance": "context"}
                for state in shown[-2:]
                for name in ids
            ],
            "search": [],
            "conditions": [
                {"criterion": row.id, **said, "holds": "yes"} for row in self.criteria if row.condition
            ],
            "reality_notes": [],
            "scores": [
                {"criterion": name, **said, "basis": "unknown", "answer_quote": "", "points": 0}
                for name in ids
            ],
            "side_effects": [],
            "outcome": {**said, "verdict": "undecided"},
            "first_failure": {"reason": _REASON, "step": None, "group": "none"},
            "reasoning": _REASON * 2,
            "score": 0,
        }
