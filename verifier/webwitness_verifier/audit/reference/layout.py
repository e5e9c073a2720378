"""A state's layout: where each thing was drawn, and whether it could be seen. docs/runs.md has the format."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from webwitness_verifier.checks.matching import Span
from webwitness_verifier.evidence.ocr.screen import Box
from webwitness_verifier.results.types import OnPage

# From plain to see to never painted. Of several places that hold a fact, the earliest here speaks for it.
SIGHTS = ("visible", "dimmed", "covered", "clipped", "off_screen", "transient", "not_drawn", "hidden")
IN_SIGHT = SIGHTS[:2]


@dataclass(frozen=True)
class Drawn:
    box: Box | None
    sight: str


def together(parts: Iterable[Drawn]) -> Drawn:
    """Several words as one. They are as hard to see as the hardest of them."""
    parts = list(parts)
    boxes = [part.box for part in parts if part.box]
    box = None
    for other in boxes:
        box = box.union(other) if box else other
    return Drawn(box, max((part.sight for part in parts), key=SIGHTS.index))


class Layout:
    """Raises ValueError, LookupError or TypeError where the file is not a layout."""

    def __init__(self, data: bytes) -> None:
        value = orjson.loads(data)
        self.title = str(value["title"])
        self.events = [str(event) for event in value["events"]]
        (width, height), (x, y), (page_width, page_height) = (
            map(round, value[key]) for key in ("viewport", "scroll", "page")
        )
        self._viewport = [x, y, width, height]
        self._page = [page_width, page_height]
        self._boxes: list[list[Any]] = value["boxes"]
        self.screen = Box(0, 0, width, height)

    def whole(self, number: int) -> Drawn:
        return _drawn(self._boxes[number])

    def sight(self, number: int) -> str:
        return str(self._boxes[number][4])

    def words(self, number: int) -> Iterator[tuple[Span, Drawn]]:
        for words in self._boxes[number][5:6]:
            for word in words:
                yield (word[0], word[1]), _drawn(word[2:])

    def part(self, number: int, span: Span) -> Drawn:
        """A stretch of one text node."""
        rows = next(iter(self._boxes[number][5:6]), ())
        first = bisect_right(rows, span[0], key=lambda word: word[1])
        words = [
            _drawn(word[2:]) for word in rows[first : bisect_left(rows, span[1], key=lambda word: word[0])]
        ]
        # A word without a box is made of invisible characters.
        words = [word for word in words if word.sight != "hidden"]
        return together(words) if words else self.whole(number)

    def place(self, box: Box) -> OnPage:
        """Where a box lies on the whole page."""
        x, y = self._viewport[:2]
        on_page = [box.left + x, box.top + y, box.width, box.height]
        return {"box": on_page, "viewport": self._viewport, "page": self._page}


def _drawn(row: list[Any]) -> Drawn:
    x, y, width, height, sight = row[:5]
    if sight not in SIGHTS:
        raise ValueError(f"unknown sight {sight!r}")
    return Drawn(Box(x, y, x + width, y + height), sight)
