"""What was read in one screenshot."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

MAX_FIELD_HEIGHT = 70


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
        left, top, right, bottom = other
        return self.top <= (top + bottom) / 2 <= self.bottom and self.left <= (left + right) / 2 <= self.right

    def gap_across(self, other: "Box") -> int:
        """The horizontal distance; negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def level_with(self, other: "Box") -> bool:
        """Whether the middle of either is within the other's height."""
        (_, top, _, bottom), (_, upper, _, lower) = self, other
        return 2 * top <= upper + lower <= 2 * bottom or 2 * upper <= top + bottom <= 2 * lower

    def overlap(self, other: "Box") -> int:
        """The area that they share."""
        if self.bottom <= other.top or other.bottom <= self.top:
            return 0
        return max(0, -self.gap_across(other)) * (min(self.bottom, other.bottom) - max(self.top, other.top))

    def moved(self, across: int, down: int) -> "Box":
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)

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

    def moved(self, across: int, down: int) -> "TextLine":
        return replace(
            self, centres=tuple(x + across for x in self.centres), box=self.box.moved(across, down)
        )

    def span_box(self, span: tuple[int, int]) -> Box:
        start, end = span
        reach = self.size // 2
        left = self.box.left if start == 0 else max(self.box.left, self.centres[start] - reach)
        right = (
            self.box.right if end == len(self.read) else min(self.box.right, self.centres[end - 1] + reach)
        )
        return Box(left, self.box.top, max(right, left + 1), self.box.bottom)

    @property
    def baseline(self) -> int:
        return self.box.top + self.size

    def words(self) -> list[tuple[int, int]]:
        return [word.span() for word in re.finditer(r"\S+", self.read)]

    def looks_like(self, other: "TextLine") -> bool:
        return (
            abs(self.size - other.size) <= max(1, 0.12 * self.size)
            and max(self.weight, other.weight) <= 1.3 * min(self.weight, other.weight)
            and max(abs(one - two) for one, two in zip(self.colour, other.colour, strict=True)) <= 70
        )

    def to_json(self) -> list[Any]:
        style = self.size, self.weight, self.colour, self.contrast
        return [self.read, self.centres, list(self.box), self.struck, *style]

    @classmethod
    def from_json(cls, value: list[Any]) -> "TextLine":
        read, centres, box, struck, size, weight, colour, contrast = value
        spans = tuple(map(tuple, struck))
        return cls(read, tuple(centres), Box(*box), spans, size, weight, tuple(colour), contrast)


@dataclass(frozen=True)
class Screen:
    lines: tuple[TextLine, ...]
    panels: tuple[Box, ...]
    """Areas of one colour, smallest first: cards, cells, fields and the page itself."""

    def to_json(self) -> dict[str, Any]:
        return {"lines": [line.to_json() for line in self.lines], "panels": list(map(list, self.panels))}

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Screen":
        return cls(tuple(map(TextLine.from_json, value["lines"])), _boxes(value["panels"]))


class Toggle(NamedTuple):
    box: Box
    role: str
    """`checkbox`, `radio` or `switch`."""
    checked: bool | None
    """None if it has the outline of one, and is not drawn in a plain way."""


@dataclass(frozen=True)
class Drawing:
    """What is in the pixels besides the lines that OCR found."""

    lines: tuple[TextLine, ...] = ()
    """Text that OCR passed over and read when it was pointed out, and the parts of the mixed lines."""
    mixed: tuple[int, ...] = ()
    """By index, OCR's lines that took in a toggle or a field's border."""
    unread: tuple[Box, ...] = ()
    """Ink that looks like writing, and could not be read."""
    rules: tuple[Box, ...] = ()
    """Long level edges."""
    fields: tuple[Box, ...] = ()
    """Panels that are drawn as a field is: plain, with a border."""
    toggles: tuple[Toggle, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "lines": [line.to_json() for line in self.lines],
            "mixed": self.mixed,
            **{name: list(map(list, getattr(self, name))) for name in ("unread", "rules", "fields")},
            "toggles": [[list(box), role, checked] for box, role, checked in self.toggles],
        }

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "Drawing":
        return cls(
            tuple(map(TextLine.from_json, value["lines"])),
            tuple(value["mixed"]),
            _boxes(value["unread"]),
            _boxes(value["rules"]),
            _boxes(value["fields"]),
            tuple(Toggle(Box(*box), role, checked) for box, role, checked in value["toggles"]),
        )


def _boxes(rows: list[list[int]]) -> tuple[Box, ...]:
    return tuple(Box(*row) for row in rows)
