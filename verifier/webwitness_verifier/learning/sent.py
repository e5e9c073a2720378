"""Criteria from the requests by which a run made its change."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from webwitness_verifier.checks.sightings import quoted
from webwitness_verifier.checks.values.finding import find_values
from webwitness_verifier.learning.allowed import (
    CREATES,
    entry_of,
    is_partial,
    may_repeat,
    says_updated,
    shares_address,
)
from webwitness_verifier.learning.forms import Form, form_in
from webwitness_verifier.learning.parts import Part, Row, holding, listed, one_of, text
from webwitness_verifier.learning.sent_values import GONE, path_of, steady_value, was_entered
from webwitness_verifier.learning.varying import steady_part
from webwitness_verifier.trials.examples import Example
from webwitness_verifier.trials.instructions import stems
from webwitness_verifier.trials.writes import Write, leaves

_PLAIN_SAVE = re.compile(r"(?i)(save|submit|update|apply|ok|go|send)( (changes|and .*|& .*))?")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d{1,4})?")
# An argument of a GraphQL operation that is no variable.
_LITERAL = re.compile(r"\{.*\([^)]*:\s*[^$\s{]", re.DOTALL)
_LONG = 1500


def sent_parts(example: Example, others: Sequence[Example]) -> Iterator[Part]:
    paths = {write: path_of(write, example) for write in example.writes}
    for write in example.writes:
        same = [one for one in example.writes if entry_of(one, paths[one]) == entry_of(write, paths[write])]
        is_overwritten = all(may_repeat(one, example) for one in same)
        if is_overwritten and is_partial(same):
            later = {name for one in same[same.index(write) + 1 :] for name in one.fields}
            yield from _parts(write, paths[write], example, [], "last", later)
        elif write is same[-1] or not is_overwritten:
            twins = [
                twin[-1].fields
                for other in others
                if (twin := [one for one in other.writes if path_of(one, other) == paths[write]])
                and (len(twin) == len(same) == 1 or is_overwritten)
            ]
            is_final = (is_overwritten or len(same) == 1) and not shares_address(write, example)
            yield from _parts(write, paths[write], example, twins, "final" if is_final else None)
        yield from _on_its_page(write, paths[write], example)
    for state in example.saves:
        if (message := example.message(state)) and (words := steady_part(message, example)):
            yield Part("confirmed", f"Gets the confirmation {quoted(words)}", [text(words)])


def _on_its_page(write: Write, path: str, example: Example) -> Iterator[Part]:
    """A record that the run made has no id to go by, but its page has the name that it was given."""
    made = (one for one in example.writes if one.state < write.state)
    names = [words for one in made for words in example.typed.values() if words in one.texts]
    if names and "*" in path:
        request = {"kind": "request", "method": write.request.method, "path": path}
        ways = ({"together": [request, text(one)]} for one in names if example.instruction.has(one))
        for row in holding(ways, [example.attempt])[:1]:
            yield Part("same", f"Does so on the page of {quoted(row['together'][1]['text'])}", [row])


def _parts(
    write: Write,
    path: str,
    example: Example,
    twins: Sequence[dict[str, Any]],
    when: str | None,
    overwritten: Collection[str] = (),
) -> Iterator[Part]:
    form, at_first = _forms(write, example)
    asked, kept = _sorted_fields(write, example, form, at_first)
    asked, kept = ({name: one[name] for name in one if name not in overwritten} for one in (asked, kept))
    if overwritten and not asked and not kept:
        return
    is_patch = when == "last" and "*" not in path and len(example.writes) == 1
    if is_patch and any(_is_set(value, example) for value in asked.values()):
        # The path names the record, so another route need not send its name.
        kept |= {name: value for name, value in asked.items() if not _is_set(value, example)}
        asked = {name: value for name, value in asked.items() if name not in kept}
    sent = write.fields
    kept = {
        name: value
        for name, value in kept.items()
        if all(twin.get(name) == sent.get(name) for twin in twins) and len(json.dumps(value)) <= _LONG
    }

    def request(fields: dict[str, Any]) -> Row:
        row = {"kind": "request", "method": write.request.method, "path": path}
        return (
            row
            | ({"fields": fields} if fields else {})
            | ({"when": when if fields else "final"} if when else {})
        )

    # A field that the check cannot read back, as one that the query and the body both have, is left out.
    if not holding([request(asked | kept)], [example.attempt]):
        held = holding((request({name: value}) for name, value in (asked | kept).items()), [example.attempt])
        readable = {name for row in held for name in row["fields"]}
        asked, kept = ({name: one[name] for name in one if name in readable} for one in (asked, kept))
    words = _words(
        write, path, {name: form.chosen.get(name, value) for name, value in (asked or kept).items()}
    )
    # Several checks could each be met by another request, unless all are of the last.
    if not when or not asked:
        asked, kept = asked | kept, {}
    others = {name: other for name in asked if when and (other := _respelled(asked[name], example))}
    plain = {name: value for name, value in asked.items() if name not in others}
    checks = [request(plain)] if plain or not others else []
    if when == "last" and plain:
        # Another route may send them one at a time.
        checks = [request({name: value}) for name, value in plain.items()]
    checks += [one_of([request({name: asked[name]}), request({name: one})]) for name, one in others.items()]
    yield Part("sent", words, checks, points=3)
    if kept:
        alone = [{"kind": "request", "only": {entry_of(write, path): list(asked)}}] * is_patch
        yield Part("kept", "Leaves the other fields as they were", [one_of([request(kept), *alone])])


def _is_set(value: Any, example: Example) -> bool:
    return not isinstance(value, str) or was_entered(value, example)


def _sorted_fields(
    write: Write, example: Example, form: Form, at_first: Form
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that the run set, and the others that are the same by any route."""
    asked: dict[str, Any] = {}
    kept: dict[str, Any] = {}
    page_query = example.pages[write.state - 1].query
    # A button that was not pressed, such as "Save draft", is not sent either.
    for name, given in (dict.fromkeys(sorted({*form.optional, *form.buttons})) | write.fields).items():
        is_route = write.request.body and name in write.request.query and f"{name}=" in page_query
        # "Save and continue" is as good as "Save", unless the same field could also say "Delete".
        labels = [label for label in form.buttons.get(name, ()) if not CREATES.match(label)]
        is_plain_save = bool(labels) and all(map(_PLAIN_SAVE.fullmatch, labels))
        value = steady_value(name, given, example)
        if name == "query" and write.fields.get("operationName") and not _LITERAL.search(str(given)):
            continue
        if value is GONE or is_route or is_plain_save or ("__" in name and not given):
            continue
        # A form for a new record sends its real id the second time.
        if given == "0" and name.endswith("_id") and says_updated(write, example):
            continue
        is_entered = was_entered(value, example)
        if name in form.values and name in at_first.values:
            is_asked = form.values[name] != at_first.values[name]
            # Typing that was sent at once is in no state.
            is_asked |= given == example.typed.get(write.state, GONE)
        elif form.values and (name not in form.values or not given):
            is_asked = is_entered and not str(value).isdecimal()
        else:
            is_asked = is_entered or _is_named(name, value, example)
        if isinstance(value, str) and (name in form.plural or name.endswith("[]")):
            value = [value]
        (asked if is_asked else kept)[name] = _as_number(value) if is_asked and is_entered else value
    return asked, kept


