"""A `text` check in a screenshot."""

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.screenshot.near import places
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting


def look_for_text(reading: ScreenshotReading, check: Check) -> Sighting:
    page, phrase, anchor = reading.page, check.phrase(loose=True), Phrase(check.near or "", loose=True)
    found = sorted(page.find(phrase), key=lambda parts: reading.in_field(parts[0]))
    names = list(page.find(anchor)) if check.near else []
    if not found:
        for line in page.lines:
            if line.struck and (span := phrase.find(line.read)):
                return Sighting(False, (reading.cite(line, span),), "it is there, but struck through")
        if names:
            return Sighting(False, (reading.cite(*names[0][0]),), f"{anchor} is there without it")
    if check.near and not names:
        return Sighting(False, note=f"{anchor} is not there{'' if found else ' either'}")
    if not check.near:
        return reading.shown(found[0]) if found else Sighting(False)
    ranked = sorted(places(page, names, found), key=lambda place: (not place.belongs, place.belongs is False))
    best = next((one for one in ranked if one.belongs and not reading.in_field(one.parts[0])), ranked[0])
    cited = tuple(reading.cite(*piece) for piece in best.parts)
    if best.belongs:
        return reading.shown(best.parts, *([] if best.name[0] is best.parts[0][0] else [best.name]))
    if best.belongs is None:
        note = f"screenshot {reading.state} has both, but no line, row or panel ties them"
        return Sighting(None, (*cited, reading.cite(*best.name)), note)
    return Sighting(False, (*cited, reading.cite(*best.name)), "it is there, but belongs to something else")
