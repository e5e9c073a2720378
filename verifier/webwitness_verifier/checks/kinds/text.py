"""`text`: the page shows some words, perhaps `near` others."""

from collections.abc import Iterator

from webwitness.observation.lines import Line
from webwitness.observation.marks import Mark, Parts, plain_text
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.reading import COPIED, DomReading
from webwitness_verifier.checks.dom.scopes import DomPassage
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.near import Neighbourhood, look_near, neighbours
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.screenshot.text import look_for_text
from webwitness_verifier.checks.sightings import Sighting

Match = list[tuple[DomPassage, Span]]
"""The words, and then their anchor if it is on another line."""


class TextKind(Kind):
    takes = ("text", "regex", "near")

    def words(self, check: Check) -> str:
        near = f' near "{check.near}"' if check.near else ""
        return f"{check.phrase()}{near}"

    def in_dom(self, reading: DomReading, check: Check) -> Sighting:
        phrase = check.phrase()
        if check.near:
            sighting = look_near(
                reading.candidates(check), phrase, Phrase(check.near), reading.page.scopes, reading.cite
            )
        else:
            sighting = reading.anywhere(phrase)
        if sighting.found:
            return sighting
        for text, citation in reading.header("title", "event"):
            if in_one_line(text, check):
                return Sighting(True, (citation,))
        return sighting if sighting.citations else _withdrawn(reading, phrase) or sighting

    def in_screenshot(self, reading: ScreenshotReading, check: Check) -> Sighting:
        return look_for_text(reading, check)


def places(reading: DomReading, check: Check) -> Iterator[Match]:
    """Every line that satisfies a `text` check by itself or with its anchor."""
    phrase, passages = check.phrase(), reading.candidates(check)
    if not check.near:
        yield from ([(item, span)] for item in passages if (span := phrase.find(item.text)))
        return
    for found in neighbours(passages, phrase, Phrase(check.near), reading.page.scopes):
        if found.item and found.is_match:
            anchor = [] if found.item is found.home else [(found.home, found.at)]
            yield [(found.item, found.span), *anchor]


def in_one_line(text: str, check: Check) -> bool:
    """Whether a title or an event satisfies a `text` check. A copy does only if the check asks for one."""
    if text.startswith(COPIED) and "clipboard" not in f"{check.phrase().source} {check.near}".casefold():
        return False
    if not check.near:
        return check.phrase().find(text) is not None
    line = DomPassage(Line(0, text, "screen", (), "", text), text)
    found = neighbours([line], check.phrase(), Phrase(check.near), lambda home, _: [Neighbourhood([home])])
    return any(neighbour.is_match for neighbour in found)


def _withdrawn(reading: DomReading, phrase: Phrase) -> Sighting | None:
    """Explain a miss that a search of the file would seem to contradict."""
    for line in (passage.line for passage in reading.page.candidates(phrase)):
        if "[struck" in line.content or "[hidden" in line.content:
            for mark in (mark for cell in line.cells for mark in _unsaid(cell)):
                if phrase.find(plain_text(mark.content)):
                    how = "hidden" if mark.hidden else "struck through"
                    return Sighting(False, (reading.cite_mark(line, mark),), f"it is there, but {how}")
    return None


def _unsaid(parts: Parts) -> Iterator[Mark]:
    for part in parts:
        if isinstance(part, Mark):
            yield from [part] if part.hidden or part.kind == "struck" else _unsaid(part.content)
