"""One observation, as the local judge reads it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal
from urllib.parse import unquote, unquote_plus

from webwitness.observation.lines import Line, Observation
from webwitness.observation.marks import Mark, Parts, plain_text, render_parts
from webwitness_verifier.checks.dom.controls import Control, find_controls, may_be_colour, meant, subject_of
from webwitness_verifier.checks.dom.masks import filled, has_masks
from webwitness_verifier.checks.dom.scopes import DomPage, DomPassage
from webwitness_verifier.checks.dom.tables import find_cells
from webwitness_verifier.checks.masks import fillings, may_hide, names_of
from webwitness_verifier.checks.near import Scope, look_near, neighbours, pieces
from webwitness_verifier.checks.sightings import Sighting, Subject, excerpt, quoted
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.rubrics.matching import Phrase, Span, bare_label
from webwitness_verifier.rubrics.reading import Check

HeaderField = Literal["url", "title", "event"]
Place = list[tuple[DomPassage, Span]]

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


class DomReading:
    def __init__(self, state: int, observation: Observation, whole_page: bool = True) -> None:
        self._state = state
        self.observation = observation
        self._whole_page = whole_page

    def look(self, check: Check) -> Sighting:
        if check.kind == "url":
            return self._url(check.phrase())
        sighting = self._look(check)
        if sighting.found is not False:
            return sighting
        if check.kind != "text" and not sighting.citations and self._is_imported:
            note = f"the imported text of state {self._state} may not mark every {check.kind}"
            named = check.label and self.page.candidates(Phrase(bare_label(check.label)))
            return Sighting(None, note=note, subject=Subject() if named else None)
        return self._masked(check) or self._unread(check, sighting) or replace(sighting, doubt=self._doubt)

    def _look(self, check: Check) -> Sighting:
        return {"text": self._text, "cell": self._cell, "control": self._control}[check.kind](check)

    def _masked(self, check: Check) -> Sighting | None:
        """Could the check hold, were the masks lifted?"""
        if not has_masks(self.observation.text):
            return None
        names = names_of(check)
        unseen = [field for field, name in names.items() if not self._anywhere(Phrase(name)).found]
        for guess, phrases in fillings(check, unseen):
            observation = filled(self.observation, guess, phrases)
            if (
                observation
                and (sighting := DomReading(self._state, observation)._look(guess)).found is not False
            ):
                cited = {citation.line for citation in sighting.citations}
                lines = (
                    line for line in self.observation.lines if line.number in cited and has_masks(line.raw)
                )
                citation = next((self._quote(line, "••••") for line in lines), self.whole())
                return Sighting.behind_mask(citation, sighting.subject)
        return None

    def _unread(self, check: Check, miss: Sighting) -> Sighting | None:
        """Could a gap hold the fact? If the fact's place was found, only a gap in that place could."""
        quotes = [citation.quote or "" for citation in miss.citations]
        for line, gap in self.gap_lines:
            # Pictures hold text, but no controls.
            if check.kind == "control" and (quotes or not re.search("frame|scrolling", gap)):
                continue
            if not quotes or "scrolling" in gap or any(self._is_beside(line, quote) for quote in quotes):
                note = f"state {self._state} has a part that could not be read ({gap})"
                return Sighting(None, (self._quote(line, "[gap"),), note, gap=True)
        return None

    def _is_beside(self, gap: Line, quote: str) -> bool:
        """Whether the quoted line is the gap's own, or of its card, or the heading just over it."""
        return any(
            line is gap
            or (line.groups and line.groups == gap.groups and not line.marker.startswith("|"))
            or (line.marker.startswith("#") and line.number == gap.number - 1)
            for line in self.observation.lines
            if quote in line.content
        )

    def places(self, check: Check) -> Iterator[Place]:
        """Every line that satisfies a `text` check by itself or with its anchor."""
        phrase, passages = check.phrase(), self._candidates(check)
        if not check.near:
            yield from ([(item, span)] for item in passages if (span := phrase.find(item.text)))
            return
        for found in neighbours(passages, phrase, Phrase(check.near), self.page.scopes):
            if found.item and found.is_match:
                anchor = [] if found.item is found.home else [(found.home, found.at)]
                yield [(found.item, found.span), *anchor]

    def whole(self) -> Citation:
        first = self.observation.text.strip().partition("\n")[0]
        source: Literal["url", "page"] = "url" if first.startswith("url: ") else "page"
        return Citation(self._state, source, excerpt(first) or "(empty)", line=1)

    def caveats(self) -> list[str]:
        return [f"the warning {quoted(warning)}" for warning in self.observation.warnings]

    @property
    def _is_imported(self) -> bool:
        return any(line.startswith("source: ") for line in self.observation.header)

    @cached_property
    def page(self) -> DomPage:
        return DomPage(self.observation)

    @cached_property
    def gap_lines(self) -> list[tuple[Line, str]]:
        """Each gap that may hold something. A frame that failed to load showed nothing."""
        lines = (line for line in self.observation.lines if "[gap" in line.content)
        gaps = (
            (line, mark.name or "unnamed") for line in lines for mark in line.marks() if mark.kind == "gap"
        )
        return [(line, gap) for line, gap in gaps if gap != "frame failed to load"]

    @property
    def gaps(self) -> list[str]:
        return [gap for _, gap in self.gap_lines]

    @cached_property
    def _doubt(self) -> str:
        if warnings := self.observation.warnings:
            return f"state {self._state} has the warning {quoted(warnings[0])}"
        failed = '[gap "frame failed to load"]' in self.observation.text
        return f"a frame failed to load in state {self._state}" if failed else ""

    def _candidates(self, check: Check) -> list[DomPassage]:
        return self.page.candidates(check.phrase(), *([Phrase(check.near)] if check.near else []))

    def _header(self, *fields: HeaderField) -> Iterator[tuple[str, Citation]]:
        for number, line in enumerate(self.observation.header, 1):
            name, _, value = line.partition(": ")
            for field in fields:
                if name == field:
                    text = event_text(value) if field == "event" else value
                    yield text, Citation(self._state, field, excerpt(line), line=number)

    def _url(self, phrase: Phrase) -> Sighting:
        for url, citation in self._header("url"):
            if masked_in_address(url, phrase):
                return Sighting.behind_mask(citation)
            return Sighting(
                in_address(url, phrase), (citation,), f"the address is {quoted(url, (len(url), len(url)))}"
            )
        return Sighting(None, note=f"state {self._state} has no address")

    def _text(self, check: Check) -> Sighting:
        phrase = check.phrase()
        if check.near:
            sighting = look_near(
                self._candidates(check), phrase, Phrase(check.near), self.page.scopes, self.cite
            )
        else:
            sighting = self._anywhere(phrase)
        if sighting.found:
            return sighting
        for text, citation in self._header("title", "event"):
            if in_one_line(text, check):
                return Sighting(True, (citation,))
        return sighting if sighting.citations else self._withdrawn(phrase) or sighting

    def _anywhere(self, phrase: Phrase) -> Sighting:
        for passage in self.page.candidates(phrase):
            if span := phrase.find(passage.text):
                return Sighting(True, (self.cite(passage, span),))
        # A regular expression stays on one line, where `.*` cannot join unrelated facts.
        likely = set(self.page.candidates(Phrase(max(phrase.source.split(), key=len, default=""))))
        for run in () if phrase.regex else self.page.runs_of_lines():
            if (
                len(run) > 1
                and not likely.isdisjoint(run)
                and (span := phrase.find("\n".join(passage.text for passage in run)))
            ):
                return Sighting(True, tuple(self.cite(*piece) for piece in pieces(run, span)))
        return Sighting(False)

    def _withdrawn(self, phrase: Phrase) -> Sighting | None:
        """Explain a miss that a search of the file would seem to contradict."""
        for line in (passage.line for passage in self.page.candidates(phrase)):
            if "[struck" in line.content or "[hidden" in line.content:
                for mark in (mark for cell in line.cells for mark in _unsaid(cell)):
                    if phrase.find(plain_text(mark.content)):
                        how = "hidden" if mark.hidden else "struck through"
                        return Sighting(False, (self._cite_mark(line, mark),), f"it is there, but {how}")
        return None

    def _cell(self, check: Check) -> Sighting:
        name = Phrase(check.row or "")
        column = Phrase(check.column or "")
        places = find_cells(self.page.rows, name, column) or find_cells(self.page.loose_rows, name, column)
        cells = [(row, row.cells[index]) for row, index in places]
        for row, cell in cells:
            if span := check.phrase().find(cell):
                return Sighting(True, (self.cite(DomPassage(row.source, cell), span),))
        for row, cell in cells:
            citation = self.cite(DomPassage(row.source, cell), (0, len(cell)))
            return Sighting(False, (citation,), f"the cell holds {quoted(cell) if cell else 'nothing'}")
        for row in self.page.rows:
            if any(map(name.find, row.cells)):
                return Sighting(
                    False, (self._quote(row.headers[-1].source, ""),), "its table has no such column"
                )
        return Sighting(False, note="no table has that row")

    def _control(self, check: Check) -> Sighting:
        controls = meant(self._controls(check), check)
        if not controls:
            return Sighting(False, note=f"no control has that label{' there' if check.near else ''}")
        answers = [control.holds(check) for control in controls]
        citations = tuple(self._cite_mark(control.source, control.mark) for control in controls[:3])
        subject = subject_of(controls, check)
        if set(answers) == {None}:
            return Sighting.behind_mask(citations[0], subject)
        if len(set(answers)) > 1:
            note = f"in state {self._state}, {len(controls)} controls fit that label and differ; add `near`"
            return Sighting(None, citations, note, subject=subject)
        if may_be_colour(controls[0], check, self.observation.lines):
            note = (
                f"state {self._state} marks no {controls[0].mark.kind} as chosen, and may show that by colour"
            )
            return Sighting(None, citations[:1], note, subject=subject)
        return Sighting(answers[0], citations[:1], controls[0].describe(check), subject=subject)

    def _controls(self, check: Check) -> list[Control[Line]]:
        label = Phrase(bare_label(check.label or ""))
        named = [passage.line for passage in self.page.candidates(label)]
        in_table = any(line.marker.startswith("|") for line in named)
        rows = {row.source: row for row in self.page.rows} if in_table else {}
        if not check.near:
            under = [line for line, row in rows.items() if any(head.source in named for head in row.headers)]
            return find_controls(dict.fromkeys([*named, *under]), check, rows)
        controls = []
        for home in self.page.candidates(Phrase(check.near)):
            if at := Phrase(check.near).find(home.text):
                scopes = ([item.line for item in scope.passages] for scope in self.page.scopes(home, at))
                controls += next(filter(None, (find_controls(lines, check, rows) for lines in scopes)), [])
        return controls

    def cite(self, passage: DomPassage, span: Span) -> Citation:
        return self._quote(passage.line, passage.text[span[0] : span[1]])

    def _cite_mark(self, line: Line, mark: Mark) -> Citation:
        return self._quote(line, render_parts((mark,)))

    def _quote(self, line: Line, around: str) -> Citation:
        # Marks may stand inside the words, so fall back on the longest word.
        word = around if around in line.content else max(around.split(), key=len, default="")
        start = max(0, line.content.find(word))
        quote = excerpt(line.content, (start, start + len(word)))
        # The viewport view numbers its lines anew, which would point at the wrong line of the file.
        return Citation(self._state, "page", quote, line.number if self._whole_page else None)


