"""A `text` check in a screenshot."""

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.near import look_near
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting


def look_for_text(reading: ScreenshotReading, check: Check) -> Sighting:
    phrase = check.phrase(loose=True)
    if check.near:
        anchor = Phrase(check.near, loose=True)
        sighting = look_near(reading.page.lines, phrase, anchor, reading.page.scopes, reading.cite)
    else:
        sighting = reading.anywhere(phrase)
    if not sighting.found and not sighting.citations:
        for line in reading.page.lines:
            if line.struck and not phrase.find(line.text) and (span := phrase.find(line.read)):
                return Sighting(False, (reading.cite(line, span),), "it is there, but struck through")
    return sighting
