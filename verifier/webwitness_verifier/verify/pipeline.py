"""The one pipeline. The arms differ only in the evidence that is passed to it."""

from functools import partial
from inspect import iscoroutinefunction
from typing import get_args

from webwitness.batches.jobs import reason_for
from webwitness.batches.threads import in_thread
from webwitness.errors import InputError
from webwitness_verifier.checks.verdicts import Judgement, Verdict
from webwitness_verifier.evidence.arms import Case, Evidence
from webwitness_verifier.judges.local import LocalJudge
from webwitness_verifier.judges.protocol import Judge
from webwitness_verifier.judges.recorded import joined, split
from webwitness_verifier.results.types import Inputs
from webwitness_verifier.rubrics.reading import Rubric


def arm_inputs(case: Case, rubric: Rubric, evidence: Evidence, judge: Judge) -> Inputs:
    """Everything that an arm's verdicts depend on."""
    identity = dict(judge.identity(evidence.arm))
    if split(rubric)[0].criteria and not isinstance(judge, LocalJudge):
        identity["local"] = LocalJudge().identity("dom")["version"]
    return {
        "rubric": rubric.sha256,
        "case": case.sha256,
        "evidence": {str(state): digest for state, digest in evidence.hashes.items()},
        "judge": identity,
        "scope": evidence.scope,
    }


async def judge_arm(case: Case, rubric: Rubric, evidence: Evidence, judge: Judge) -> Judgement:
    """A failure of the judge gives `error`, never a verdict. Bad input is raised."""
    if not evidence.hashes:
        files = "screenshots" if evidence.arm == "screenshot" else "observations"
        return Judgement("no_evidence", reason=f"The run has no {files if case.state_count else 'states'}.")
    if isinstance(judge, LocalJudge):
        return await _ask(case, rubric, evidence, judge)
    recorded, others = split(rubric)
    if not recorded.criteria:
        return await _ask(case.public, rubric, evidence, judge)
    local = await _ask(case, recorded, evidence, LocalJudge())
    return (
        joined(rubric, local, await _ask(case.public, others, evidence, judge)) if others.criteria else local
    )


async def _ask(case: Case, rubric: Rubric, evidence: Evidence, judge: Judge) -> Judgement:
    try:
        work = partial(judge.judge, case, rubric, evidence)
        answer = work() if iscoroutinefunction(judge.judge) else await in_thread(work)
        judgement = answer if isinstance(answer, Judgement) else await answer
        _check_complete(judgement, rubric)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError):
            reason_for(error)  # A full disk stops the batch.
        cause = " ".join(str(error).split())
        return Judgement("error", reason=f"The judge failed: {type(error).__name__}: {cause}")
    return judgement


def _check_complete(judgement: Judgement, rubric: Rubric) -> None:
    expected = rubric.criteria if judgement.status == "scored" else ()
    if [result.id for result in judgement.criteria] != [criterion.id for criterion in expected]:
        raise ValueError("its verdicts are not those of the rubric's criteria")
    for result, criterion in zip(judgement.criteria, expected, strict=True):
        if result.verdict not in get_args(Verdict):
            raise ValueError(f"it gave {criterion.id!r} the unknown verdict {result.verdict!r}")
        if not 0 <= result.points <= criterion.max_points:
            raise ValueError(f"it gave {criterion.id!r} {result.points} of {criterion.max_points} points")
        if not any(citation.quote or citation.box for citation in result.citations):
            raise ValueError(f"its verdict on {criterion.id!r} cites nothing")
