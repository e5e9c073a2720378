"""A run's observations as passages, where a line that stays from state to state is one passage."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from webwitness.observation.lines import Line, Observation
from webwitness.observation.views import changes

# A longer line is cut into several passages, so that its relevant part can be shown alone.
_PIECE = re.compile(r".{1,1200}(?=\s|$)|.{1,1200}")
_SAME_PAGE = 0.7
"""The share of two states' lines that must be common for one to be told as a change of the other."""


@dataclass(frozen=True, eq=False)
class RankedPassage:
    state: int
    """The state that first had it."""
    text: str


@dataclass(frozen=True)
class Place:
    """A passage where one state has it."""

    line: Line
    passage: RankedPassage


@dataclass(frozen=True, eq=False)
class Page:
    state: int
    observation: Observation
    places: tuple[Place, ...]
    base: "Page | None" = None
    """An earlier state of the same page."""
    gone: tuple[RankedPassage, ...] = ()
    """What the base had and this has not."""

    @cached_property
    def parents(self) -> tuple[tuple[int, ...], ...]:
        """For each place, those that say what it is of: its heading, its groups' first lines, its header."""
        parents = []
        heading: list[int] = []
        table: list[int] = []
        first: dict[int, int] = {}
        for index, place in enumerate(self.places):
            line = place.line
            if not line.marker.startswith("|"):
                table = []
            if line.marker.startswith("#"):
                heading = [index]
            openers = [first.setdefault(group, index) for group in line.groups[-2:]]
            parents.append(tuple({*heading, *openers, *table} - {index}))
            if line.content.startswith("[table") or (line.marker == "|=" and len(table) < 4):
                table.append(index)
        return tuple(parents)


def read_pages(observations: Mapping[int, Observation]) -> list[Page]:
    pages: list[Page] = []
    contents: list[set[str]] = []
    for state, observation in observations.items():
        content = {line.content for line in observation.lines}
        likeness = [len(content & other) / max(len(content), len(other), 1) for other in contents]
        best = max(reversed(range(len(pages))), key=likeness.__getitem__, default=None)
        page = None
        if best is not None and likeness[best] >= _SAME_PAGE:
            page = _as_change(state, observation, pages[best])
        pages.append(page or Page(state, observation, tuple(_new_places(state, *observation.lines))))
        contents.append(content)
    return pages


def _as_change(state: int, observation: Observation, base: Page) -> Page | None:
    change = changes(base.observation, observation)
    # Lines have moved, as in a sorted table. A list of changes would hide their new order.
    if {line.content for line in change.added} & {line.content for line in change.removed}:
        return None
    added, removed = ({line.number for line in lines} for lines in (change.added, change.removed))
    before: dict[int, list[RankedPassage]] = {}
    for place in base.places:
        before.setdefault(place.line.number, []).append(place.passage)
    kept = (passages for number, passages in before.items() if number not in removed)
    places: list[Place] = []
    for line in observation.lines:
        if line.number in added:
            places += _new_places(state, line)
        else:
            places += (Place(line, passage) for passage in next(kept))
    gone = tuple(passage for number in sorted(removed) for passage in before[number])
    return Page(state, observation, tuple(places), base, gone)


def _new_places(state: int, *lines: Line) -> Iterator[Place]:
    for line in lines:
        for piece in _PIECE.findall(line.raw):
            yield Place(line, RankedPassage(state, piece))
