"""A task's criteria, from all its right runs: what they share, and one of their routes for the rest."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from webwitness_verifier.checks.sightings import quoted
from webwitness_verifier.learning.allowed import nothing_else
from webwitness_verifier.learning.answered import answer_parts
from webwitness_verifier.learning.controls import control_parts, is_asked
from webwitness_verifier.learning.ended import download_parts, ending_parts
from webwitness_verifier.learning.parts import Part, Row, holding, one_of, verdicts
from webwitness_verifier.learning.sent import sent_parts
from webwitness_verifier.learning.sent_values import lacks_id, page_parts
from webwitness_verifier.learning.shown import (
    beside_parts,
    later_parts,
    listed_parts,
    moved_parts,
    shown_parts,
)
from webwitness_verifier.trials.examples import IDLE, Edit, Example

_LEAVES_OPEN = re.compile(r"(?i)\b(?:leave|keep)\b[^.]*\b(?:open|on (?:the )?screen)\b")


def learn_parts(examples: Sequence[Example], notes: list[str]) -> list[Part]:
    routes = [_distinct(_changes(one, examples, notes), one) for one in examples]
    changes = _joined(routes, examples)
    if examples[0].instruction.commands and not changes and not examples[0].attempt.case.results:
        notes.append("The task asks for a change, but no request and no page shows one.")
    results = list(_results(examples, notes))
    answers = list(answer_parts(examples, notes))
    parts = [*results, *changes, *answers]
    written = str([(part.words, part.checks) for part in parts]).casefold()
    for words in examples[0].instruction.quotes if changes and not examples[0].writes else ():
        if repr(words.casefold())[1:-1] not in written:
            notes.append(f"No check names the instruction's {quoted(words)}.")
            if all(part.id == "confirmed" for part in parts):
                return []
    return parts and [*parts, *_distinct(nothing_else(examples), examples[0])]


def as_criteria(parts: Sequence[Part]) -> list[Row]:
    counts: Counter[str] = Counter()
    criteria = []
    for part in parts:
        counts[part.id] += 1
        row: Row = {"id": part.id + f"-{counts[part.id]}" * (counts[part.id] > 1), "criterion": part.words}
        row |= {"max_points": part.points}
        if part.condition:
            row |= {
                "condition": "The run takes the route that this belongs to",
                "condition_evidence": [part.condition],
            }
        criteria.append(row | {"evidence": list(part.checks)})
    return criteria


def _changes(example: Example, examples: Sequence[Example], notes: list[str]) -> Iterator[Part]:
    instruction, parts = example.instruction, list[Part]()
    if instruction.may_command or example.writes:
        parts += (
            sent_parts(example, [one for one in examples if one is not example]) if example.writes else ()
        )
        sent = [row for part in parts if part.id == "sent" for row in part.checks]
        if sent and all(said == "met" for said in verdicts(example.attempt, sent)):
            parts += (
                part for one in example.writes if lacks_id(one, example) for part in page_parts(one, example)
            )
            unsent = [edit for edit in example.edits if _is_never_sent(edit, example)]
            parts += control_parts(example, unsent, notes)
            # A `request` check takes a list in any order.
            values = (value for one in example.writes for value in one.fields.values())
            if any(isinstance(value, list) and value[1:] for value in values):
                parts += moved_parts(example)
        elif example.attempt.has_dom:
            notes += ["A request could not be confirmed, so it goes by what the page shows."] * bool(sent)
            parts += control_parts(example, example.edits, notes)
            parts += beside_parts(example) if any(part.id == "set" for part in parts) else ()
            edited = {state for edit in example.edits for state in range(edit.first, edit.state + 1)}
            is_asked_too = instruction.asks and not instruction.commands
            states = [at for at in example.moves if at in example.saves or not (at in edited or is_asked_too)]
            parts += shown_parts(example, states)
            parts += list(later_parts(example, parts))
            parts += () if is_asked_too else moved_parts(example)
            parts += () if any(part.shows_result for part in parts) else listed_parts(example)
        parts += download_parts(example)
    only_goes = not (instruction.asks or example.saves or example.claims) and not (
        instruction.commands and (parts or _goes_on(example))
    )
    if only_goes or _LEAVES_OPEN.search(instruction.text):
        parts += ending_parts(example)
    yield from parts


def _goes_on(example: Example) -> bool:
    """Whether it still acted at its last address, which therefore is not what the task is about."""
    address = example.pages[-1].observation.url
    return any(
        move.verb not in IDLE and example.pages[state - 1].observation.url == address
        for state, move in example.moves.items()
        if all(page.observation.url == address for page in example.pages[state:])
    )


def _is_never_sent(edit: Edit, example: Example) -> bool:
    """As a theme that the browser keeps, in a task that also sends a form."""
    save = example.save_after(edit.state)
    is_elsewhere = not save or not all(map(example.stays, range(edit.state + 1, save)))
    is_tick = isinstance(edit.control.setting, str)
    return is_elsewhere and is_tick and example.instruction.commands and is_asked(edit, example)


def _distinct(parts: Iterator[Part], example: Example) -> list[Part]:
    """Only checks that hold, each once, and those that guard the rest in one criterion."""
    kept: dict[str, Part] = {}
    listed = list(parts)
    held = holding((row for part in listed for row in part.checks), [example.attempt])
    done: list[Row] = []
    for part in listed:
        if checks := [row for row in part.checks if row in held and row not in done]:
            done += [one for row in checks for one in (row, *row.get("then", ())[1:])]
            earlier = kept.get(part.words, replace(part, checks=()))
            kept[part.words] = replace(part, checks=[*earlier.checks, *checks])
    return list(kept.values())


def _joined(routes: Sequence[Sequence[Part]], examples: Sequence[Example]) -> list[Part]:
    if len(routes) == 1:
        return list(routes[0])
    rows = (row for route in routes for part in route for row in part.checks)
    shared = holding(rows, [one.attempt for one in examples])
    common = (
        replace(part, checks=[row for row in part.checks if row in shared])
        for route in routes
        for part in route
    )
    parts = _distinct(common, examples[0])
    own: list[list[Part]] = []
    for route, example in zip(routes, examples, strict=True):
        rest = [
            replace(part, checks=left)
            for part in route
            if (left := [row for row in part.checks if row not in shared])
        ]
        if not rest:
            # All of this route's checks are shared, and they are enough.
            return parts
        earlier = ([row for part in one for row in part.checks] for one in own)
        if not any(len(holding(rows, [example.attempt])) == len(rows) for rows in earlier):
            own.append(sorted(rest, key=lambda part: -part.points))
    firsts = [route[0].checks[0] for route in own]
    words = ", or ".join(dict.fromkeys(one[0].words[0].lower() + one[0].words[1:] for one in own))
    parts.insert(0, Part("route", words[0].upper() + words[1:], [one_of(firsts)], points=3))
    for route, first in zip(own, firsts, strict=True):
        rest = [replace(part, checks=[row for row in part.checks if row != first]) for part in route]
        parts += [replace(part, condition=first) for part in rest if part.checks]
    return parts


def _results(examples: Sequence[Example], notes: list[str]) -> Iterator[Part]:
    for name in dict.fromkeys(name for one in examples for name in one.attempt.case.results):
        if all(one.attempt.case.results.get(name) for one in examples):
            yield Part(
                "result",
                f"Passes the stored check {quoted(name)}",
                [{"kind": "result", "name": name}],
                points=3,
            )
        else:
            notes.append(f"It leaves out the stored check {quoted(name)}, which not every right run passed.")
