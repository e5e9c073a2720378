"""Reading an observation's text. docs/observation.md gives the grammar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, cast

from webwitness.observation.marks import Mark, Parts, parse_cells, plain_text, walk_marks

Zone = Literal["screen", "above", "below", "aside"]

_ZONE = re.compile(r"@(screen|above|below|aside)\b")
_PREFIX = re.compile(r"((?:  )*)((?:-(?: |$))*)(#{1,6} |\|= |\| )?")


@dataclass(frozen=True)
class Line:
    number: int
    """From 1, counting every line of the text."""
    raw: str
    zone: Zone
    groups: tuple[int, ...]
    """The groups that hold the line, outermost first. Each group has its own number."""
    marker: str
    """`#` to `######` for a heading, `|=` for a table's header row, `|` for its other rows, else empty."""
    content: str

    @cached_property
    def cells(self) -> tuple[Parts, ...]:
        """A row's cells, or the pieces that share the line."""
        return parse_cells(self.content)

    @cached_property
    def text(self) -> str:
        """What the line says now, without markup: see `plain_text`."""
        return " ".join(filter(None, map(plain_text, self.cells)))

    def marks(self) -> Iterator[Mark]:
        """The line's marks in order, nested ones too, bar those inside hidden content."""
        if "[" in self.content:
            for cell in self.cells:
                yield from walk_marks(cell)


@dataclass(frozen=True)
class Observation:
    """One state of a page, as text."""

    text: str

    def __str__(self) -> str:
        return self.text

    @property
    def url(self) -> str:
        return next(iter(self._field("url")), "")

    @property
    def title(self) -> str:
        return next(iter(self._field("title")), "")

    @property
    def events(self) -> list[str]:
        """What came and went since the state before."""
        return self._field("event")

    @property
    def warnings(self) -> list[str]:
        return self._field("warning")

    @cached_property
    def header(self) -> tuple[str, ...]:
        """The `name: value` lines before the first empty line."""
        return tuple(line for line in self.text.partition("\n\n")[0].split("\n") if line)

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """The page's content, without the header and the zone lines."""
        head, _, body = self.text.partition("\n\n")
        lines = []
        zone: Zone = "screen"
        groups: tuple[int, ...] = ()
        opened = 0
        for number, raw in enumerate(body.split("\n"), head.count("\n") + 3):
            if switch := _ZONE.match(raw):
                zone = cast(Zone, switch[1])
            elif raw and (prefix := _PREFIX.match(raw)):
                new = prefix[2].count("-")
                groups = groups[: len(prefix[1]) // 2] + tuple(range(opened, opened + new))
                opened += new
                lines.append(Line(number, raw, zone, groups, (prefix[3] or "").strip(), raw[prefix.end() :]))
        return tuple(lines)

    def controls(self) -> Iterator[tuple[Line, Mark]]:
        """Each thing that has an id, once."""
        seen = set()
        for line in self.lines:
            for mark in line.marks():
                if mark.id and mark.id not in seen:
                    seen.add(mark.id)
                    yield line, mark

    def _field(self, name: str) -> list[str]:
        return [line[len(name) + 2 :] for line in self.header if line.startswith(f"{name}: ")]
