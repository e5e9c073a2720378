"""One screenshot, as the local judge reads it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property

from webwitness_verifier.checks.masks import fillings, names_of
from webwitness_verifier.checks.near import look_near, pieces
from webwitness_verifier.checks.screenshot.masks import MAX_FIELD_HEIGHT, Blackout, blackouts, filled, labels
from webwitness_verifier.checks.screenshot.scopes import ScreenPage
from webwitness_verifier.checks.screenshot.tables import find_cells
from webwitness_verifier.checks.sightings import Sighting, Subject, excerpt, quoted
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.ocr import image_size, read_screen
from webwitness_verifier.evidence.ocr.screen import Box, TextLine
from webwitness_verifier.rubrics.folding import fold
from webwitness_verifier.rubrics.matching import Phrase, Span, bare_label
from webwitness_verifier.rubrics.reading import Check

# Browsers draw a placeholder in mid grey, about 140 from white.
_PLACEHOLDER_CONTRAST = 160
_MAX_LABEL_GAP = 1.5
_LOOK_ALIKES = str.maketrans("o|il", "0111", " \n")


class ScreenshotReading:
    """OCR runs when the first check needs it."""

    def __init__(self, state: int, screenshot: Screenshot) -> None:
        self._state = state
        self._screenshot = screenshot

    def look(self, check: Check) -> Sighting:
        if check.kind == "url":
            return Sighting(None, note="a screenshot does not show the address")
        if check.kind == "control":
            return self._control(check)
        sighting = self._look(check)
        if sighting.found is not False:
            return sighting
        return self._masked(check) or self._with_doubt(sighting, check)

    def _look(self, check: Check) -> Sighting:
        return self._cell(check) if check.kind == "cell" else self._text(check)

    def _masked(self, check: Check) -> Sighting | None:
        """Could the check hold, were the black boxes lifted?"""
        if not self._blackouts:
            return None
        names = names_of(check)
        unseen = [
            field for field, name in names.items() if not self._anywhere(Phrase(name, loose=True)).found
        ]
        for guess, phrases in fillings(check, unseen):
            if page := filled(self._page, self._blackouts, guess, phrases):
                reading = ScreenshotReading(self._state, self._screenshot)
                reading._page = page
                if (sighting := reading._look(guess)).found:
                    return Sighting.behind_mask(replace(sighting.citations[0], quote=None))
        return None

    @cached_property
    def _blackouts(self) -> list[Blackout]:
        if not self._screenshot.painted:
            return []
        # OpenCV is slow to load.
        from webwitness_verifier.evidence.ocr.blackouts import black_areas

        return list(blackouts(self._page, black_areas(self._screenshot)))

    def whole(self) -> Citation:
        return Citation(self._state, box=(0, 0, *image_size(self._screenshot)))

    def caveats(self) -> list[str]:
        return []

    @property
    def lines(self) -> Sequence[TextLine]:
        return self._page.lines

    def reads_at(self, text: str, box: Sequence[int]) -> bool:
        """Whether OCR read this text in a box, given as x, y, width and height."""
        area = Box(box[0], box[1], box[0] + box[2], box[1] + box[3])
        lines = "\n".join(line.text for line in self._page.lines if line.box.overlap(area))
        return Phrase(text, loose=True).find(lines) is not None

    @cached_property
    def _page(self) -> ScreenPage:
        return ScreenPage(read_screen(self._screenshot))

    def _text(self, check: Check) -> Sighting:
        phrase = check.phrase(loose=True)
        if check.near:
            anchor = Phrase(check.near, loose=True)
            sighting = look_near(self._page.lines, phrase, anchor, self._page.scopes, self._cite)
        else:
            sighting = self._anywhere(phrase)
        if not sighting.found and not sighting.citations:
            for line in self._page.lines:
                if line.struck and not phrase.find(line.text) and (span := phrase.find(line.read)):
                    return Sighting(False, (self._cite(line, span),), "it is there, but struck through")
        return sighting

    def _anywhere(self, phrase: Phrase) -> Sighting:
        for line in self._page.lines:
            if span := phrase.find(line.text):
                return Sighting(True, (self._cite(line, span),))
        for lines in self._page.stretches():
            # A regular expression stays on one row, where `.*` cannot join unrelated facts.
            wrapped = not lines[0].box.level_with(lines[1].box)
            if not (wrapped and phrase.regex) and (
                span := phrase.find("\n".join(line.text for line in lines))
            ):
                return Sighting(True, tuple(self._cite(*piece) for piece in pieces(lines, span)))
        return Sighting(False)

    def _cell(self, check: Check) -> Sighting:
        row, column = Phrase(check.row or "", loose=True), Phrase(check.column or "", loose=True)
        cells = find_cells(self._page, row, column)
        for line, (start, end) in cells:
            for span in check.phrase(loose=True).spans(line.text):
                if start <= span[0] and span[1] <= end:
                    return Sighting(True, (self._cite(line, span),))
        for line, (start, end) in cells:
            text = line.text[start:end].strip()
            note = f"the cell holds {quoted(text) if text else 'only struck text'}"
            return Sighting(False, (self._cite(line, (start, end)),), note)
        for line in self._page.lines:
            if at := row.find(line.text):
                return Sighting(False, (self._cite(line, at),), "the row is there, but not under that header")
        return Sighting(False, note="that row is not there")

    def _control(self, check: Check) -> Sighting:
        if check.state or not check.has_value:
            what = f"whether a control is {check.state}" if check.state else "what is a control"
            return Sighting(None, note=f"OCR reads text, and cannot tell {what}", subject=Subject())
        label = Phrase(bare_label(check.label or ""), loose=True)
        for box in (one.box for one in self._blackouts):
            if any(
                label.find(line.text) for line in labels(self._page, box) if line.box.level_with(box)
            ) or any(field.overlap(box) for field in self._fields(label)):
                citation = Citation(self._state, box=(box.left, box.top, box.width, box.height))
                return Sighting.behind_mask(citation, Subject("field"))
        fields = [] if check.near else list(self._fields(label))
        texts = [text for field in fields for text in list(self._text_inside(field))[:1]]
        if len(texts) == 1:
            sighting = self._value(check, *texts[0])
        else:
            sighting = Sighting(None, note=f"OCR cannot pick out that field's text in state {self._state}")
        # Only a box that holds the value is surely the field: the others may be a table's cells.
        return replace(sighting, subject=Subject("field", bool(sighting.found)) if fields else None)

    def _value(self, check: Check, line: TextLine, span: Span) -> Sighting:
        # A list's arrow is read as a letter or a sign.
        shown = re.sub(r"\s+[vV]$|\s*[∨⌄˅▼▾√✓~]$", "", line.text[span[0] : span[1]])
        citations = (self._cite(line, span),)
        if line.contrast < _PLACEHOLDER_CONTRAST:
            return Sighting(None, citations, f"{quoted(shown)} is faint, and may be a placeholder")
        phrase = check.phrase(loose=True)
        if phrase.find(shown) if phrase.regex else phrase.equals(shown):
            return Sighting(True, citations)
        if _squeezed(shown) in _squeezed(phrase.source) or re.fullmatch(r"[•●·.*\s]+", shown):
            return Sighting(None, citations, f"the field shows {quoted(shown)}, which may not be all of it")
        return Sighting(False, citations, f"the field shows {quoted(shown)}")

    def _fields(self, label: Phrase) -> Iterator[Box]:
        """The box that is right of the label, or else just under it."""
        boxes = [panel for panel in self._page.panels if panel.height <= MAX_FIELD_HEIGHT]
        for line in self._page.lines:
            for span in label.spans(line.text):
                at = line.span_box(span)
                free = [box for box in boxes if not box.holds(at)]
                if not label.equals(_text_outside(line, span, free)):
                    continue
                beside = [box for box in free if box.level_with(at) and box.left > at.left]
                under = [
                    box
                    for box in free
                    if at.middle < box.top <= at.bottom + 2 * line.size
                    and abs(box.left - at.left) <= line.size
                ]
                # With its field or its value right beside it, what is under a label is the next row.
                following = [
                    *beside,
                    *(
                        other.box
                        for other in self._page.row(line)
                        if other.box.left > at.left and other is not line
                    ),
                ]
                if any(box.left - at.right <= _MAX_LABEL_GAP * line.size for box in following):
                    under = []
                field = min(under or beside, key=lambda box: box.left, default=None)
                if field and not self._stands_between(line, at, field):
                    yield field

    def _stands_between(self, label: TextLine, at: Box, field: Box) -> bool:
        return any(at.right < line.box.left < line.box.right < field.left for line in self._page.row(label))

    def _text_inside(self, field: Box) -> Iterator[tuple[TextLine, Span]]:
        for line in sorted(self._page.lines, key=lambda line: line.box.left):
            inside = [index for index, x in enumerate(line.centres) if field.left <= x <= field.right]
            if inside and field.top <= line.box.middle <= field.bottom:
                yield line, (inside[0], inside[-1] + 1)

    def _with_doubt(self, miss: Sighting, check: Check) -> Sighting:
        """OCR errs, so a miss proves no absence if it read nothing, or nearly the text itself."""
        if not self._page.lines:
            return replace(miss, doubt=f"OCR read nothing at all in state {self._state}")
        phrase = check.phrase(loose=True)
        if phrase.regex or any(phrase.find(line.read) for line in self._page.lines):
            return miss
        for line in self._page.lines:
            if span := _near_miss(phrase.source, line):
                read = quoted(line.read[span[0] : span[1]])
                doubt = f"OCR read {read} in state {self._state}, which may be a misreading of it"
                closest = Sighting(False, (self._cite(line, span),), f"the closest is {read}")
                return replace(miss if miss.citations else closest, doubt=doubt)
        return miss

    def _cite(self, line: TextLine, span: Span) -> Citation:
        box = line.span_box(span)
        return Citation(
            self._state, quote=excerpt(line.read, span), box=(box.left, box.top, box.width, box.height)
        )


def _text_outside(line: TextLine, span: Span, boxes: Sequence[Box]) -> str:
    """The stretch of the line around the span that lies in none of the boxes."""
    level = [box for box in boxes if box.top <= line.box.middle <= box.bottom]
    boxed = [
        index for index, x in enumerate(line.centres) if any(box.left <= x <= box.right for box in level)
    ]
    start = max((index + 1 for index in boxed if index < span[0]), default=0)
    return line.text[start : min((index for index in boxed if index >= span[1]), default=len(line.text))]


def _squeezed(text: str) -> str:
    return fold(text).text.translate(_LOOK_ALIKES)


def _near_miss(wanted: str, line: TextLine) -> Span | None:
    """Words that differ from the wanted text only as a misreading would. Other digits are another number."""
    target, count = _squeezed(wanted), len(wanted.split())
    words = line.words()
    for first in range(len(words)):
        for last in range(first + max(0, count - 2), min(len(words), first + count + 1)):
            span = words[first][0], words[last][1]
            text = line.text[span[0] : span[1]]
            read = _squeezed(text.strip(".,:;!?()"))
            if read == target:
                return span
            alike = abs(len(read) - len(target)) <= 1 and re.findall(r"\d", text) == re.findall(r"\d", wanted)
            if alike and len(target) >= 5 and SequenceMatcher(None, read, target).ratio() >= 0.8:
                return span
    return None
