"""A model's findings, once code has checked their quotes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from webwitness.observation.marks import parse_cells, plain_text
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.judges.model.inquiry import as_data
from webwitness_verifier.judges.model.quotes import QuoteError, UnreadQuoteError
from webwitness_verifier.judges.model.reading import ModelReading
from webwitness_verifier.judges.model.replies import Json
from webwitness_verifier.judges.model.sources import Source
from webwitness_verifier.judges.model.stages import prompt


@dataclass(frozen=True)
class ModelFinding:
    claim: Json
    """As the model wrote it."""
    citation: Citation


@dataclass(frozen=True)
class Findings:
    held: Mapping[str, ModelFinding]
    """By id."""
    rejected: Sequence[Json]
    """The claims whose quotes failed, each with `why` and `unread`. No later stage sees them."""
    last_state: Citation
    """For a verdict that has nothing closer to point at."""
    states_read: Sequence[int] = ()

    def cite(self, ids: Iterable[str]) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(self.held[name].citation for name in ids))

    def rejected_for(self, criterion_id: str) -> list[Json]:
        return [claim for claim in self.rejected if criterion_id in claim["criteria"]]

    def as_prompt(self) -> str:
        doubted = sorted({name for claim in self.rejected for name in claim["criteria"]})
        rows = [
            {"states_read": self.states_read},
            *([{"criteria_that_lost_a_finding_to_the_check": doubted}] if doubted else []),
            *({"id": name, **finding.claim} for name, finding in self.held.items()),
        ]
        return f"{prompt('findings')}\n\n{as_data('findings', rows)}"


def check_findings(reading: ModelReading, source: Source, last_state: int) -> Findings:
    quotes = cache(source.quotes)
    held: dict[str, ModelFinding] = {}
    rejected = []
    for row in sorted(reading.claims, key=lambda row: row["state"]):
        claim = {name: row[name] for name in ("state", "quote", "note", "criteria", "stance")}
        state, quote = claim["state"], claim["quote"].strip()
        try:
            citation = quotes(state).check(quote) if quote else quotes(state).whole()
        except QuoteError as error:
            rejected.append({**claim, "why": str(error), "unread": isinstance(error, UnreadQuoteError)})
            continue
        plain = " ".join(filter(None, map(plain_text, parse_cells(quote)))) or quote or None
        citation = replace(citation, checked=bool(quote), claimed=plain, stance=claim["stance"])
        held[f"F{len(held) + 1}"] = ModelFinding(claim, citation)
    read = sorted({state for states in reading.selected.values() for state in states})
    return Findings(held, rejected, replace(quotes(last_state).whole(), checked=False), read)
