"""One screenshot, as the local judge reads it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.folding import fold
from webwitness_verifier.checks.masks import fillings, names_of
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.near import pieces
from webwitness_verifier.checks.screenshot.masks import Blackout, blackouts, filled
from webwitness_verifier.checks.screenshot.scopes import ScreenPage
from webwitness_verifier.checks.sightings import Sighting, excerpt, quoted
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.ocr import image_size, read_screen
from webwitness_verifier.evidence.ocr.screen import Box, TextLine

_LOOK_ALIKES = str.maketrans("o|il", "0111", " \n")


class ScreenshotReading:
    """OCR runs when the first check needs it."""

    def __init__(self, state: int, screenshot: Screenshot) -> None:
        self.state = state
        self._screenshot = screenshot

    def look(self, check: Check) -> Sighting:
        sighting = check.rules.in_screenshot(self, check)
        if sighting.found is not False or not check.rules.is_words:
            return sighting
        return self._masked(check) or self._with_doubt(sighting, check)

    def _masked(self, check: Check) -> Sighting | None:
        """Could the check hold, were the black boxes lifted?"""
        if not self.blackouts:
            return None
        names = names_of(check)
        unseen = [field for field, name in names.items() if not self.anywhere(Phrase(name, loose=True)).found]
        for guess, phrases in fillings(check, unseen):
            if page := filled(self.page, self.blackouts, guess, phrases):
                reading = ScreenshotReading(self.state, self._screenshot)
                reading.page = page
                if (sighting := guess.rules.in_screenshot(reading, guess)).found:
                    return Sighting.behind_mask(replace(sighting.citations[0], quote=None))
        return None

    @cached_property
    def blackouts(self) -> list[Blackout]:
        if not self._screenshot.painted:
            return []
        # OpenCV is slow to load.
        from webwitness_verifier.evidence.ocr.blackouts import black_areas

        return list(blackouts(self.page, black_areas(self._screenshot)))

    def whole(self) -> Citation:
        return Citation(self.state, box=(0, 0, *image_size(self._screenshot)))

    def caveats(self) -> list[str]:
        return []

    @property
    def lines(self) -> Sequence[TextLine]:
        return self.page.lines

    def reads_at(self, text: str, box: Sequence[int]) -> bool:
        """Whether OCR read this text in a box, given as x, y, width and height."""
        area = Box(box[0], box[1], box[0] + box[2], box[1] + box[3])
        lines = "\n".join(line.text for line in self.page.lines if line.box.overlap(area))
        return Phrase(text, loose=True).find(lines) is not None

    @cached_property
    def page(self) -> ScreenPage:
        return ScreenPage(read_screen(self._screenshot))

    def anywhere(self, phrase: Phrase) -> Sighting:
        for line in self.page.lines:
            if span := phrase.find(line.text):
                return Sighting(True, (self.cite(line, span),))
        for lines in self.page.stretches():
            # A regular expression stays on one row, where `.*` cannot join unrelated facts.
            wrapped = not lines[0].box.level_with(lines[1].box)
            if not (wrapped and phrase.regex) and (
                span := phrase.find("\n".join(line.text for line in lines))
            ):
                return Sighting(True, tuple(self.cite(*piece) for piece in pieces(lines, span)))
        return Sighting(False)

    def _with_doubt(self, miss: Sighting, check: Check) -> Sighting:
        """OCR errs, so a miss proves no absence if it read nothing, or nearly the text itself."""
        if not self.page.lines:
            return replace(miss, doubt=f"OCR read nothing at all in state {self.state}")
        phrase = check.phrase(loose=True)
        if phrase.regex or any(phrase.find(line.read) for line in self.page.lines):
            return miss
        for line in self.page.lines:
            if span := _near_miss(phrase.source, line):
                read = quoted(line.read[span[0] : span[1]])
                doubt = f"OCR read {read} in state {self.state}, which may be a misreading of it"
                closest = Sighting(False, (self.cite(line, span),), f"the closest is {read}")
                return replace(miss if miss.citations else closest, doubt=doubt)
        return miss

    def cite(self, line: TextLine, span: Span) -> Citation:
        box = line.span_box(span)
        return Citation(
            self.state, quote=excerpt(line.read, span), box=(box.left, box.top, box.width, box.height)
        )


def as_ocr_confuses(text: str) -> str:
    return fold(text).text.translate(_LOOK_ALIKES)


def _near_miss(wanted: str, line: TextLine) -> Span | None:
    """Words that differ from the wanted text only as a misreading would. Other digits are another number."""
    target, count = as_ocr_confuses(wanted), len(wanted.split())
    words = line.words()
    for first in range(len(words)):
        for last in range(first + max(0, count - 2), min(len(words), first + count + 1)):
            span = words[first][0], words[last][1]
            text = line.text[span[0] : span[1]]
            read = as_ocr_confuses(text.strip(".,:;!?()"))
            if read == target:
                return span
            alike = abs(len(read) - len(target)) <= 1 and re.findall(r"\d", text) == re.findall(r"\d", wanted)
            if alike and len(target) >= 5 and SequenceMatcher(None, read, target).ratio() >= 0.8:
                return span
    return None
