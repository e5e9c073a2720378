"""A `text` check in a screenshot."""

import re
from collections.abc import Sequence

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.matching import Phrase, same_shape
from webwitness_verifier.checks.screenshot.near import places
from webwitness_verifier.checks.screenshot.page import Piece, ScreenPage
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting, quoted


def look_for_text(reading: ScreenshotReading, check: Check) -> Sighting:
    page, phrase, anchor = reading.page, check.phrase(loose=True), Phrase(check.near or "", loose=True)
    found = sorted(page.find(phrase), key=lambda parts: reading.in_field(parts[0]))
    names = list(page.find(anchor)) if check.near else []
    if not found:
        for line in page.lines:
            if line.struck and (span := phrase.find(line.read)):
                return Sighting(False, (reading.cite(line, span),), "it is there, but struck through")
        if rival := _rival(page, names, phrase):
            line, (start, end) = rival
            return Sighting(
                False, (reading.cite(*rival),), f"{anchor} has {quoted(line.text[start:end])} instead"
            )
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


def _rival(page: ScreenPage, names: Sequence[Sequence[Piece]], phrase: Phrase) -> Piece | None:
    """What stands in the phrase's place. Only a miss that has one can contradict the DOM text."""
    if phrase.regex or not names:
        return None
    whole = 0, len(phrase.source)
    others = [
        [(line, span)]
        for line in page.lines
        for span in same_shape(phrase.source, whole, line.text)
        if not any(line is own and span[0] < at[1] and at[0] < span[1] for name in names for own, at in name)
    ]
    for *_, (line, (_, end)) in names:
        if value := re.compile(r": *(\S.*)").match(line.text, end):
            others.append([(line, value.span(1))])
    return next((place.parts[0] for place in places(page, names, others) if place.belongs), None)
