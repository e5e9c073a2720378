"""What a judge returns, and the scoring rules."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from webwitness_verifier.results.outcomes import outcome_from
from webwitness_verifier.rubrics.reading import Check, Rubric

Verdict = Literal["met", "partial", "not_met", "unverifiable", "not_applicable"]
Status = Literal["scored", "error", "pending", "no_evidence"]

PROCESS_PASS = 0.8


@dataclass(frozen=True)
class Citation:
    """A place in the evidence. It has a quote, a box or both."""

    state: int
    source: Literal["page", "title", "url", "event", "answer"] = "page"
    quote: str | None = None
    """Word for word from the observation, the answer or what OCR read."""
    line: int | None = None
    """In observation.txt, from 1."""
    box: tuple[int, int, int, int] | None = None
    """`x, y, width, height` in the screenshot."""
    checked: bool | None = None
    """From a model: true if code found its quote, and false if it gave none."""
    claimed: str | None = None
    """From a model: its own quote, without markup."""
    stance: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class CheckResult:
    check: Check
    verdict: Literal["met", "not_met", "unverifiable"]
    found: bool | None
    """Whether the evidence holds the fact, before `absent` is applied. None if that cannot be told."""
    reason: str
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class CriterionResult:
    id: str
    verdict: Verdict
    points: float
    reason: str
    citations: tuple[Citation, ...]
    checks: tuple[CheckResult, ...] = ()
    condition_checks: tuple[CheckResult, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further fields for the stored criterion."""


@dataclass(frozen=True)
class Judgement:
    """One arm of one run. Only a `scored` one has verdicts."""

    status: Status
    criteria: tuple[CriterionResult, ...] = ()
    outcome: bool | None = None
    reason: str | None = None
    """Why there is no score."""
    usage: Mapping[str, Any] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further fields for the stored result."""


def process_score(rubric: Rubric, results: Sequence[CriterionResult]) -> float | None:
    """Points earned over points possible. What does not apply leaves both sums."""
    maximum = {criterion.id: criterion.max_points for criterion in rubric.criteria}
    applicable = [result for result in results if result.verdict != "not_applicable"]
    if not applicable:
        return None
    return sum(result.points for result in applicable) / sum(maximum[result.id] for result in applicable)


def outcome_of(rubric: Rubric, results: Sequence[CriterionResult]) -> bool | None:
    required = {criterion.id for criterion in rubric.criteria if criterion.required}
    return outcome_from(result.verdict for result in results if result.id in required)
