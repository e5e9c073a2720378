"""What summary.json and answer_only_summary.json hold."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from webwitness_verifier.checks.verdicts import Status, Verdict
from webwitness_verifier.results.findings import Cause, Finding
from webwitness_verifier.results.types import (
    AnswerVerdict,
    ArmScore,
    Found,
    Link,
    Sides,
    StandingCorrection,
    View,
    Views,
)

OutcomeTotals = Mapping[str, float | None]
"""A count for each outcome and each status without one, and `mean_process_score`."""


class Rate(TypedDict):
    count: int
    of: int
    rate: float | None
    interval: Sequence[float] | None


class Loss(TypedDict):
    lost: Rate
    lost_without_url: Rate
    undetermined: int
    causes: Mapping[Cause, Rate]


class Mistakes(TypedDict):
    missed: Rate
    causes: Mapping[Cause, Rate]


class AuditFigures(TypedDict):
    findings: Sides[dict[Finding, int]]
    loss: Mapping[str, Loss]
    mistakes: Sides[Mistakes]
    outcomes: Sides[OutcomeTotals]


class DisputedSide(Found):
    verdict: Verdict | None


class Disagreement(Sides[DisputedSide]):
    task_id: str
    repeat: int
    criterion: str


class CorrectionTotals(TypedDict):
    applied: int
    accepted: NotRequired[int]
    stale: Sequence[StandingCorrection]
    error: NotRequired[str]


class AuditTotals(TypedDict):
    tasks: int
    criteria: int
    not_audited: Sequence[str]
    broken: Sequence[str]
    automatic: AuditFigures
    corrected: AuditFigures
    disagreements: Sequence[Disagreement]
    corrections: NotRequired[CorrectionTotals]


PassRate = TypedDict(
    "PassRate", {"pass": int, "fail": int, "no_verdict": int, "undecided": int, "rate": float | None}
)


class PassRateGroup(Views[PassRate]):
    value: str | float | None
    runs: int
    broken: int


class Totals(Views[OutcomeTotals]):
    tasks: int
    criteria: int
    disagreements: int


class SummaryRow(Views[ArmScore]):
    task_id: str
    repeat: int
    task_fields: Mapping[str, str | float | None]
    comparison: Link
    rubric_sha256: str
    run_status: str
    judge: str
    dom_scope: str | None
    automatic: NotRequired[Mapping[View, ArmScore]]
    corrections: NotRequired[Mapping[str, int]]
    """How many are `applied` and `accepted`."""
    criteria: int
    disagreements: Sequence[str]


class LeftOutRow(TypedDict):
    task_id: str
    reason: str
    refused: NotRequired[Literal[True]]


class Summary(TypedDict):
    format_version: int
    judging: Mapping[str, str | None] | None
    totals: Totals
    automatic: Views[OutcomeTotals]
    pass_rates: Mapping[str, Sequence[PassRateGroup]]
    corrections: CorrectionTotals
    corrections_sha256: str
    tasks: Sequence[SummaryRow]
    left_out: Sequence[LeftOutRow]
    audit: NotRequired[AuditTotals]


class AnswerRow(AnswerVerdict):
    name: str
    task_id: str
    status: Status
    reason: str | None


class AnswerSummary(TypedDict):
    format_version: int
    page_evidence: Literal[False]
    judging: Mapping[str, str | None] | None
    totals: Mapping[str, int]
    tasks: Sequence[AnswerRow]
    left_out: Sequence[Mapping[Literal["name", "reason"], str]]
