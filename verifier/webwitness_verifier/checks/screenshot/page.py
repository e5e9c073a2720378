"""One screenshot's lines, with the rows, paragraphs and frames that they stand in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from webwitness_verifier.checks.matching import CURRENCY, Phrase, Span
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.ocr import read_drawing, read_screen
from webwitness_verifier.evidence.ocr.screen import MAX_FIELD_HEIGHT, Box, Drawing, TextLine

_MAX_ROW_HEIGHT = 150
_BORDER = 6

Piece = tuple[TextLine, Span]


class ScreenPage:
    def __init__(self, lines: Sequence[TextLine], panels: Sequence[Box], drawing: Drawing) -> None:
        self.lines = sorted(lines, key=lambda line: (line.box.top, line.box.left))
        self.panels = panels
        self.drawing = drawing
        self._frames: dict[TextLine, Box | None] = {}
        self._rows: dict[TextLine, list[TextLine]] = {}

    @classmethod
    def of(cls, screenshot: Screenshot) -> "ScreenPage":
        screen = read_screen(screenshot)
        drawing = read_drawing(screenshot, screen)
        kept = (line for index, line in enumerate(screen.lines) if index not in drawing.mixed)
        # A list's bullet is no neighbour.
        lines = [line for line in (*kept, *drawing.lines) if line.read not in ("•", "·", "◦", "▪")]
        return cls(lines, screen.panels, drawing)

    def with_lines(self, lines: Sequence[TextLine]) -> "ScreenPage":
        return ScreenPage(lines, self.panels, self.drawing)

    def find(self, phrase: Phrase) -> Iterator[list[Piece]]:
        """Each place that has the phrase: on one line, and then over several."""
        for line in self.lines:
            yield from ([(line, span)] for span in phrase.spans(line.text))
        for lines in self.stretches:
            # A regular expression stays on one row, where `.*` cannot join unrelated facts.
            if not phrase.regex or lines[0].box.level_with(lines[1].box):
                spans = phrase.spans("\n".join(line.text for line in lines))
                yield from (parts for span in spans if len(parts := pieces(lines, span)) > 1)

    def row(self, home: TextLine) -> list[TextLine]:
        """The lines level with this one, from the left, bar those of another card or a side panel."""
        if home not in self._rows:
            frame = self.frame(home)
            row = [
                line
                for line in self.lines
                if line.box.level_with(home.box) and (frame is None or frame.holds(line.box))
                if (own := self.frame(line)) is None
                or own.holds(home.box)
                or own.height < 3 * line.box.height
            ]
            self._rows[home] = sorted(row, key=lambda line: line.box.left)
        return self._rows[home]

    def is_ruled(self, upper: TextLine, lower: TextLine) -> bool:
        """Whether a line is drawn between the two. An underline is none, nor a field's border."""
        own = [box for line in (upper, lower) for box in (line.box, self.box_around(line)) if box]
        return any(
            upper.box.bottom <= rule.middle <= lower.box.top
            and max(rule.gap_across(upper.box), rule.gap_across(lower.box)) < 0
            and not any(abs(rule.width - box.width) < 24 and rule.gap_across(box) < 0 for box in own)
            for rule in self.drawing.rules
        )

    def box_around(self, line: TextLine, span: Span | None = None, shared: bool = False) -> Box | None:
        """The low box around the words, as of a field or a button. If `shared`, others may be beside them."""
        words = line.span_box(span) if span else line.box
        panel = next((one for one in self.panels if one.holds(words) and one.width >= words.width - 4), None)
        if panel is None or panel.height > MAX_FIELD_HEIGHT or not self.stands_free(panel):
            return None
        others = (other for other in self.lines if other is not line and len(other.read) > 1)
        is_alone = not any(
            panel.holds(other.box) and not (shared and other.box.level_with(words)) for other in others
        )
        return panel if is_alone else None

    def is_text_area(self, line: TextLine) -> bool:
        """Whether the line is in a bordered box with nothing but lines like it, all from its left edge."""
        box = next((one for one in self.drawing.fields if one.holds(line.box)), None)
        inside = [one for one in self.lines if box and box.holds(one.box) and len(one.read) > 1]
        alike = all(one.looks_like(line) and abs(one.box.left - line.box.left) <= 3 for one in inside)
        return bool(box and alike and self.stands_free(box))

    def stands_free(self, panel: Box) -> bool:
        """Unlike the cells of a table and the items of a list, which touch the next."""
        return not any(
            other != panel
            and abs(other.left - panel.left) <= 2
            and abs(other.right - panel.right) <= 2
            and 0 <= max(panel.top, other.top) - min(panel.bottom, other.bottom) <= 3
            for other in self.panels
        )

    @cached_property
    def stretches(self) -> list[list[TextLine]]:
        return list(self._stretches())

    def _stretches(self) -> Iterator[list[TextLine]]:
        """Lines over which a phrase may go on: those of a row, and those of a wrapped paragraph."""
        following = {line: self._next_line(line) for line in self.lines}
        continued = set(following.values())
        for line in self.lines:
            if len(row := self.row(line)) > 1 and row[0] is line:
                yield row
            if line not in continued and following[line]:
                paragraph = [line]
                while below := following[paragraph[-1]]:
                    paragraph.append(below)
                yield paragraph

    @cached_property
    def unwrapped(self) -> "ScreenPage":
        """The page with each ruled row's wrapped cells on one line."""
        joined: dict[TextLine, TextLine] = {}
        for line in self.lines:
            frame, whole, last = self.frame(line), line, line
            # A line with as many neighbours as the first is the next row, not the rest of this one.
            while (
                frame
                and frame.height <= _MAX_ROW_HEIGHT
                and (below := self._next_line(last))
                and below.looks_like(line)
                and len(self.row(below)) < len(self.row(line)) - 1
            ):
                whole, last = _continued(whole, below), below
            joined[line] = whole
        return self.with_lines(list(joined.values()))

    def _next_line(self, line: TextLine) -> TextLine | None:
        for other in self.lines:
            close = 0 < other.box.middle - line.box.middle <= 2.7 * line.size and not other.box.level_with(
                line.box
            )
            if close and other.box.gap_across(line.box) < 0 and self.frame(other) == self.frame(line):
                return other
        return None

    @cached_property
    def _areas(self) -> list[Box]:
        """The panels, with the cells of a ruled table joined into rows."""
        areas: list[Box] = []
        for panel in sorted(self.panels):
            for index, area in enumerate(areas):
                flush = abs(area.top - panel.top) <= 1 and abs(area.bottom - panel.bottom) <= 1
                if flush and area.gap_across(panel) <= _BORDER and panel.height <= _MAX_ROW_HEIGHT:
                    areas[index] = area.union(panel)
                    break
            else:
                areas.append(panel)
        return sorted(areas, key=lambda area: area.width * area.height)

    def frame(self, home: TextLine) -> Box | None:
        """The smallest area that holds the line and another."""
        if home not in self._frames:
            around = (area for area in self._areas if area.holds(home.box) and area.width >= home.box.width)
            self._frames[home] = next(
                (area for area in around if sum(area.holds(line.box) for line in self.lines) > 1), None
            )
        return self._frames[home]


def pieces(lines: Sequence[TextLine], span: Span) -> list[Piece]:
    """Share out a span of lines that were joined by line breaks."""
    parts, offset = [], 0
    for line in lines:
        if offset < span[1] and span[0] < offset + len(line.text):
            parts.append((line, (max(0, span[0] - offset), min(len(line.text), span[1] - offset))))
        offset += len(line.text) + 1
    return parts


def _continued(line: TextLine, below: TextLine) -> TextLine:
    shift = len(line.read) + 1
    return replace(
        line,
        read=f"{line.read} {below.read}",
        centres=(*line.centres, *[line.centres[-1]] * (len(below.read) + 1)),
        struck=(*line.struck, *((start + shift, end + shift) for start, end in below.struck)),
    )


def is_figure(line: TextLine) -> bool:
    return bool(re.match(rf"\W*[{CURRENCY}\d]", line.read)) and sum(map(str.isalpha, line.read)) <= 5
