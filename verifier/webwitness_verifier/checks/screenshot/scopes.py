"""What lies near what in a screenshot: rows, cards and the block under a title."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from webwitness_verifier.checks.dom.scopes import MAX_CARD_LINES
from webwitness_verifier.checks.matching import CURRENCY, Span
from webwitness_verifier.checks.near import Neighbourhood
from webwitness_verifier.evidence.ocr.screen import Box, Screen, TextLine

_MAX_ROW_HEIGHT = 150
_BORDER = 6
# A shelf of products leaves room for a second line of title.
_MAX_SHELF_GAP = 5


class ScreenPage:
    def __init__(self, screen: Screen) -> None:
        self.lines = screen.lines
        self.panels = screen.panels
        self._frames: dict[TextLine, Box | None] = {}

    def scopes(self, home: TextLine, at: Span) -> Iterator[Neighbourhood[TextLine]]:
        """The scopes around an anchor, nearest first."""
        row = self.row(home)
        frame = self._frame(home)
        inside = [line for line in self.lines if frame is None or frame.holds(line.box)]
        block = self._block(home, row, inside)
        is_title = any(line.box.gap_across(home.box) < 0 and not line.looks_like(home) for line in block)
        tabular = not is_title and self._heads_a_grid(home, row)
        # OCR joins tight cells, so in a table of figures a row's first is no rival of its others.
        if not (tabular and all(_is_figure(line) for line in row if line is not home)):
            yield Neighbourhood([home])
        yield Neighbourhood(_own_stretch(row, home, tabular))
        lists_titles = is_title and sum(_is_peer(line, home) for line in inside) > 1
        if frame and not lists_titles and self._is_card(frame, inside, home, row):
            yield Neighbourhood(_reading_order(inside))
        else:
            yield Neighbourhood(_reading_order([home, *block]))

    def row(self, home: TextLine) -> list[TextLine]:
        """The lines level with this one, from the left, bar those of another card or a side panel."""
        frame = self._frame(home)
        level = [line for line in self.lines if line.box.level_with(home.box)]
        row = [
            line
            for line in level
            if (frame is None or frame.holds(line.box))
            and (
                (own := self._frame(line)) is None or own.holds(home.box) or own.height < 3 * line.box.height
            )
        ]
        return sorted(row, key=lambda line: line.box.left)

    def stretches(self) -> Iterator[list[TextLine]]:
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
            frame, whole, last = self._frame(line), line, line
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
        return ScreenPage(Screen(tuple(joined.values()), self.panels))

    def _next_line(self, line: TextLine) -> TextLine | None:
        for other in self.lines:
            close = 0 < other.box.middle - line.box.middle <= 2.7 * line.size and not other.box.level_with(
                line.box
            )
            if close and other.box.gap_across(line.box) < 0 and self._frame(other) == self._frame(line):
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

    def _frame(self, home: TextLine) -> Box | None:
        """The smallest area that holds the line and another, or is one of a row of like areas."""
        if home not in self._frames:
            around = (area for area in self._areas if area.holds(home.box) and area.width >= home.box.width)
            self._frames[home] = next(
                (area for area in around if sum(area.holds(line.box) for line in self.lines) > 1), None
            )
        return self._frames[home]

    def _is_card(self, frame: Box, inside: list[TextLine], home: TextLine, row: list[TextLine]) -> bool:
        """A frame is one item's unless it is the page, or lists several things like the anchor."""
        is_page = frame.left <= 1 and frame.top <= 1
        if is_page or len(inside) > MAX_CARD_LINES or self._heads_a_grid(home, row):
            return False
        if len(self._shelf(home, row)) > 1:
            return False
        repeated = any(
            area.gap_across(frame) > 0 or area.top > frame.bottom or area.bottom < frame.top
            for area in self._areas
            if abs(area.width - frame.width) <= 2 and frame.height / 2 <= area.height <= frame.height * 2
        )
        return repeated or not any(_is_peer(line, home) for line in inside)

    def _shelf(self, home: TextLine, row: list[TextLine]) -> list[TextLine]:
        """The like titles beside this one that have a figure under them, as products without borders do."""
        return [
            title
            for title in row
            if title is not home and title.looks_like(home) and not _is_figure(title)
            if any(
                0 < line.box.top - title.box.bottom <= _MAX_SHELF_GAP * home.size
                and line.box.gap_across(title.box) < 0
                and _is_figure(line)
                and not line.looks_like(title)
                for line in self.lines
            )
        ]

    def _heads_a_grid(self, home: TextLine, row: list[TextLine]) -> bool:
        """Whether a like line stands over or under this one, with its neighbours in the same columns."""
        mates = [line for line in row if line is not home]
        frame = self._frame(home)
        for peer in self.lines if mates else ():
            if _is_peer(peer, home) and (frame is None or frame.holds(peer.box)):
                others = [line for line in self.row(peer) if line is not peer]
                if any(mate.box.gap_across(other.box) < 0 for mate in mates for other in others):
                    return True
        return False

    def _block(self, home: TextLine, row: list[TextLine], inside: list[TextLine]) -> list[TextLine]:
        """What is under a title, down to the next title or a wide gap, and between the titles beside it."""
        titles = [
            line.box for line in row if line is not home and line.looks_like(home) and not _is_figure(line)
        ]
        column = [
            line
            for line in inside
            if line.box.middle > home.box.bottom
            and all(line.box.gap_across(title) > line.box.gap_across(home.box) for title in titles)
            and line.box.right > home.box.left - home.size
            and ((own := self._frame(line)) is None or own.holds(home.box) or own.gap_across(home.box) < 0)
        ]
        block: list[TextLine] = []
        bottom = home.box.bottom
        # On a shelf the title is often the smallest text, so only much larger text is a heading.
        first_gap, heading = (_MAX_SHELF_GAP, 1.4) if self._shelf(home, row) else (3, 1.15)
        for line in column:
            if line.box.top - bottom > (3 if block else first_gap) * home.size:
                break
            larger = line.size > heading * home.size and not _is_figure(line)
            if _is_peer(line, home) or (larger and line.box.gap_across(home.box) < 0):
                return _without_lead_in(block, home, line)
            if not larger:
                block.append(line)
                bottom = max(bottom, line.box.bottom)
        return block


