"""How often a right run may send each change, and the criterion that allows no other."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from webwitness_verifier.checks.writes import is_acting_link, is_incidental
from webwitness_verifier.learning.parts import Part, one_of
from webwitness_verifier.learning.sent_values import ID_NAME, path_of, steady_value
from webwitness_verifier.learning.varying import is_opaque
from webwitness_verifier.trials.examples import Example
from webwitness_verifier.trials.writes import Write

# At one address for many actions, a second request may be another action.
_VERB_NAME = re.compile(r"(?i)_?(action|op|operation|method|command|cmd|do|type|intent|event)")
CREATES = re.compile(r"(?i)(?<![a-z])(add|new|create)")
_FEW_FIELDS = 8


def nothing_else(examples: Sequence[Example]) -> Iterator[Part]:
    """A run keeps to one route, since another could undo what that one did."""
    if not all(one.attempt.case.requests and all(one.attempt.case.requests) for one in examples):
        return
    routes: dict[frozenset[str], dict[str, Any]] = {}
    for own in map(_allowed, examples):
        route = routes.setdefault(frozenset(own), own)
        route |= {entry: _wider(route[entry], most) for entry, most in own.items()}
    is_local = all(page.observation.url.startswith("file:") for one in examples for page in one.pages)
    if any(routes) or not is_local:
        ways = [{"kind": "request", "only": allowed} for allowed in routes.values()]
        yield Part("nothing-else", "Sends no other change", [one_of(ways)])


def _allowed(example: Example) -> dict[str, Any]:
    sent = [write for write in example.sent if not is_incidental(write.request) and write.state]
    entries = [entry_of(write, path_of(write, example)) for write in sent]
    allowed: dict[str, Any] = {}
    for write, entry in zip(sent, entries, strict=True):
        same = [one for one, its in zip(sent, entries, strict=True) if its == entry]
        most: Any = len(same)
        if write.incidental or all(may_repeat(one, example) for one in same):
            # Where a request may set a few fields and leave the rest, the last one does not tell all.
            names = [name for one in same for name in one.fields]
            is_whole = write.request.kind == "navigation" or len(write.fields) > _FEW_FIELDS
            is_free = write.incidental or not names or (is_whole and not is_partial(same))
            most = "any" if is_free else list(dict.fromkeys(names))
        elif len(same) == 1 and (record := _overwritten_record(write, example)):
            most = record
        allowed[entry] = _wider(allowed.get(entry, most), most)
    links = (
        Write(state, request, False)
        for state, requests in enumerate(example.attempt.case.requests)
        for request in (requests.sent if requests else ())
        if is_acting_link(request)
    )
    return allowed | Counter(entry_of(link, path_of(link, example)) for link in links)


def _wider(one: Any, other: Any) -> Any:
    if isinstance(one, list) and isinstance(other, list):
        return list(dict.fromkeys([*one, *other]))
    if isinstance(one, dict) or isinstance(other, dict):
        return (
            one if one == other else _wider(*(1 if isinstance(each, dict) else each for each in (one, other)))
        )
    return max(one, other, key=lambda most: (most == "any", isinstance(most, list), most))


def is_partial(writes: Sequence[Write]) -> bool:
    """Whether each sets only the fields that it sends."""
    request = writes[0].request
    differ = len({frozenset(one.fields) for one in writes}) > 1
    return request.method == "PATCH" or (request.kind != "navigation" and differ)


def may_repeat(write: Write, example: Example) -> bool:
    """Whether it writes over one record that its path names, so that only the last one counts."""
    has_id = any(one.isdecimal() or is_opaque(one) for one in write.path.split("/"))
    names = write.fields
    if shares_address(write, example):
        return False
    if not has_id and any(ID_NAME.search(name) for name, value in names.items() if value):
        return False
    if write.request.method != "POST":
        return write.request.method != "DELETE" and (has_id or bool(names))
    edits = [edit for edit in example.edits if example.save_after(edit.state) == write.state]
    starts_empty = any(edit.control.mark.kind == "textbox" and not edit.was for edit in edits)
    is_filled = any(edit.control.mark.kind in ("textbox", "spinbutton") and edit.was for edit in edits)
    return bool(edits and len(names)) and not (_creates(write, example) or (starts_empty and not is_filled))


def _creates(write: Write, example: Example) -> bool:
    said = re.search(r"(?i)\b(?:added|created)\b", example.message(write.state) or "")
    adds = CREATES.match(example.instruction.text) and not re.search(r"/(change|edit|update)/?\Z", write.path)
    return write.request.status == 201 or bool(said or adds or CREATES.search(write.path))


def says_updated(write: Write, example: Example) -> bool:
    return bool(re.search(r"(?i)\b(?:updated|changed)\b", example.message(write.state) or ""))


def _overwritten_record(write: Write, example: Example) -> dict[str, Any]:
    """The fields that name its record, if sending it again would only correct that record."""
    fields = {name: one for name, one in write.fields.items() if steady_value(name, one, example) == one}
    ids = {name: one for name, one in fields.items() if ID_NAME.search(name) and one not in (None, "", "0")}
    names = {name: one for name, one in fields.items() if re.search(r"(?i)(name|title)\Z", name) and one}
    # One that picks a setting for a record has no more than the two.
    picks = example.picks(write.state) and len(ids) == 1 and len(write.fields) == 2
    if (
        _creates(write, example)
        or shares_address(write, example)
        or any(map(_VERB_NAME.fullmatch, write.fields))
    ):
        return {}
    return (ids or names) if picks or says_updated(write, example) else {}


def shares_address(write: Write, example: Example) -> bool:
    """As with GraphQL, where the last request to it may only read."""
    return any(one.incidental and one.request.url == write.request.url for one in example.sent)


def entry_of(write: Write, path: str) -> str:
    return f"{write.request.method} {path}"
