"""The check that a claim of completion must pass. It costs no model call."""

import re
from collections.abc import Iterable, Sequence

from webwitness_recorder.agents.model.history import Entry

MAX_OBJECTIONS = 2
"""In one run. After that the claim stands, and the verifier judges it."""


def objection(
    answer: str, evidence: str, entries: Sequence[Entry], seen: Iterable[str], *, unseen_results: bool
) -> tuple[str, str] | None:
    """The kind of doubt about a claim and its wording, if there is one. `seen` are the pages so far."""
    if unseen_results:
        return "unseen", "you had not yet seen what your other calls did"
    if entries and entries[-1].failed:
        return "failed", "your last step failed"
    pages = [_words(page) for page in seen]
    if evidence:
        if not any(_words(evidence) <= page for page in pages):
            return "evidence", "no page so far has shown the words that you gave as evidence"
    elif not entries and not (_words(answer) and _words(answer) <= pages[-1]):
        return "idle", "you have done nothing yet, and the page does not show that answer"
    return None


def _words(text: str) -> set[str]:
    # Chinese, Japanese and Thai have no spaces, so there each character counts as a word.
    return set(re.findall(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+", text.casefold()))
