"""Criteria from what a run made the page show: rows that came, changed or went."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.sightings import quoted
from webwitness_verifier.learning.parts import Part, Row, firsts, holding, listed, text, verdicts
from webwitness_verifier.learning.rows import (
    LONGEST,
    MOST_KEPT,
    anchors_of,
    as_shown,
    buttons_of,
    given_parts,
    is_name,
    items_of,
    kept_in_place,
    peers_of,
    shared_name,
    short_name,
)
from webwitness_verifier.learning.varying import steady_part, varies
from webwitness_verifier.trials import pages
from webwitness_verifier.trials.examples import IDLE, Example
from webwitness_verifier.trials.instructions import stems
from webwitness_verifier.trials.vocabulary import COMMAND, ORDERING

_SMALL_CHANGE = 12
_MOST_NAMED = 4
_IDLE = (*IDLE, "navigate", "back", "forward", "reload")


def shown_parts(example: Example, states: Sequence[int], confirmed: bool = True) -> Iterator[Part]:
    """For the steps that led to these states."""
    for state in states:
        move, is_save = example.moves.get(state), state in example.saves
        if not move or move.verb in _IDLE:
            continue
        if not is_save and (
            not example.stays(state) or move.role in ("tab", "link") or example.picks(state + 1)
        ):
            continue
        step, message = _Step(example, state), example.message(state)
        gained = [row for row in step.after.lacking_in(step.before) if message not in row.cells]
        lost = step.before.lacking_in(step.after) if step.before.place == step.after.place else []
        # A step that only opens the form in which the work is done is a part of the route.
        opened = step.after.controls.keys() - step.before.controls.keys()
        edited = (edit.control.label for edit in example.edits if edit.state > state)
        if not is_save and {step.after.controls[key].label for key in opened}.intersection(edited):
            continue
        if is_save or len(gained) <= _SMALL_CHANGE:
            named = [row for row in gained if any(given_parts(cell, example) for cell in row.data)]
            for row in gained if len(gained) <= _SMALL_CHANGE else named[:_MOST_NAMED]:
                old = next((one for one in lost if shared_name(row, one, step.after, example)), None)
                lost = [one for one in lost if one is not old]
                yield from map(step.then_saved, _changed(step, row, old) if old else _gained(step, row))
            if is_save or len(gained) <= 2:
                yield from map(step.then_saved, _lost(step, lost))
        if confirmed and message and (words := steady_part(message, example)):
            yield Part("confirmed", f"Gets the confirmation {quoted(words)}", [text(words)])


class _Step:
    """It is measured against the earlier state that is most like it, which has no menu or dialog open."""

    def __init__(self, example: Example, state: int) -> None:
        self.example, self.state, self.after = example, state, example.pages[state]
        last_save = max((save for save in example.saves if save < state), default=0)
        earlier = [at for at in range(last_save, state) if example.pages[at].place == self.after.place]

        def distance(at: int) -> tuple[int, int]:
            cells = example.pages[at].cells
            return (cells - self.after.cells).total() + (self.after.cells - cells).total(), -at

        self.base = min(earlier[-_SMALL_CHANGE:], key=distance, default=state - 1)
        self.before = example.pages[self.base]

    def brought(self, cell: str) -> bool:
        """Whether the step added it, and it did not go again with a menu or a dialog."""
        later = takewhile(self.example.stays, range(self.state + 1, len(self.example.pages)))
        for at in later:
            page, previous = self.example.pages[at], self.example.pages[at - 1]
            if page.cells[cell] < self.after.cells[cell]:
                gone = (self.before.cells - page.cells).total()
                is_replaced = gone > max(2, self.before.cells.total() / 2)
                is_another_view = is_replaced or (gone > _SMALL_CHANGE and at not in self.example.saves)
                return is_another_view and cell in previous.cells
        return self.after.cells[cell] > self.before.cells[cell]

    def then_saved(self, part: Part) -> Part:
        return part if self.state in self.example.saves else then_saved(part, self.example, self.state)

    def made_true(self, ways: Sequence[Row], most: int = 1) -> list[Row]:
        """The first that did not hold before, and that stay true."""
        attempt = self.example.attempt
        held = holding(
            (as_shown(row, self.before, self.after) for row in ways),
            [attempt],
            [attempt.through(range(self.base + 1))],
        )
        said = verdicts(attempt.through(range(self.state)), held)
        sure = [
            row
            for kind in ("not_met", "unverifiable")
            for row, one in zip(held, said, strict=True)
            if one == kind
        ]
        if sure or not held:
            return sure[:most]
        # The open menu shows the words too, so it must be seen to have closed.
        menu = self.example.pages[self.state - 1].cells - self.before.cells - self.after.cells
        ways = [text(cell, absent=True, when="final") for cell in menu if is_name(cell, self.example)]
        closed = holding(ways[:MOST_KEPT], [attempt])
        return [*held[:most], *closed[:1]] if closed else []


def then_saved(part: Part, example: Example, state: int) -> Part:
    """What a page shows before its save may be a draft."""
    save = example.save_after(state)
    message = save and part.id != "kept" and example.message(save)
    if not message or not (words := steady_part(message, example)):
        return part
    first = part.checks[0]
    ordered = {"then": [first | {"when": "any"} if first.get("when") == "final" else first, text(words)]}
    if first.get("absent") or not holding([ordered], [example.attempt]):
        return part
    return replace(part, words=f"{part.words}, and saves that", checks=[ordered, *part.checks])


def later_parts(example: Example, parts: Sequence[Part]) -> Iterator[Part]:
    """What was typed and saved, where only a page that the run went on to shows it."""
    known = {row.get("text") for part in parts for row in part.checks}
    for state, words in example.typed.items():
        if (save := example.save_after(state)) and words not in known and example.instruction.has(words):
            rows = (row for page in example.pages[save + 1 :] for row in page.rows)
            cells = [cell for row in rows for cell in row.data if Phrase(words).find(cell)]
            if cells and holding(
                [text(words)], [example.attempt], [example.attempt.through(range(save + 1))]
            ):
                yield Part("shown", f"Makes a later page show {quoted(words)}", [text(words)], points=2)


def listed_parts(example: Example) -> Iterator[Part]:
    """Rows that the instruction names, on a page that the run went on to, as in a cart."""
    save = max(example.saves, default=0)
    state = len(example.pages) - 1
    page = example.pages[state]
    if not save or page.place == example.pages[save - 1].place:
        return
    known = {row.cells for one in example.pages[:save] for row in one.rows}
    rows = [
        row for row in page.rows if row.cells not in known and (row.line.marker == "|" or row.line.groups)
    ]
    named = [(row, one) for row in rows for one in row.data[:2] if given_parts(one, example) and stems(one)]
    for row, name in [pair for pair in named if is_name(pair[1], example)][:_MOST_NAMED]:
        places = [text(name, near=one, when="last") for one in anchors_of(example, page, row)]
        if not (there := holding(places, [example.attempt], [example.attempt.through(range(save))])[:1]):
            continue
        values = [one for one in row.data if one != name and not varies(one, example)]
        columns = [one for header in page.rows if header.line.marker == "|=" for one in header.cells]
        ways = [
            [{"kind": "cell", "row": name, "column": one, "text": value, "when": "last"} for one in columns]
            or [text(value, near=name, when="last")]
            for value in values
        ]
        words = f"Makes a later page list {listed(map(quoted, [name, *values]))}"
        yield Part("shown", words, [*there, *firsts(ways, example.attempt)], points=2)
        yield from kept_in_place(example, page, peers_of(page, row), there[0])


def moved_parts(example: Example) -> Iterator[Part]:
    """Rows that stand elsewhere in the end: in another order, or under another heading."""
    if example.instruction.is_english and not ORDERING.search(example.instruction.text):
        return
    lasts = {page.place: state for state, page in enumerate(example.pages)}
    for place, state in lasts.items():
        start = next(at for at, page in enumerate(example.pages) if page.place == place)
        first, last = example.pages[start], example.pages[state]
        was, now = (items_of(page, example) for page in (first, last))
        rights, wrongs = [example.attempt], [example.attempt.through(range(start + 1))]
        parts = []
        for name in (one for one in now if one in was and given_parts(one, example)):
            before, after = (
                anchors_of(example, first, was[name])[:1],
                anchors_of(example, last, now[name])[:1],
            )
            if checks := holding(
                (text(name, near=one, when="last") for one in after if after != before), rights
            ):
                parts.append(Part("moved", f"Moves {quoted(name)} to {quoted(after[0])}", checks, points=3))
                for one in before:
                    parts += kept_in_place(example, last, peers_of(first, was[name]), {"near": one})
                parts += kept_in_place(example, last, peers_of(last, now[name]), checks[0])
        old, new = ([one for one in own if one in other] for own, other in ((was, now), (now, was)))
        moved = [one for one, other in zip(new, old, strict=True) if one != other]
        if moved and not parts:
            lines = {row.line.number for row in (now[moved[0]], *peers_of(last, now[moved[0]]))}
            items = [one for one in new if now[one].line.number in lines]
            if checks := holding([{"kind": "order", "items": items}] * (len(items) > 1), rights, wrongs):
                parts.append(Part("order", f"Puts {listed(map(quoted, items))} in this order", checks, 3))
        edited = max((at for at in range(start, state + 1) if at not in example.saves), default=start)
        yield from (then_saved(part, example, edited) for part in parts)


def _gained(step: _Step, row: pages.Row) -> Iterator[Part]:
    example = step.example
    named = [one for cell in row.data for one in given_parts(cell, example)]
    new = [one for cell in row.data if step.brought(cell) for one in given_parts(cell, example)]
    if not new:
        yield from _badged(step, row)
    if not new or row.line.marker == "|=":
        return
    name = min(new, key=lambda one: (one not in example.typed.values(), -len(one)))
    others = [one for one in dict.fromkeys(named) if one != name]
    whole = next(cell for cell in row.data if name.casefold() in cell.casefold())
    spellings = [whole] * (len(whole) <= len(name) + 2) + [name]
    anchors = anchors_of(example, step.after, row)
    # What was typed must not be added twice.
    ways = [text(name, near=one, count=1) for one in anchors if name in example.typed.values()]
    ways += [text(words, near=one, when="last") for words in spellings for one in anchors]
    times = sum(count for cell, count in step.after.cells.items() if Phrase(name).find(cell))
    ways += [text(name, count=1, when="final")] * (name in example.typed.values())
    ways += [text(words, when="final") for words in spellings] + [text(name, count=times, when="final")]
    if checks := step.made_true(ways + [text(name)] * (step.state in example.saves)):
        checks += firsts([[text(one, near=name, when="last")] for one in others], example.attempt)
        yield Part("shown", f"Makes the page show {listed(map(quoted, [name, *others]))}", checks, points=2)
        if step.state in example.saves and step.before.place == step.after.place:
            yield from kept_in_place(example, step.after, peers_of(step.after, row), checks[0])


def _badged(step: _Step, row: pages.Row) -> Iterator[Part]:
    """A cell that gained some of the instruction's words, as a badge before or after its own."""
    for old in step.before.cells - step.after.cells:
        badges = (cell.removeprefix(old).removesuffix(old).strip() for cell in row.data if old in cell)
        given = [one for one in badges if given_parts(one, step.example) and is_name(old, step.example)]
        if checks := step.made_true([text(one, near=old, when="last") for one in given]):
            yield Part("changed", f"Marks {quoted(old)} as {quoted(checks[0]['text'])}", checks, points=3)


