"""`answer`: the agent's final answer asserts some text."""

import re

from webwitness_verifier.checks.answers import plain_answer, stance
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.masks import may_hide
from webwitness_verifier.checks.sightings import excerpt, quoted
from webwitness_verifier.checks.verdicts import CheckResult, Citation
from webwitness_verifier.evidence.arms import Case

_MARKUP = re.compile(r"[*_`~\\\[\]#|/@&]|\w\.[a-z]")


class AnswerKind(Kind):
    source = "case"

    def in_case(self, case: Case, check: Check, last_state: Citation) -> CheckResult:
        answer = case.answer or ""
        if not answer.strip():
            ending = "" if case.status == "finished" else f" (its status is {case.status})"
            return CheckResult.sure(check, False, f"The run gave no answer{ending}.", (last_state,))
        phrase, text = check.phrase(), plain_answer(answer)
        spans, written = list(phrase.spans(text)), list(phrase.spans(answer))
        cited = (
            Citation(case.state_count - 1, "answer", excerpt(answer, written[0] if written else (0, 0))),
        )
        if not spans:
            # A check may ask for the marks themselves, as in `__init__`, or for a link's target.
            text, spans = answer, [span for span in written if _MARKUP.search(answer, *span)]
        # A pattern says for itself what may stand around it.
        stances = set()
        for span in spans:
            stances.add("asserted" if phrase.regex else stance(text, span))
            if "asserted" in stances:
                break
        says = f"it says {quoted(text, spans[0] if spans else (0, 0))}"
        if "asserted" in stances:
            reason = f"The answer has {check}{', which should be absent' if check.absent else ''}."
            return CheckResult.sure(check, True, reason, cited)
        if may_hide(answer, phrase, aimed=True):
            why = "a mask over a secret may hide it in the answer"
            return CheckResult.unsure(check, why, cited, settled_by_pixels=False)
        if "unclear" in stances or ("offered" in stances and check.absent):
            why = f"the answer has it, but may not assert it: {says}; a person or a model judge can tell"
            return CheckResult.unsure(check, why, cited, settled_by_pixels=False)
        how = "only offers, among others," if "offered" in stances else "denies" if stances else "lacks"
        return CheckResult.sure(check, False, f"The answer {how} {check}: {says}.", cited)
