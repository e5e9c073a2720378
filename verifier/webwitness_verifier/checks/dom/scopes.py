"""What lies near what in an observation: lines, rows, cards and sections."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from webwitness.observation.lines import Line, Observation
from webwitness.observation.marks import plain_text, walk_marks
from webwitness_verifier.checks.dom.tables import Row, loose_rows, table_rows
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.near import Neighbourhood, is_mention

# A longer group is a part of the page, not one item.
MAX_CARD_LINES = 40
MAX_LABEL_WORDS = 4
_MARKUP = re.compile(r'\[(?:"(?:[^"\\\n]|\\.)*"|[^:\[\]"\n])*: |\]\((?:[^)\\\n]|\\.)*\)')
_REGION = re.compile(r"\[(\w+ )?(frame|dialog|alertdialog|scroll)\b")


@dataclass(frozen=True, eq=False)
class DomPassage:
    line: Line
    part: str | None = None
    """One cell's text, if the passage is not the whole line."""

    @cached_property
    def text(self) -> str:
        """A line break parts cells, so that the numbers on either side stay apart."""
        return "\n".join(filter(None, _texts(self.line))) if self.part is None else self.part


class DomPage:
    def __init__(self, observation: Observation) -> None:
        self.passages = [DomPassage(line) for line in observation.lines]
        self._index = {passage.line.number: index for index, passage in enumerate(self.passages)}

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

    def runs_of_lines(self) -> Iterator[list[DomPassage]]:
        """Adjacent plain lines of one card, over which a phrase may go on, as an address does."""
        for (groups, marker), run in groupby(
            self.passages, lambda item: (item.line.groups, item.line.marker)
        ):
            if groups and not marker and groups[-1] in self._cards:
                yield list(run)

    def scopes(self, home: DomPassage, at: Span) -> Iterator[Neighbourhood[DomPassage]]:
        """The scopes around an anchor, nearest first."""
        line = home.line
        if is_mention(home.text, at) and self._names_a_peer(home, Phrase(home.text[at[0] : at[1]])):
            pieces = home.text.split("\n")
            yield Neighbourhood(
                [DomPassage(line, pieces[home.text.count("\n", 0, at[0])]) if pieces[1:] else home]
            )
            return
        if line.marker.startswith("|"):
            yield from self._table_scopes(home, at)
            return
        yield Neighbourhood([home])
        outer = [self._section(home)] if _level(line) or line.content.startswith("[table") else []
        if line.groups and line.groups[-1] in self._cards:
            outer.append(
                self._without_other_fields(self._own_part(self._cards[line.groups[-1]], home), home, at)
            )
        for passages in outer:
            yield Neighbourhood([passage for passage in passages if passage.line.groups == line.groups])
            yield Neighbourhood(passages)

    @cached_property
    def _cards(self) -> dict[int, list[DomPassage]]:
        groups = defaultdict(list)
        for passage in self.passages:
            for group in passage.line.groups:
                groups[group].append(passage)
        return {
            group: members
            for group, members in groups.items()
            if len(members) <= MAX_CARD_LINES
            and not (members[0].line.groups[-1] == group and _REGION.match(members[0].line.content))
        }

    def _names_a_peer(self, home: DomPassage, name: Phrase) -> bool:
        """Whether the name is the title of another card or row, of the same sort as the one it stands in."""
        own = self._title(home)
        if own is None or name.find(own.text.partition("\n")[0]):
            return False
        return any(
            name.equals(other.text.partition("\n")[0])
            and self._title(other) is other
            and other.line.marker == own.line.marker
            and (_level(own.line) or other.line.groups[:-1] == own.line.groups[:-1])
            for other in self.candidates(name)
        )

    def _title(self, passage: DomPassage) -> DomPassage | None:
        """The line that names the passage's row or card."""
        line = passage.line
        if line.marker == "|":
            return passage
        card = self._cards.get(line.groups[-1], []) if line.groups else []
        if len(card) == 1 and "\n" not in passage.text:
            return None
        card = card and self._own_part(card, passage)
        return next((item for item in card if _level(item.line)), card[0] if card else None)

    def _table_scopes(self, home: DomPassage, at: Span) -> Iterator[Neighbourhood[DomPassage]]:
        if home.line.marker == "|=":
            yield Neighbourhood(self._column(home, at), one_item=True)
        yield Neighbourhood([home], one_item=True)
        for row in self.rows:
            if row.source is home.line:
                yield Neighbourhood(
                    [self.passages[self._index[head.source.number]] for head in row.headers], True
                )

    def _column(self, home: DomPassage, at: Span) -> list[DomPassage]:
        """The cells under the header that holds the anchor."""
        name = home.text.split("\n")[home.text.count("\n", 0, at[0])]
        return [
            DomPassage(row.source, cell)
            for row in self.rows
            for head in row.headers
            if head.source is home.line
            for title, cell in zip(head.cells, row.cells, strict=False)
            if title == name
        ]

    def _section(self, home: DomPassage) -> list[DomPassage]:
        """A heading and what is under it, or a table's caption and its rows."""
        groups = home.line.groups

        def belongs(passage: DomPassage) -> bool:
            if not _level(home.line):
                return passage.line.marker.startswith("|")
            return passage.line.groups[: len(groups)] == groups and not _level(passage.line)

        return [home, *takewhile(belongs, self.passages[self._index[home.line.number] + 1 :])]

    def _without_other_fields(self, card: list[DomPassage], home: DomPassage, at: Span) -> list[DomPassage]:
        """`Payment | Pending` says nothing of `Status`, unless the anchor names the whole card."""
        label = _field_label(home)
        if not label or at[1] > len(label):
            return card
        others = [item for item in card if item is not home and _field_label(item)]
        if card[0] is home and (is_name(label, map(_field_label, others)) or self._has_twin(card)):
            return card
        return [item for item in card if item not in others]

    def _has_twin(self, card: list[DomPassage]) -> bool:
        """Whether the group before or after is built alike, under another name."""
        groups = card[0].line.groups
        first, last = (self._index[item.line.number] for item in (card[0], card[-1]))
        for item in (*self.passages[max(0, first - 1) : first], *self.passages[last + 1 : last + 2]):
            twin = (
                self._cards.get(item.line.groups[len(groups) - 1])
                if item.line.groups[len(groups) - 1 :]
                else None
            )
            if (
                twin
                and twin[0].line.groups[:-1] == groups[:-1]
                and _field_label(twin[0]) != _field_label(card[0])
            ):
                later = [{_field_label(line) for line in lines[1:]} - {""} for lines in (card, twin)]
                if later[0] & later[1] or _figures(twin) == _figures(card):
                    return True
        return False

    def _own_part(self, card: list[DomPassage], home: DomPassage) -> list[DomPassage]:
        """A group with several headings of one level holds several items. Keep the anchor's."""
        position = card.index(home)
        level = next((level for item in card[position::-1] if (level := _level(item.line))), 0)
        starts = [index for index, item in enumerate(card) if 0 < _level(item.line) <= level]
        peers = [index for index in starts if _level(card[index].line) == level]
        if len(peers) < 2:
            return card
        start = max(index for index in starts if index <= position)
        return card[start : min((index for index in starts if index > position), default=len(card))]


