"""`text`: the page shows some words, perhaps `near` others."""

from dataclasses import replace
from functools import partial

from webwitness.observation.lines import Line
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.page import DomPassage
from webwitness_verifier.checks.dom.reading import COPIED, DomReading
from webwitness_verifier.checks.dom.scopes import are_peers, scopes
from webwitness_verifier.checks.dom.text import shown, withdrawn
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.near import Neighbourhood, look_near, neighbours
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.screenshot.text import look_for_text
from webwitness_verifier.checks.sightings import Sighting

# The recorder reports these events, and the page does not show them.
_UNSHOWN = ("http", "tab")
# These were over when the state was taken.
_GONE = ("toast", "alert", "confirm", "prompt", "beforeunload")


class TextKind(Kind):
    takes = ("text", "regex", "near")

    def words(self, check: Check) -> str:
        near = f' near "{check.near}"' if check.near else ""
        return f"{check.phrase()}{near}"

    def in_dom(self, reading: DomReading, check: Check) -> Sighting:
        phrase = check.phrase()
        sighting = shown(reading, phrase, partial(_look, check))
        if sighting.found:
            return sighting
        left_out = (*_UNSHOWN, *(_GONE if check.when == "final" else ()))
        for text, citation in reading.header("title", "event", but=left_out):
            if in_one_line(text, check):
                return Sighting(True, (citation,))
        if sighting.citations:
            return sighting
        for text, citation in reading.header("event", but=_UNSHOWN):
            if in_one_line(text, check):
                return Sighting(
                    False, (citation,), 'a message had it, and has gone; "when": "any" counts that'
                )
        if check.near and not check.absent and shown(reading, phrase, lambda one: one.anywhere(phrase)).found:
            stray = f'state {reading.state} has {phrase}, but no state has "{check.near}"; check its spelling'
            return replace(sighting, stray=stray)
        return withdrawn(reading, phrase) or sighting

    def in_screenshot(self, reading: ScreenshotReading, check: Check) -> Sighting:
        return look_for_text(reading, check)


def _look(check: Check, reading: DomReading) -> Sighting:
    if not check.near:
        return reading.anywhere(check.phrase())
    around = partial(scopes, reading.page)
    return look_near(
        reading.candidates(check), check.phrase(), Phrase(check.near), around, reading.cite, are_peers
    )


def in_one_line(text: str, check: Check) -> bool:
    """Whether a title or an event satisfies a `text` check. A copy does only if the check asks for one."""
    if text.startswith(COPIED) and "clipboard" not in f"{check.phrase().source} {check.near}".casefold():
        return False
    if not check.near:
        return check.phrase().find(text) is not None
    line = DomPassage(Line(0, text, "screen", (), "", text), text)
    found = neighbours([line], check.phrase(), Phrase(check.near), lambda home, _: [Neighbourhood([home])])
    return any(neighbour.is_match and neighbour.sure for neighbour in found)
