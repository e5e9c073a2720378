"""A `control` check in a screenshot."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.matching import Phrase, Span, bare_label
from webwitness_verifier.checks.screenshot.masks import MAX_FIELD_HEIGHT, labels
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading, as_ocr_confuses
from webwitness_verifier.checks.sightings import Sighting, Subject, quoted
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.evidence.ocr.screen import Box, TextLine

# Browsers draw a placeholder in mid grey, about 140 from white.
_PLACEHOLDER_CONTRAST = 160
_MAX_LABEL_GAP = 1.5


def look_at_control(reading: ScreenshotReading, check: Check) -> Sighting:
    if check.state or not check.has_value:
        what = f"whether a control is {check.state}" if check.state else "what is a control"
        return Sighting(None, note=f"OCR reads text, and cannot tell {what}", subject=Subject())
    label = Phrase(bare_label(check.label or ""), loose=True)
    for box in (one.box for one in reading.blackouts):
        if any(
            label.find(line.text) for line in labels(reading.page, box) if line.box.level_with(box)
        ) or any(field.overlap(box) for field in _fields(reading, label)):
            citation = Citation(reading.state, box=(box.left, box.top, box.width, box.height))
            return Sighting.behind_mask(citation, Subject("field"))
    fields = [] if check.near else list(_fields(reading, label))
    texts = [text for field in fields for text in list(_text_inside(reading, field))[:1]]
    if len(texts) == 1:
        sighting = _value(reading, check, *texts[0])
    else:
        sighting = Sighting(None, note=f"OCR cannot pick out that field's text in state {reading.state}")
    # Only a box that holds the value is surely the field: the others may be a table's cells.
    return replace(sighting, subject=Subject("field", bool(sighting.found)) if fields else None)


def _value(reading: ScreenshotReading, check: Check, line: TextLine, span: Span) -> Sighting:
    # A list's arrow is read as a letter or a sign.
    shown = re.sub(r"\s+[vV]$|\s*[∨⌄˅▼▾√✓~]$", "", line.text[span[0] : span[1]])
    citations = (reading.cite(line, span),)
    if line.contrast < _PLACEHOLDER_CONTRAST:
        return Sighting(None, citations, f"{quoted(shown)} is faint, and may be a placeholder")
    phrase = check.phrase(loose=True)
    if phrase.find(shown) if phrase.regex else phrase.equals(shown):
        return Sighting(True, citations)
    if as_ocr_confuses(shown) in as_ocr_confuses(phrase.source) or re.fullmatch(r"[•●·.*\s]+", shown):
        return Sighting(None, citations, f"the field shows {quoted(shown)}, which may not be all of it")
    return Sighting(False, citations, f"the field shows {quoted(shown)}")


def _fields(reading: ScreenshotReading, label: Phrase) -> Iterator[Box]:
    """The box that is right of the label, or else just under it."""
    boxes = [panel for panel in reading.page.panels if panel.height <= MAX_FIELD_HEIGHT]
    for line in reading.page.lines:
        for span in label.spans(line.text):
            at = line.span_box(span)
            free = [box for box in boxes if not box.holds(at)]
            if not label.equals(_text_outside(line, span, free)):
                continue
            beside = [box for box in free if box.level_with(at) and box.left > at.left]
            under = [
                box
                for box in free
                if at.middle < box.top <= at.bottom + 2 * line.size and abs(box.left - at.left) <= line.size
            ]
            # With its field or its value right beside it, what is under a label is the next row.
            following = [
                *beside,
                *(
                    other.box
                    for other in reading.page.row(line)
                    if other.box.left > at.left and other is not line
                ),
            ]
            if any(box.left - at.right <= _MAX_LABEL_GAP * line.size for box in following):
                under = []
            field = min(under or beside, key=lambda box: box.left, default=None)
            if field and not _stands_between(reading, line, at, field):
                yield field


def _stands_between(reading: ScreenshotReading, label: TextLine, at: Box, field: Box) -> bool:
    return any(at.right < line.box.left < line.box.right < field.left for line in reading.page.row(label))


def _text_inside(reading: ScreenshotReading, field: Box) -> Iterator[tuple[TextLine, Span]]:
    for line in sorted(reading.page.lines, key=lambda line: line.box.left):
        inside = [index for index, x in enumerate(line.centres) if field.left <= x <= field.right]
        if inside and field.top <= line.box.middle <= field.bottom:
            yield line, (inside[0], inside[-1] + 1)


def _text_outside(line: TextLine, span: Span, boxes: Sequence[Box]) -> str:
    """The stretch of the line around the span that lies in none of the boxes."""
    level = [box for box in boxes if box.top <= line.box.middle <= box.bottom]
    boxed = [
        index for index, x in enumerate(line.centres) if any(box.left <= x <= box.right for box in level)
    ]
    start = max((index + 1 for index in boxed if index < span[0]), default=0)
    return line.text[start : min((index for index in boxed if index >= span[1]), default=len(line.text))]