def in_address(url: str, phrase: Phrase) -> bool:
    # In a path, `_` beside a number parts a name from its id: `/blue-mug_28/`.
    path = re.split(r"[?#]", unquote(url))[0]
    parted = re.sub(r"(?<=[^\W\d])_(?=\d)|(?<=\d)_(?=[^\W\d])", "/", path)
    # An encoded mask is a mask too.
    plain = re.sub("(?i)%E2%80%A2", "•", url)
    return any(phrase.find(form) for form in (plain, unquote(url), unquote_plus(url), parted))


def masked_in_address(url: str, phrase: Phrase) -> bool:
    forms = (unquote(url), unquote_plus(url))
    return not in_address(url, phrase) and any(may_hide(form, phrase, address=True) for form in forms)


def in_one_line(text: str, check: Check) -> bool:
    """Whether a title or an event satisfies a `text` check."""
    if not check.near:
        return check.phrase().find(text) is not None
    line = DomPassage(Line(0, text, "screen", (), "", text), text)
    found = neighbours([line], check.phrase(), Phrase(check.near), lambda home, _: [Scope([home])])
    return any(neighbour.is_match for neighbour in found)


def event_text(event: str) -> str:
    """What the page said, without the recorder's own word for the kind of event."""
    texts = _QUOTED.findall(event)
    return "\n".join(re.sub(r"\\(.)", lambda match: " " if match[1] == "n" else match[1], t) for t in texts)


def _unsaid(parts: Parts) -> Iterator[Mark]:
    for part in parts:
        if isinstance(part, Mark):
            yield from [part] if part.hidden or part.kind == "struck" else _unsaid(part.content)
