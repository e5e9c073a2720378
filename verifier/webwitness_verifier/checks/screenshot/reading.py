"""One screenshot, as the local judge reads it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.entries import entered_texts, may_send
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.masks import fillings, names_of
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.screenshot.masks import Blackout, blackouts, filled
from webwitness_verifier.checks.screenshot.misreadings import near_misses, rewritten, unread_ink, unreadable
from webwitness_verifier.checks.screenshot.page import Piece, ScreenPage
from webwitness_verifier.checks.sightings import Sighting, excerpt, quoted
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.evidence.arms import Action, Screenshot
from webwitness_verifier.evidence.ocr.ocr import image_size
from webwitness_verifier.evidence.ocr.screen import Box, TextLine

# In lines, from a name to ink that could be its value.
_REACH = 10
_TYPES = re.compile("type|write|fill|input|paste")


class ScreenshotReading:
    """OCR runs when the first check needs it."""

    def __init__(
        self,
        state: int,
        screenshot: Screenshot,
        actions: Sequence[Action] = (),
        page: ScreenPage | None = None,
    ) -> None:
        self.state = state
        self._screenshot = screenshot
        self._page = page
        self.flaw = screenshot.flaw
        self._typed = [
            letters for step in actions for text in entered_texts(step) if (letters := squeeze(text))
        ]
        done = [step for step in reversed(actions) if step.state is not None and step.state <= state]
        unsent = takewhile(lambda step: not may_send(step), done)
        typing = (step for step in unsent if _TYPES.search(str(step.action.get("type"))))
        self._unsent = [text for step in typing for text in entered_texts(step) if text.strip()]

    def look(self, check: Check) -> Sighting:
        sighting = check.rules.in_screenshot(self, check)
        if sighting.found or not check.rules.is_words:
            return sighting
        if sighting.found is None:
            return self._masked(check) or sighting
        doubt = self._masked(check) or self._misread(check) or self._unread(check)
        return replace(doubt, subject=sighting.subject) if doubt else sighting

    def _look_at(self, page: ScreenPage, check: Check) -> Sighting:
        return check.rules.in_screenshot(ScreenshotReading(self.state, self._screenshot, page=page), check)

    def _masked(self, check: Check) -> Sighting | None:
        """Could the check hold, were the black boxes lifted?"""
        if not self.blackouts:
            return None
        names = names_of(check)
        unseen = [field for field, name in names.items() if not self.anywhere(Phrase(name, loose=True)).found]
        for guess, phrases in fillings(check, unseen):
            if page := filled(self.page, self.blackouts, guess, phrases):
                sighting = self._look_at(page, guess)
                boxes = [citation.box for citation in sighting.citations if citation.box]
                is_close = boxes and abs(boxes[0][1] - boxes[-1][1]) < 3 * boxes[-1][3]
                if sighting.found or (sighting.found is None and is_close):
                    return Sighting.behind_mask(replace(sighting.citations[0], quote=None))
        return None

    def _misread(self, check: Check) -> Sighting | None:
        """Could the check hold, had OCR slipped where it read nearly the same?"""
        value, names = _phrases(check)
        guess = replace(check, text="misread", regex=None) if value.regex else check
        mended: dict[TextLine, TextLine] = {}
        slips: list[Piece] = []
        for phrase in (value, *names):
            for parts in near_misses(self.page, phrase):
                line, span = parts[0]
                if line not in mended:
                    mended[line] = rewritten(line, span, "misread" if phrase.regex else phrase.source)
                    slips.append(parts[0])
        page = self.page.with_lines([mended.get(line, line) for line in self.page.lines])
        if not slips or self._look_at(page, guess).found is False:
            return None
        line, span = slips[0]
        note = f"OCR read {quoted(line.read[slice(*span)])} in state {self.state}, which may be a misreading"
        return Sighting(None, (self.cite(line, span),), note)

    def _unread(self, check: Check) -> Sighting | None:
        """Could what is missing be in writing that OCR cannot read?"""
        value, names = _phrases(check)
        if why := unreadable([value, *names]):
            return Sighting(None, note=why)
        missing = [phrase for phrase in (value, *names) if not self.anywhere(phrase).found]
        rooms = [unread_ink(self.page, phrase) for phrase in missing or [value]]
        boxes = rooms[0] if all(rooms) else []
        if names and names[0] not in missing:
            homes = [parts[0][0].box for parts in self.page.find(names[0])]
            boxes = [
                box for box in boxes if any(abs(box.top - home.top) < _REACH * home.height for home in homes)
            ]
        note = f"screenshot {self.state} has writing that OCR cannot read"
        return Sighting(None, (self.cite_box(boxes[0]),), note) if boxes else None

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

    @property
    def page(self) -> ScreenPage:
        # Python 3.11's `cached_property` has one lock for all instances, so runs would take turns at OCR.
        self._page = self._page or ScreenPage.of(self._screenshot)
        return self._page

    def anywhere(self, phrase: Phrase) -> Sighting:
        """Whether the words are drawn at all, in a field or not."""
        parts = next(self.page.find(phrase), [])
        return Sighting(bool(parts), tuple(self.cite(*piece) for piece in parts))

    def shown(self, parts: Sequence[Piece], *more: Piece) -> Sighting:
        """Words that were found, which count unless they may only sit in a field."""
        citations = tuple(self.cite(*piece) for piece in (*parts, *more))
        if self.in_field(parts[0]):
            return Sighting(None, citations, f"in screenshot {self.state} it may only sit in a field")
        return Sighting(True, citations)

    def in_field(self, words: Piece) -> bool:
        """Whether the words are in a box drawn as a field is, or in any box if the agent typed them."""
        line, span = words
        page, letters = self.page, squeeze(line.text[slice(*span)])
        if any(
            letters in squeeze(text) or Phrase(text).find(line.text[slice(*span)])
            for text in self._loose_typing
        ):
            return True
        if any(letters in text or (len(text) > 3 and text in letters) for text in self._typed):
            return self._is_boxed(words)
        box = page.box_around(line, span)
        is_coloured = max(line.colour) - min(line.colour) > 70
        if box is None or box not in page.drawing.fields or is_coloured:
            return False
        # A button or a badge fits its words, and a field has room for more.
        return box.right - line.box.right > max(0, line.box.left - box.left) + 2 * line.size

    def _is_boxed(self, words: Piece) -> bool:
        return self.page.box_around(*words, shared=True) is not None or self.page.is_text_area(words[0])

    @cached_property
    def _loose_typing(self) -> list[str]:
        """What was just typed and is in no box. An editor may draw none."""
        places = {text: self.page.find(Phrase(text, loose=True)) for text in self._unsent}
        return [text for text, found in places.items() if not any(self._is_boxed(one[0]) for one in found)]

    def cite(self, line: TextLine, span: Span) -> Citation:
        return replace(self.cite_box(line.span_box(span)), quote=excerpt(line.read, span))

    def cite_box(self, box: Box) -> Citation:
        return Citation(self.state, box=(box.left, box.top, box.width, box.height))


def _phrases(check: Check) -> tuple[Phrase, list[Phrase]]:
    """What is looked for, and the names that say where."""
    return check.phrase(loose=True), [Phrase(name, loose=True) for name in names_of(check).values()]
