"""How an arm ended, in one word, and the counts of those words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

OUTCOMES = {True: "pass", False: "fail", None: "undecided"}
UNFINISHED = ("error", "pending")
ANSWER_WORDS = ("plausible", "fail", *UNFINISHED)

_BREAKS = {"error": "The run ended in error", "interrupted": "The run was interrupted"}


@dataclass(frozen=True)
class Score:
    """One arm of one run."""

    status: str
    process_score: float | None
    outcome: bool | None

    @classmethod
    def of(cls, side: Mapping[str, Any]) -> "Score":
        return cls(side["status"], side["process_score"], side["outcome"])

    @property
    def word(self) -> str:
        """Its outcome if it was scored, and else its status."""
        return OUTCOMES[self.outcome] if self.status == "scored" else self.status


def breakage(run_status: str, cause: str | None = None) -> str | None:
    """Why a run gets no verdict, if the site, the recorder or a provider broke it."""
    how = _BREAKS.get(run_status)
    return how and (f"{how}: {cause}" if cause else f"{how}.")


def outcome_from(required: Iterable[str | None]) -> bool | None:
    """From the verdicts on the required criteria. A pass needs at least one that applies."""
    verdicts = set(required) - {"not_applicable"}
    return False if verdicts & {"not_met", "partial"} else True if verdicts == {"met"} else None


def earned(side: Mapping[str, Any], required: Iterable[str | None]) -> dict[str, Any]:
    """An arm's result, with no pass unless a required criterion applies, whatever its judge said."""
    if not side["outcome"] or set(required) - {"not_applicable"}:
        return dict(side)
    why = {"outcome_reason": "No required criterion applies."} if "outcome_reason" in side else {}
    return {**side, "outcome": None, **why}


def answer_word(result: Mapping[str, Any]) -> str:
    """With no page evidence, an answer is at best plausible."""
    return str(result["status"]) if result["score"] is None else "plausible" if result["score"] else "fail"


def outcome_totals(scores: Sequence[Score]) -> dict[str, Any]:
    counts = Counter(score.word for score in scores)
    shares = [score.process_score for score in scores if score.process_score is not None]
    return {
        **{word: counts[word] for word in (*OUTCOMES.values(), *UNFINISHED, "no_evidence")},
        "mean_process_score": fmean(shares) if shares else None,
    }
