"""What the black boxes in a screenshot may hide."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.masks import is_aimed, may_hide
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.screenshot.page import ScreenPage
from webwitness_verifier.evidence.ocr.screen import MAX_FIELD_HEIGHT, Box, TextLine

_SECRET_LABEL = re.compile(r"(\w+ ){0,2}(pass(word|phrase|code)|card number|cv[cv])\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Blackout:
    box: Box
    text: str
    """Its row as OCR read it, with a mask in its place."""
    in_field: bool
    """It covers what was typed into a field, and not the page's own text."""


def blackouts(page: ScreenPage, areas: Sequence[Box]) -> Iterator[Blackout]:
    for area in areas:
        inside = [line for line in page.lines if area.holds(line.box) and line.box.height < area.height - 4]
        # On a black background, a box may stand on either side of any line.
        for line in inside:
            yield Blackout(area._replace(top=line.box.top, bottom=line.box.bottom), _around(line.text), False)
        if not inside:
            row = [line for line in page.lines if line.box.level_with(area)]
            row.sort(key=lambda line: line.box.left)
            sides = _between(row, 0, area.left), _between(row, area.right, 1_000_000)
            yield Blackout(area, " •••• ".join(sides), _in_field(page, area))


def filled(
    page: ScreenPage, boxes: Sequence[Blackout], check: Check, phrases: Mapping[str, Phrase]
) -> ScreenPage | None:
    """Each word is written over the boxes that may hide its phrase. None if none may."""
    aimed, words = is_aimed(check, list(phrases)), cycle(phrases)
    anchor = Phrase(check.row or check.near or "", loose=True)
    fitting = [
        one.box
        for one in boxes
        if not one.in_field or (aimed and any(anchor.find(line.text) for line in labels(page, one.box)))
        if any(may_hide(one.text, phrase, aimed) for phrase in phrases.values())
    ]
    if not fitting:
        return None
    lines = [*page.lines, *(_line(page, box, next(words)) for box in fitting)]
    # A black box passes for a panel, which would keep the word from its row.
    panels = (
        panel
        for panel in page.panels
        if not any(box.overlap(panel) > 0.8 * panel.width * panel.height for box in fitting)
    )
    return ScreenPage(lines, tuple(panels), replace(page.drawing, fields=()))


def labels(page: ScreenPage, box: Box) -> list[TextLine]:
    """The lines left of a box, or just over it."""
    return [
        line
        for line in page.lines
        if (line.box.level_with(box) and line.box.left < box.left)
        or (0 < box.middle - line.box.middle < 3 * box.height and line.box.gap_across(box) < 0)
    ]


def _around(text: str) -> str:
    return f"•••• {text} ••••"


def _between(row: Sequence[TextLine], left: int, right: int) -> str:
    return " ".join(
        "".join(letter for letter, x in zip(line.text, line.centres, strict=True) if left <= x <= right)
        for line in row
    )


def _in_field(page: ScreenPage, box: Box) -> bool:
    if any(_SECRET_LABEL.fullmatch(_between([line], 0, box.right).strip()) for line in labels(page, box)):
        return True
    # A field is a low panel with nothing else in it. So is a table's cell, but that touches the next.
    low = [panel for panel in page.panels if panel.height <= MAX_FIELD_HEIGHT]
    return any(
        panel.holds(box)
        and panel.width > box.width + 4
        and not any(panel.holds(line.box) for line in page.lines if not box.holds(line.box))
        and not any(_stacked(panel, other) for other in low)
        for panel in low
    )


def _stacked(one: Box, other: Box) -> bool:
    return one.gap_across(other) < 0 and 0 <= max(one.top, other.top) - min(one.bottom, other.bottom) <= 4


def _line(page: ScreenPage, box: Box, word: str) -> TextLine:
    """In the style of the nearest text."""
    centres = tuple(box.left + box.width * (2 * index + 1) // (2 * len(word)) for index in range(len(word)))
    plain = TextLine(word, centres, box, (), box.height * 2 // 3, 1.0, (0, 0, 0), 255)
    near = min(page.lines, key=lambda line: abs(line.box.middle - box.middle), default=plain)
    return replace(plain, size=near.size, weight=near.weight, colour=near.colour)
