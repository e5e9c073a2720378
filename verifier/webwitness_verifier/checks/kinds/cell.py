"""`cell`: a table holds some text where a `row` and a `column` cross."""

from functools import partial

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom import tables as dom_tables
from webwitness_verifier.checks.dom.reading import DomReading
from webwitness_verifier.checks.dom.text import shown
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.screenshot.tables import look_in_cell
from webwitness_verifier.checks.sightings import Sighting, quoted


class CellKind(Kind):
    needs = ("row", "column")
    needs_marks = True

    def words(self, check: Check) -> str:
        return f'{check.phrase()} in row "{check.row}", column "{check.column}"'

    def in_dom(self, reading: DomReading, check: Check) -> Sighting:
        return shown(reading, check.phrase(), partial(_look, check))

    def in_screenshot(self, reading: ScreenshotReading, check: Check) -> Sighting:
        return look_in_cell(reading, check)


def _look(check: Check, reading: DomReading) -> Sighting:
    page, phrase = reading.page, check.phrase()
    name, column = Phrase(check.row or ""), Phrase(check.column or "")
    places = dom_tables.find_cells(page.rows, name, column) or dom_tables.find_cells(
        page.loose_rows, name, column
    )
    cells = [page.passage(row.source).cell(index) for row, index in places]
    for cell in cells:
        if span := phrase.find(cell.text):
            return Sighting(True, (reading.cite(cell, span),))
    for cell in cells:
        citation = reading.cite(cell, (0, len(cell.text)))
        return Sighting(False, (citation,), f"the cell holds {quoted(cell.text) if cell.text else 'nothing'}")
    named = [item for item in page.candidates(name) if name.find(item.text)]
    rows = [item for item in named if item.line.marker.startswith("|")]
    note = "its table has no such column" if rows else "no table has that row"
    # A row that lacks the text is no matter of spelling, but a header that has the row's name may be.
    may_hold = [item for item in named if item.line.marker != "|" or phrase.find(item.text)]
    if not may_hold or not reading.anywhere(phrase).found:
        return Sighting(False, note=note)
    stray = f"state {reading.state} has {name} and {phrase}, but {note}; correct the names, or use `near`"
    return Sighting(False, note=note, stray=stray)