def without_markup(text: str) -> str:
    """Roughly: enough to join the halves of a word that a mark stands inside."""
    return _MARKUP.sub("", text)


def _texts(line: Line) -> Iterator[str]:
    yield from map(plain_text, line.cells)
    # A list box shows all of its options, where a drop-down shows only the chosen one.
    for mark in line.marks() if " listbox" in line.content else ():
        if mark.kind == "listbox":
            yield from (option for option in mark.details.get("options", ()) if option not in mark.values)


def _field_label(passage: DomPassage) -> str:
    """The left piece of a line of two, if it is a few plain words. A link or a code names an item."""
    line = passage.line
    if line.marker or len(line.cells) != 2 or any(mark.id for mark in walk_marks(line.cells[0])):
        return ""
    label = plain_text(line.cells[0])
    return "" if re.search(r"\d", label) or len(label.split()) > MAX_LABEL_WORDS else label


def is_name(label: str, others: Iterable[str]) -> bool:
    """`Hotel Bristol` among `Check-in time` and `Price`."""

    def titled(text: str) -> bool:
        return len(text.split()) > 1 and text.istitle()

    return titled(label) and not any(map(titled, others))


def _figures(card: Sequence[DomPassage]) -> list[list[bool]]:
    return [[bool(re.search(r"\d", piece)) for piece in item.text.split("\n")] for item in card]


def _level(line: Line) -> int:
    return line.marker.count("#")
