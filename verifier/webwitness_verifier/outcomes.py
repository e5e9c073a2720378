"""One word for how an arm ended, and the counts of those words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

OUTCOMES = {True: "pass", False: "fail", None: "undecided"}
UNFINISHED = ("error", "pending")


def outcome_word(result: Mapping[str, Any]) -> str:
    """Its outcome if it was scored, and else its status."""
    return OUTCOMES[result["outcome"]] if result["status"] == "scored" else str(result["status"])


def outcome_totals(results: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    counts = Counter(map(outcome_word, results))
    scores = [result["process_score"] for result in results if result["process_score"] is not None]
    return {
        **{word: counts[word] for word in (*OUTCOMES.values(), *UNFINISHED, "no_evidence")},
        "mean_process_score": fmean(scores) if scores else None,
    }