def _changed(step: _Step, row: pages.Row, old: pages.Row) -> Iterator[Part]:
    example = step.example
    name = shared_name(row, old, step.after, example) or ""
    news = [cell for cell in row.cells if cell not in old.cells and not varies(cell, example)]
    news = [cell for cell in news if step.brought(cell) and len(cell) <= LONGEST]
    if not given_parts(name, example):
        news = [cell for cell in news if given_parts(cell, example)]
    if not (checks := step.made_true([text(cell, near=name, when="last") for cell in news], len(news))):
        yield from _gained(step, row)
        return
    yield Part("changed", f"Changes {quoted(name)} to {listed(map(quoted, news))}", checks, points=3)
    at, column = row.cells.index(name), row.cells.index(news[0])
    peers = [one.cells for one in peers_of(step.after, row) if len(one.cells) == len(row.cells)]
    steady = [one for one in peers if is_name(one[at], example) and not varies(one[column], example)]
    if kept := holding((text(one[column], near=one[at], when="last") for one in steady), [example.attempt]):
        yield Part("kept", "Leaves the rows beside it as they were", kept)


def _lost(step: _Step, rows: Sequence[pages.Row]) -> Iterator[Part]:
    example = step.example
    # A count that went down is no row that went.
    stayed = {re.sub(r"[\d\s]+", "", cell) for cell in step.after.cells if step.before.cells[cell] == 0}
    names = {
        row: [
            cell
            for cell in row.data
            if step.after.cells[cell] < step.before.cells[cell] and re.sub(r"[\d\s]+", "", cell) not in stayed
        ]
        for row in rows
        if row.line.marker != "|=" and (row.line.groups or row.line.marker == "|" or row.labels)
    }
    asked = {
        row: sorted(given, key=lambda one: (not example.instruction.has(one), -len(one)))
        for row, own in names.items()
        if (
            given := [
                one
                for cell in own
                for given in given_parts(cell, example)
                for one in (given, short_name(cell))
            ]
        )
    }
    acts = step.state in example.saves or COMMAND.match(example.moves[step.state].name)
    is_typed = any(example.save_after(at) == example.save_after(step.state) for at in example.typed)
    if not asked and acts and not is_typed:
        # The instruction describes the rows, as "all the finished ones" does, and does not name them.
        named = {
            row: [one for one in map(short_name, own) if is_name(one, example)] for row, own in names.items()
        }
        asked = {row: own for row, own in named.items() if own and peers_of(step.before, row)}
    checks: list[Row] = []
    kept: list[Part] = []
    gone: list[str] = []
    for row, own in list(asked.items())[:MOST_KEPT]:
        anchors = anchors_of(example, step.before, row, step.after)
        spellings = list(dict.fromkeys(own))[:3]
        ways = [text(words, near=one, absent=True, when="last") for words in spellings for one in anchors]
        ways += [text(words, absent=True, when="final") for words in spellings]
        if found := step.made_true(ways):
            # A run that never opens the list lacks the row too.
            gone.append(found[0].get("text") or found[0]["label"])
            place = found[0].get("near") or next(iter(anchors), gone[-1])
            checks += [*found, as_shown(text(place), step.before, step.after)]
            peers = [one for one in peers_of(step.before, row) if one not in asked]
            kept += kept_in_place(example, step.after, peers, found[0])
    if checks:
        yield Part("removed", f"Removes {listed(map(quoted, gone))}", checks, points=3)
        yield from kept


def beside_parts(example: Example) -> Iterator[Part]:
    """For a control that was set in a row of a list."""
    for edit in example.edits:
        page, row = example.pages[edit.state], edit.control.row
        if buttons_of(row) and (row.line.marker == "|" or row.line.groups):
            for anchor in anchors_of(example, page, row)[-1:]:
                yield from kept_in_place(example, page, peers_of(page, row), {"near": anchor})
