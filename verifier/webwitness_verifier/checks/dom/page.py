"""An observation's lines, as passages to search."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from webwitness.observation.lines import Line, Observation
from webwitness_verifier.checks.dom.shown import ALL, Words
from webwitness_verifier.checks.dom.tables import Row, is_merged, loose_rows, table_rows
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.matching import Phrase

# A longer group is a part of the page, not one item.
MAX_CARD_LINES = 40
_MARKUP = re.compile(r'\[(?:"(?:[^"\\\n]|\\.)*"|[^:\[\]"\n])*: |\]\((?:[^)\\\n]|\\.)*\)')
_REGION = re.compile(r"\[(\w+ )?(frame|dialog|alertdialog|scroll)\b")


@dataclass(frozen=True, eq=False)
class DomPassage:
    line: Line
    part: str | None = None
    """Some of the line's text, if the passage is not all of it."""
    column: int | None = None
    """Which cell that is, if it is one."""
    words: Words = ALL

    @cached_property
    def cells(self) -> list[str]:
        return self.words.of(self.line)

    @cached_property
    def text(self) -> str:
        """A line break parts cells, so that the numbers on either side stay apart."""
        return (
            "\n".join(filter(None, [*self.cells, *_options(self.line)])) if self.part is None else self.part
        )

    @property
    def level(self) -> int:
        """Of a heading, or 0."""
        return self.line.marker.count("#")

    def cell(self, column: int) -> "DomPassage":
        while column and is_merged(self.line.cells[column]):
            column -= 1
        return DomPassage(self.line, self.cells[column], column, self.words)


class DomPage:
    def __init__(self, observation: Observation, words: Words = ALL) -> None:
        self.passages = [DomPassage(line, words=words) for line in observation.lines]
        self._index = {passage.line.number: index for index, passage in enumerate(self.passages)}

    def index(self, line: Line) -> int:
        return self._index[line.number]

    def passage(self, line: Line) -> DomPassage:
        return self.passages[self.index(line)]

    def candidates(self, *phrases: Phrase) -> list[DomPassage]:
        """The lines that may have one of the phrases. The others need never be parsed."""
        lines = self._squeezed
        found: set[int] = set()
        for phrase in phrases:
            kept: Sequence[int] = range(len(lines))
            for key in phrase.keys:
                kept = [index for index in kept if key in lines[index]]
            found.update(kept)
        return [self.passages[index] for index in sorted(found)]

    @cached_property
    def _squeezed(self) -> list[bytes]:
        text = "\n".join(passage.line.content.replace("\0", "") for passage in self.passages)
        forms = (squeeze(form.replace("\n", "\0")).split(b"\0") for form in (text, without_markup(text)))
        return list(map(bytes.__add__, *forms)) if self.passages else []

    @cached_property
    def rows(self) -> list[Row[Line]]:
        return list(table_rows([passage.line for passage in self.passages]))

    @cached_property
    def loose_rows(self) -> list[Row[Line]]:
        return list(loose_rows([passage.line for passage in self.passages]))

    @cached_property
    def groups(self) -> dict[int, list[DomPassage]]:
        groups = defaultdict(list)
        for passage in self.passages:
            for group in passage.line.groups:
                groups[group].append(passage)
        return dict(groups)

    def card(self, groups: tuple[int, ...]) -> list[DomPassage]:
        """The lines of the innermost of the groups, if it may be one item."""
        members = self.groups[groups[-1]] if groups else []
        is_region = members and members[0].line.groups == groups and _REGION.match(members[0].line.content)
        return [] if is_region or len(members) > MAX_CARD_LINES else members

    def runs_of_lines(self) -> Iterator[list[DomPassage]]:
        """Adjacent plain lines of one card or list, over which a phrase may go on, as an address does."""

        def holder(item: DomPassage) -> tuple[bool, tuple[int, ...]] | None:
            card = [] if item.line.marker else self.card(item.line.groups)
            is_entry = len(card) == 1 and "|" not in item.line.content
            return (is_entry, item.line.groups[: -1 if is_entry else None]) if card else None

        return (list(run) for key, run in groupby(self.passages, holder) if key)


def without_markup(text: str) -> str:
    """Roughly: enough to join the halves of a word that a mark stands inside."""
    return _MARKUP.sub("", text)


def _options(line: Line) -> Iterator[str]:
    """A list box shows all of its options, where a drop-down shows only the chosen one."""
    for mark in line.marks() if " listbox" in line.content else ():
        if mark.kind == "listbox":
            yield from (option for option in mark.details.get("options", ()) if option not in mark.values)
