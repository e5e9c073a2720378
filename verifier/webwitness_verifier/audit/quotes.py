"""Turning a judge's checked quotes into checks, for a criterion that lists none."""

import re
from collections.abc import Iterator

from webwitness.observation.marks import Mark, parse_cells, plain_text, walk_marks
from webwitness_verifier.audit.observed import event_text
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.results.types import Cited, JudgedCriterion

_STATES = (
    "checked",
    "unchecked",
    "mixed",
    "selected",
    "pressed",
    "unpressed",
    "expanded",
    "collapsed",
    "disabled",
)
_LINE_START = re.compile(r"^[ -]*(?:#{1,6} |\|= |\| )|^ *(?:- )+")


def checked_quotes(criterion: JudgedCriterion) -> list[Cited]:
    """The citations of the page that code has checked. Those given only as context count if no other does."""
    rows = [
        row
        for row in criterion["citations"]
        if row.get("checked") and row["source"] != "answer" and row.get("quote")
    ]
    return [row for row in rows if row.get("stance") != "context"] or rows


def checks_of(citation: Cited) -> list[Check]:
    quote = (citation.get("claimed") or citation["quote"]).strip()
    if citation["source"] == "url":
        return [Check("url", quote.removeprefix("url: "))]
    if citation["source"] in ("title", "event"):
        quote = event_text(quote) or re.sub(r"^(title|event): ", "", quote)
    # The plain words of a quote leave out a control's state, which the stored line has.
    marks = [mark for cell in parse_cells(citation["quote"]) for mark in walk_marks(cell)]
    controls = [check for check in map(_control, marks) if check and Phrase(check.label or "").find(quote)]
    if controls and citation["source"] == "page":
        return controls
    return [check for line in quote.splitlines() for check in _checks_of_line(_LINE_START.sub("", line))]


def _control(mark: Mark) -> Check | None:
    state, value = next((flag for flag in _STATES if flag in mark.flags), None), next(iter(mark.values), None)
    return (
        Check("control", label=mark.labels[0], state=state, value=value, when="any")
        if mark.labels and (state or value)
        else None
    )


def _checks_of_line(line: str) -> Iterator[Check]:
    """The pieces of one line belong together, so each must be near the first."""
    anchor = None
    for cell in parse_cells(line):
        if squeeze(text := plain_text(cell)):
            yield Check("text", text, near=anchor)
            anchor = anchor or text
