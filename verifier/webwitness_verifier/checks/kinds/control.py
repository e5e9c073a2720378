"""`control`: the control with a `label` is in a `state`, or has a `value`."""

from collections.abc import Mapping
from typing import Any

from webwitness.observation.lines import Line
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.controls import (
    Control,
    find_controls,
    may_be_colour,
    may_be_like_siblings,
    meant,
    subject_of,
)
from webwitness_verifier.checks.dom.reading import DomReading
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.matching import Phrase, bare_label
from webwitness_verifier.checks.screenshot.controls import look_at_control
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting


class ControlKind(Kind):
    needs = ("label",)
    takes = ("state", "value", "regex", "near")
    value_field = "value"
    when = "last"
    is_words = False
    needs_marks = True

    def fault(self, row: Mapping[str, Any]) -> str | None:
        asks = row.keys() & {"state", "value", "regex"} or row.get("absent")
        return None if asks else "kind 'control' needs 'state', 'value' or 'regex'"

    def words(self, check: Check) -> str:
        state = f" {check.state}" if check.state else ""
        value = f" set to {check.phrase()}" if check.has_value else ""
        near = f' near "{check.near}"' if check.near else ""
        return f'control "{check.label}"{state}{value}{near}'

    def phrases(self, check: Check) -> list[Phrase]:
        return [Phrase(text) for text in (bare_label(check.label or ""), check.near) if text]

    def in_dom(self, reading: DomReading, check: Check) -> Sighting:
        controls = meant(_controls(reading, check), check)
        if may_be_like_siblings(controls, check, reading.observation.lines):
            note = (
                f"state {reading.state} marks a look only where siblings differ, and does not mark this one"
            )
            return Sighting(None, note=note, subject=subject_of(controls, check))
        if not controls:
            return Sighting(False, note=f"no control has that label{' there' if check.near else ''}")
        answers = [control.holds(check) for control in controls]
        citations = tuple(reading.cite_mark(control.source, control.mark) for control in controls[:3])
        subject = subject_of(controls, check)
        if set(answers) == {None}:
            return Sighting.behind_mask(citations[0], subject)
        if len(set(answers)) > 1:
            note = f"in state {reading.state}, {len(controls)} controls fit that label and differ; add `near`"
            return Sighting(None, citations, note, subject=subject)
        if may_be_colour(controls[0], check, reading.observation.lines):
            role = controls[0].mark.kind
            note = f"state {reading.state} marks no {role} as chosen, and may show that by colour"
            return Sighting(None, citations[:1], note, subject=subject)
        return Sighting(answers[0], citations[:1], controls[0].describe(check), subject=subject)

    def in_screenshot(self, reading: ScreenshotReading, check: Check) -> Sighting:
        return look_at_control(reading, check)


def _controls(reading: DomReading, check: Check) -> list[Control[Line]]:
    label = Phrase(bare_label(check.label or ""))
    named = [passage.line for passage in reading.page.candidates(label)]
    in_table = any(line.marker.startswith("|") for line in named)
    rows = {row.source: row for row in reading.page.rows} if in_table else {}
    if not check.near:
        under = [line for line, row in rows.items() if any(head.source in named for head in row.headers)]
        return find_controls(dict.fromkeys([*named, *under]), check, rows)
    controls = []
    for home in reading.page.candidates(Phrase(check.near)):
        if at := Phrase(check.near).find(home.text):
            scopes = ([item.line for item in scope.passages] for scope in reading.page.scopes(home, at))
            controls += next(filter(None, (find_controls(lines, check, rows) for lines in scopes)), [])
    return controls