def _continued(line: TextLine, below: TextLine) -> TextLine:
    shift = len(line.read) + 1
    return replace(
        line,
        read=f"{line.read} {below.read}",
        centres=(*line.centres, *[line.centres[-1]] * (len(below.read) + 1)),
        struck=(*line.struck, *((start + shift, end + shift) for start, end in below.struck)),
    )


def _own_stretch(row: list[TextLine], home: TextLine, tabular: bool) -> list[TextLine]:
    """Cut a row where the next item begins: `Bristol $120  Continental $185` is two."""
    position = row.index(home)
    end = len(row)
    for index in range(position + 2, len(row) - 1):
        repeats = row[index].looks_like(home) and not _is_figure(row[index])
        figures = _is_figure(row[index - 1]) and _is_figure(row[index + 1])
        if repeats and (figures or not row[index - 1].looks_like(home)):
            end = index
            break
    # Outside a table, what lies far to the left is a side bar or the item before.
    start = position
    while start and (tabular or row[start].box.gap_across(row[start - 1].box) <= 3 * home.size):
        start -= 1
    for index in range(start, position - 1):
        before_figure = _is_figure(row[position - 1]) and any(map(_is_figure, row[position + 1 : end]))
        if before_figure and row[index].looks_like(home) and not _is_figure(row[index]):
            start = position
    return row[start:end]


def _without_lead_in(block: list[TextLine], home: TextLine, title: TextLine) -> list[TextLine]:
    """Drop what is the next title's: the lines beside it, and a badge just over it."""
    block = [line for line in block if line.box.bottom <= title.box.top]
    stacked = [line for line in block if line.box.gap_across(title.box) < 0]
    if stacked:
        last = stacked[-1]
        # From the baseline, since letters with tails would make a gap look smaller.
        above = max(
            line.box.top + line.size for line in [home, *stacked] if not line.box.level_with(last.box)
        )
        if title.box.top - last.box.top - last.size < 0.75 * (last.box.top - above):
            return [line for line in block if not line.box.level_with(last.box)]
    return block


def _is_peer(line: TextLine, home: TextLine) -> bool:
    """In the same column and style, so probably another item of the same list."""
    stacked = not line.box.level_with(home.box) and line.box.gap_across(home.box) < 0
    return stacked and line.looks_like(home) and _is_figure(line) == _is_figure(home)


def _is_figure(line: TextLine) -> bool:
    return bool(re.match(rf"\W*[{CURRENCY}\d]", line.read)) and sum(map(str.isalpha, line.read)) <= 5


def _reading_order(lines: Iterable[TextLine]) -> list[TextLine]:
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.box.middle):
        if rows and rows[-1][0].box.level_with(line.box):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [line for row in rows for line in sorted(row, key=lambda line: line.box.left)]
