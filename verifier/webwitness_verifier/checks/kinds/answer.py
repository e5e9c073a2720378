"""`answer`: the agent's final answer holds some text."""

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.masks import may_hide
from webwitness_verifier.checks.sightings import excerpt, quoted
from webwitness_verifier.checks.verdicts import CheckResult, Citation
from webwitness_verifier.evidence.arms import Case


class AnswerKind(Kind):
    source = "case"

    def in_case(self, case: Case, check: Check, last_state: Citation) -> CheckResult:
        answer = case.answer or ""
        if not answer.strip():
            ending = "" if case.status == "finished" else f" (its status is {case.status})"
            return CheckResult.sure(check, False, f"The run gave no answer{ending}.", (last_state,))
        span = check.phrase().find(answer)
        cited = (Citation(case.state_count - 1, "answer", excerpt(answer, span or (0, 0))),)
        if span is None and may_hide(answer, check.phrase(), aimed=True):
            return CheckResult.unsure(check, "a mask over a secret may hide it in the answer", cited)
        if span is None:
            return CheckResult.sure(
                check, False, f"The answer lacks {check}: it says {quoted(answer)}.", cited
            )
        reason = f"The answer has {check}{', which should be absent' if check.absent else ''}."
        return CheckResult.sure(check, True, reason, cited)