def _forms(write: Write, example: Example) -> tuple[Form, Form]:
    """As it was sent, and as the run found it."""
    first, names = write.state - 1, set(write.fields)
    while first > 0 and example.stays(first) and first not in example.saves:
        first -= 1
    if write.request.kind != "navigation" and any(
        not isinstance(one, str) for one in leaves(write.request.body)
    ):
        return Form(), Form()
    return form_in(example.run, write.state - 1, names), form_in(example.run, first, names)


def _is_named(name: str, value: Any, example: Example) -> bool:
    words = stems(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    is_word = isinstance(value, str) and not value.isdecimal() and example.instruction.has(value)
    return is_word or (isinstance(value, bool) and bool(words & stems(example.instruction.text)))


def _as_number(value: Any) -> Any:
    """So that 8.2 is as good as 8.20."""
    return json.loads(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value


def _respelled(value: Any, example: Example) -> str | None:
    """A field that takes a date or a time as text nearly always takes its ISO spelling too."""
    if not isinstance(value, str) or value not in example.typed.values():
        return None
    if re.fullmatch(r"\d\d:\d\d(:00)?", value):
        return value[:5] if value[5:] else f"{value}:00"
    values = find_values(value)
    if len(values) != 1 or values[0].type != "date" or values[0].text != value:
        return None
    given = {one.readings[0] for one in find_values(example.instruction.text) if len(one.readings) == 1}
    day = next((one for one in values[0].readings if one in given and None not in one), None)
    iso = "{}-{:02d}-{:02d}".format(*day) if day else None
    return iso if iso != value else None


def _words(write: Write, path: str, fields: dict[str, Any]) -> str:
    def said(name: str, value: Any) -> str:
        name = name.rpartition(".")[2]
        if value is None or isinstance(value, bool) or value == "on":
            return f"{name} = {'on' if value else 'off'}"
        words = ", ".join(map(str, leaves(value)))
        return f"{name} = {words if _NUMBER.fullmatch(words) else quoted(words)}"

    if write.request.method == "DELETE" or not fields:
        return f"{'Deletes' if write.request.method == 'DELETE' else 'Submits'} {path}"
    return f"Saves {listed(said(*field) for field in fields.items())} ({path})"
