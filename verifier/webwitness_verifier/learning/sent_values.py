"""What of a request is the same in every run: its path and its values, less what is made anew."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from webwitness.runs.requests import LEFT_OUT
from webwitness_verifier.checks.check import Check
from webwitness_verifier.learning.controls import control_parts
from webwitness_verifier.learning.parts import Part
from webwitness_verifier.learning.shown import shown_parts
from webwitness_verifier.learning.varying import is_opaque, names_varying, varies
from webwitness_verifier.trials.examples import SECRET, Example
from webwitness_verifier.trials.instructions import stems
from webwitness_verifier.trials.writes import Write, leaves

GONE: Any = object()
ID_NAME = re.compile(r"(?:\A|[\W_])(?i:u?ids?|pk|uuid|key|slug|selected\w*)(?:\[])?\Z|[a-z]Ids?\Z")


def path_of(write: Write, example: Example) -> str:
    """With `*` for each id that is made anew in every run."""
    segments = write.path.split("/")
    return "/".join(
        "*" if _is_generated(one, write, example) or SECRET.search(one) or re.search("[?#]", one) else one
        for one in segments
    )


def lacks_id(write: Write, example: Example) -> bool:
    """Whether its check may not say which record it was for."""
    ids = (leaf for leaf in leaves(write.fields) if isinstance(leaf, str) and is_opaque(leaf))
    return any(True for _ in ids) or "*" in path_of(write, example)


@lru_cache(maxsize=64)
def _needs_its_id(write: Write, example: Example) -> bool:
    """Whether neither the page nor the other fields tell its record from another."""
    typed, page = " ".join(example.typed.values()), example.pages[write.state - 1]
    names = [one for one in write.texts if len(one) > 4 and one not in typed and one in page.text]
    is_named = any(re.search(r"[^\W\d]", one) and not varies(one, example) and " " in one for one in names)
    # A label that every record has, such as "Enabled", names none.
    rows = (row for part in page_parts(write, example) for row in part.checks)
    checks = (one for row in rows for one in Check.from_json(row).leaves())
    said = (
        words for one in checks for words in (one.text, one.near, one.label, one.value, *(one.items or ()))
    )
    words = (one for one in said if one and stems(one))
    return not is_named and not any(example.instruction.share_of(one) > 1 / 2 for one in words)


def page_parts(write: Write, example: Example) -> Iterator[Part]:
    """What the page says of the record that it was for."""
    ticks = [edit for edit in example.edits if edit.first == write.state and isinstance(edit.was, str)]
    yield from control_parts(example, ticks, [])
    yield from shown_parts(example, [write.state], confirmed=False)


def _is_generated(value: str, write: Write, example: Example) -> bool:
    if example.instruction.has(value):
        return False
    if varies(value, example):
        # An id that is pinned may fail a right run, but one that is left open would pass the wrong record.
        is_old = not any(one.state < write.state and one.request.method == "POST" for one in example.writes)
        return not (is_opaque(value) and is_old and write in example.writes and _needs_its_id(write, example))
    if not value.isdecimal():
        return False
    # A number is, if it turns up only after something was created in the same place.
    folder = write.path.partition(f"/{value}")[0]
    creation = next(
        (
            one
            for one in example.writes
            if one.state < write.state
            and one.request.method == "POST"
            and not re.search(r"/\d+(/|\Z)", one.path)
            and one.path.startswith(folder)
        ),
        None,
    )
    address = re.compile(rf"{re.escape(folder.rpartition('/')[2])}/{value}(?!\d)")
    before = example.attempt.pages[: creation.state] if creation else ()
    return bool(before) and not any(address.search(page.text) for page in before)


def steady_value(name: str, value: Any, example: Example) -> Any:
    """Without what varies, and what the agent made up."""
    if isinstance(value, dict):
        inner = {key: steady_value(key, item, example) for key, item in value.items()}
        inner = {key: item for key, item in inner.items() if item is not GONE}
        return inner if inner or not value else GONE
    if isinstance(value, list):
        items = [steady_value(name, item, example) for item in value]
        return GONE if any(item is GONE for item in items) else items
    if value is None or isinstance(value, bool):
        return value
    words = str(value)
    if words == LEFT_OUT or SECRET.search(name + words) or re.search(r"[\x00-\x08\x0e-\x1f]", words):
        return GONE
    if words in example.typed.values():
        shown = any(words in page.text for page in example.pages[: min(example.typed)])
        is_made_up = len(words.split()) > 2 and example.instruction.share_of(words) < 1 / 2 and not shown
        return GONE if is_made_up else value
    is_id = ID_NAME.search(name) and not names_varying(name) and is_opaque(words)
    first = example.writes[0]
    if was_entered(value, example) or (
        is_id and words in first.texts and not example.typed and _needs_its_id(first, example)
    ):
        return value
    return GONE if names_varying(name) or varies(words, example) else value


def was_entered(value: Any, example: Example) -> bool:
    set_to = [
        one
        for edit in example.edits
        if isinstance(edit.control.setting, tuple)
        for one in edit.control.setting
    ]
    entered = {one.casefold() for one in (*example.typed.values(), *set_to)}
    return value is not GONE and any(
        one in entered or any(len(own) > 5 and own in one for own in entered)
        for one in (str(leaf).strip().casefold() for leaf in leaves(value))
    )
