"""The model judge: the order of the stages in each profile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

from webwitness.batches.threads import in_thread
from webwitness.models import Model, ModelError, Pending
from webwitness_verifier.checks.matching import MASK
from webwitness_verifier.checks.verdicts import CriterionResult, Judgement
from webwitness_verifier.evidence.arms import Arm, Case, Evidence
from webwitness_verifier.evidence.ocr.ocr import engine_version
from webwitness_verifier.judges.local import behind_masks
from webwitness_verifier.judges.model import scoring
from webwitness_verifier.judges.model.findings import Findings, check_findings
from webwitness_verifier.judges.model.inquiry import Inquiry, as_data, together
from webwitness_verifier.judges.model.reading import ModelReading, read_faithfully, read_leanly, read_the_rest
from webwitness_verifier.judges.model.replies import Json
from webwitness_verifier.judges.model.settings import JudgeSettings
from webwitness_verifier.judges.model.sources import Source, open_source
from webwitness_verifier.judges.model.stages import Stage, prompt, prompts_sha256, stage
from webwitness_verifier.rubrics.reading import Rubric

# Raise this with any change to the code that can alter a verdict, so that stored results are not reused.
_RULES_VERSION = 3


@dataclass(frozen=True)
class ModelJudge:
    model: Model
    settings: JudgeSettings
    model_identity: Mapping[str, str]

    def identity(self, arm: Arm) -> Mapping[str, str]:
        return {
            **self.model_identity,
            "version": rules_version(),
            "profile": self.settings.profile,
            "votes": str(self.settings.votes),
            "context_tokens": str(self.settings.context_tokens),
            **({"ocr": engine_version()} if arm == "screenshot" else {}),
        }

    async def judge(self, case: Case, rubric: Rubric, evidence: Evidence) -> Judgement:
        context = self.settings.context_tokens
        inquiry = Inquiry(self.model, case, rubric.criteria, rubric.task_id, evidence.arm, context)
        source = open_source(case, rubric, evidence)
        trial = _Trial(inquiry, case, rubric, evidence, source, self.settings.votes)
        try:
            judgement = await (trial.lean() if self.settings.profile == "lean" else trial.faithful())
        except (ModelError, Pending) as error:
            return inquiry.unscored(error)
        return replace(judgement, usage=inquiry.usage)


def rules_version() -> str:
    return f"{version('webwitness')}+rules{_RULES_VERSION}.{prompts_sha256()[:8]}"


@dataclass(frozen=True)
class _Trial:
    """One arm of one run. Requests that do not depend on each other are sent together."""

    inquiry: Inquiry
    case: Case
    rubric: Rubric
    evidence: Evidence
    source: Source
    votes: int

    async def lean(self) -> Judgement:
        states = sorted(self.evidence.hashes)
        reading = await read_leanly(self.inquiry, self.source, self.rubric, states)
        judgement = await self._decide_leanly(reading)
        # Not having seen something proves nothing until everything has been read.
        if scoring.rests_on_not_seeing(judgement) and (
            whole := await read_the_rest(self.inquiry, self.source, reading, states)
        ):
            return await self._decide_leanly(whole)
        return judgement

    async def _decide_leanly(self, reading: ModelReading) -> Judgement:
        findings = await self._check(reading)
        # The outcome comes before the points, so that it is no sum of them.
        steps = (
            "conditions",
            "reality",
            "side_effects",
            "outcome",
            "rescoring",
            "first_failure",
            "task_validity",
        )
        votes = await self._vote(stage("verdict", *steps), findings)
        judgement = await self._verdicts(reading, findings, votes, votes)
        # The diagnosis must be that of a vote which saw the outcome as it stands.
        agrees = scoring.outcome_votes([reply["outcome"] for reply in votes])
        diagnosis = votes[agrees.index(judgement.outcome) if judgement.outcome in agrees else 0]
        return self._diagnosed(judgement, diagnosis, votes[0], task=votes[0])

    async def faithful(self) -> Judgement:
        baseline, task_validity, reading = await together(
            self.inquiry.ask_for_both_arms(stage("action_only")),
            self.inquiry.ask_for_both_arms(stage("task_validity"), task_alone=True),
            read_faithfully(self.inquiry, self.source, self.rubric, sorted(self.evidence.hashes)),
        )
        findings = await self._check(reading)
        several = sum(bool(criterion.condition) for criterion in self.rubric.criteria) > 1
        reality, run_validity, effects, *conditions = await together(
            self._ask(stage("reality"), findings),
            self._ask(stage("run_validity"), findings),
            self._vote(stage("side_effects"), findings),
            *([self._ask(stage("conditions"), findings)] if several else []),
        )
        settled = conditions[0] if several else {}
        rescoring = stage("rescoring") if several else stage("rescoring", "conditions", "rescoring")
        found = {"side_effects": scoring.median_vote([reply["side_effects"] for reply in effects])}
        process, outcomes = await together(
            self._vote(rescoring, findings, baseline, reality, settled),
            self._vote(stage("outcome"), findings, reality, found),
        )
        process = [{**reply, **settled} for reply in process]
        outcomes = [{**reply, **found} for reply in outcomes]
        judgement = await self._verdicts(reading, findings, process, outcomes, baseline["action_scores"])
        verdicts = {
            "verdicts": [
                {"id": row.id, "verdict": row.verdict, "why": row.reason} for row in judgement.criteria
            ],
            "outcome": {"success": judgement.outcome, "why": judgement.details["outcome_reason"]},
        }
        diagnosis = await self._ask(stage("first_failure"), findings, verdicts)
        return self._diagnosed(judgement, diagnosis, reality, task=task_validity, run=run_validity)

    async def _check(self, reading: ModelReading) -> Findings:
        last = max(self.evidence.hashes)
        return await in_thread(partial(check_findings, reading, self.source, last))

    async def _ask(
        self, stage: Stage, findings: Findings, *earlier: Json, vote: int = 0, votes: int = 1
    ) -> Json:
        rows = [
            {name: value} for reply in earlier for name, value in reply.items() if name != "task_validity"
        ]
        known = [
            findings.as_prompt(),
            *([f"{prompt('earlier')}\n\n{as_data('earlier', rows)}"] if rows else []),
        ]
        return await self.inquiry.ask(stage, known, findings.held.keys(), vote, votes)

    async def _vote(self, stage: Stage, findings: Findings, *earlier: Json) -> list[Json]:
        return await together(
            *(self._ask(stage, findings, *earlier, vote=vote, votes=self.votes) for vote in range(self.votes))
        )

    def _behind_masks(self, results: Sequence[CriterionResult]) -> dict[str, str]:
        # Checks are slow to try on screenshots, and most runs have no mask.
        has_checks = any(criterion.evidence for criterion in self.rubric.criteria)
        if has_checks and (MASK.search(self.case.answer or "") or self.source.has_masks()):
            return behind_masks(self.case, self.rubric, self.evidence, results)
        return {}

    async def _verdicts(
        self,
        reading: ModelReading,
        findings: Findings,
        process: Sequence[Json],
        outcomes: Sequence[Json],
        baseline: Sequence[Json] = (),
    ) -> Judgement:
        action_only = {row["criterion"]: {"action_only_points": row["points"]} for row in baseline}
        results: list[CriterionResult] = []
        for criterion in self.rubric.criteria:
            result = scoring.score_criterion(criterion, process, findings, self.case)
            details = {
                **result.details,
                **action_only.get(criterion.id, {}),
                "left_out_states": sorted(set(self.evidence.hashes) - set(reading.selected[criterion.id])),
            }
            results.append(replace(result, details=details))
        masked = await in_thread(partial(self._behind_masks, results))
        results = [
            replace(row, verdict="unverifiable", points=0, reason=masked[row.id]) if row.id in masked else row
            for row in results
        ]
        votes = [reply["outcome"] for reply in outcomes]
        outcome = scoring.decide_outcome(votes, self.rubric, results, findings, masked)
        details = {
            "outcome_reason": outcome.reason,
            "outcome_citations": [citation.to_json() for citation in outcome.citations],
            "outcome_votes": scoring.outcome_votes(votes),
            "side_effects": [
                {
                    "description": row["description"],
                    "step": row["step"],
                    "citations": [citation.to_json() for citation in findings.cite(row["findings"])],
                }
                for row in scoring.median_vote([reply["side_effects"] for reply in outcomes])
            ],
            "left_out_lines": {str(state): gaps for state, gaps in self.source.left_out_lines().items()},
        }
        return Judgement("scored", tuple(results), outcome.value, details=details)

    def _diagnosed(self, judgement: Judgement, diagnosis: Json, reality: Json, **validity: Json) -> Judgement:
        failure = diagnosis["first_failure"]
        state = self.case.actions[failure["step"] - 1].state if failure["step"] else None
        details = {
            "first_failure": None if failure["group"] == "none" else {**failure, "state": state},
            "reality_notes": reality["reality_notes"],
            "task_validity": [{"seen": seen, **reply["task_validity"]} for seen, reply in validity.items()],
        }
        return replace(judgement, details={**details, **judgement.details})
