"""Choosing the few criteria that the terminal shows of an audit."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest

from webwitness_verifier.evidence.arms import ARMS
from webwitness_verifier.results.corrections import audit_of
from webwitness_verifier.results.types import ReviewedCriterion

NamedRow = tuple[str, ReviewedCriterion]
"""A run's name, and one of its criteria."""

_LISTED = 5
_LOST = "Criteria whose evidence was lost"
_DISPUTED = "Verifier mistakes, and other disagreements of the arms"
_OPEN = "Criteria of which the audit cannot tell"


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[NamedRow]
    total: int


def shortlist(rows: Iterable[NamedRow]) -> list[Section]:
    """A section takes one criterion of each kind in turn, so that a common kind cannot hide a rare one."""
    totals = dict.fromkeys((_LOST, _DISPUTED, _OPEN), 0)
    kinds: dict[str, dict[object, list[NamedRow]]] = {title: defaultdict(list) for title in totals}
    for name, row in rows:
        found = tuple((audit_of(row[arm])["finding"], audit_of(row[arm])["cause"]) for arm in ARMS)
        if title := _title(found, row["agree"]):
            totals[title] += 1
            if len(alike := kinds[title][found]) < _LISTED:
                alike.append((name, row))
    return [
        Section(title, [*filter(None, chain(*zip_longest(*kinds[title].values())))][:_LISTED], total)
        for title, total in totals.items()
        if total
    ]


def _title(found: tuple[tuple[str, str | None], ...], agree: bool | None) -> str | None:
    """That no screenshot shows an address says nothing about the run, and nor does the disagreement."""
    findings = {finding for finding, cause in found if cause != "url"}
    if "lost" in findings:
        return _LOST
    if "missed" in findings:
        return _DISPUTED
    if "undetermined" in findings:
        return _OPEN
    return _DISPUTED if agree is False and ("lost", "url") not in found else None
