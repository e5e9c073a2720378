"""`cell`: a table holds some text where a `row` and a `column` cross."""

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom import tables as dom_tables
from webwitness_verifier.checks.dom.reading import DomReading
from webwitness_verifier.checks.dom.scopes import DomPassage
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
        name = Phrase(check.row or "")
        column = Phrase(check.column or "")
        places = dom_tables.find_cells(reading.page.rows, name, column) or dom_tables.find_cells(
            reading.page.loose_rows, name, column
        )
        cells = [(row, row.cells[index]) for row, index in places]
        for row, cell in cells:
            if span := check.phrase().find(cell):
                return Sighting(True, (reading.cite(DomPassage(row.source, cell), span),))
        for row, cell in cells:
            citation = reading.cite(DomPassage(row.source, cell), (0, len(cell)))
            return Sighting(False, (citation,), f"the cell holds {quoted(cell) if cell else 'nothing'}")
        for row in reading.page.rows:
            if any(map(name.find, row.cells)):
                return Sighting(
                    False, (reading.quote(row.headers[-1].source, ""),), "its table has no such column"
                )
        return Sighting(False, note="no table has that row")

    def in_screenshot(self, reading: ScreenshotReading, check: Check) -> Sighting:
        return look_in_cell(reading, check)
