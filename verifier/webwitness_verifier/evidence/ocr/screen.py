"""What was read in one screenshot."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return (
            self.left <= (other.left + other.right) / 2 <= self.right
            and self.top <= other.middle <= self.bottom
        )

    def gap_across(self, other: "Box") -> int:
        """The horizontal distance; negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def level_with(self, other: "Box") -> bool:
        return abs(self.middle - other.middle) <= max(self.height, other.height) / 2

    def overlap(self, other: "Box") -> int:
        """The area that they share."""
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0, -self.gap_across(other)) * max(0, height)

    def union(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


@dataclass(frozen=True, eq=False)
class TextLine:
    """Text that stands together on one line."""

    read: str
    """As OCR read it, struck words included."""
    centres: tuple[int, ...]
    """The x of each character."""
    box: Box
    struck: tuple[tuple[int, int], ...]
    size: int
    """From the baseline to the top of the tallest letters."""
    weight: float
    """The width of a stroke."""
    colour: tuple[int, ...]
    contrast: int
    """Of the last word."""

    @cached_property
    def text(self) -> str:
        """What it says now. Struck words are blanked, which keeps the offsets."""
        text = self.read
        for start, end in self.struck:
            text = text[:start] + "\n" * (end - start) + text[end:]
        return text

    def span_box(self, span: tuple[int, int]) -> Box:
        start, end = span
        reach = self.size // 2
        left = self.box.left if start == 0 else max(self.box.left, self.centres[start] - reach)
        right = (
            self.box.right if end == len(self.read) else min(self.box.right, self.centres[end - 1] + reach)
        )
        return Box(left, self.box.top, max(right, left + 1), self.box.bottom)

    def words(self) -> list[tuple[int, int]]:
        return [word.span() for word in re.finditer(r"\S+", self.read)]

    def looks_like(self, other: "TextLine") -> bool:
        return (
            abs(self.size - other.size) <= max(1, 0.12 * self.size)
            and max(self.weight, other.weight) <= 1.3 * min(self.weight, other.weight)
            and max(abs(one - two) for one, two in zip(self.colour, other.colour, strict=True)) <= 70
        )


@dataclass(frozen=True)
class Screen:
    lines: tuple[TextLine, ...]
    panels: tuple[Box, ...]
    """Areas of one colour, smallest first: cards, cells, fields and the page itself."""

    def to_json(self) -> dict[str, Any]:
        lines = [
            [
                line.read,
                line.centres,
                list(line.box),
                line.struck,
                line.size,
                line.weight,
                line.colour,
                line.contrast,
            ]
            for line in self.lines
        ]
        return {"lines": lines, "panels": [list(panel) for panel in self.panels]}

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Screen":
        lines = tuple(
            TextLine(
                read,
                tuple(centres),
                Box(*box),
                tuple(map(tuple, struck)),
                size,
                weight,
                tuple(colour),
                contrast,
            )
            for read, centres, box, struck, size, weight, colour, contrast in value["lines"]
        )
        return cls(lines, tuple(Box(*panel) for panel in value["panels"]))
