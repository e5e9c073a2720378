"""An observation with made-up words in the place of its masks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import cycle

from webwitness.observation.lines import Line, Observation
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.page import DomPassage
from webwitness_verifier.checks.masks import is_aimed, may_hide
from webwitness_verifier.checks.matching import MASK, Phrase

_HEAD = r'(?<!\\)(\[[a-z]*\d+ [a-z]+(?: "(?:[^"\\]|\\.)*")?)'
_SECRET_FIELD = re.compile(rf'{_HEAD}(?: = "{MASK.pattern}"|(?=(?: [a-z]+)* masked\b))')
_TARGET = re.compile(r"(?<!\\)\]\((?:[^)\\]|\\.)*\)")
# The other events report addresses, which the page did not show.
_SAID = re.compile(r"title: |event: (?!http|tab)")


def has_masks(text: str) -> bool:
    return bool(MASK.search(text) or (" masked" in text and _SECRET_FIELD.search(text)))


def filled(observation: Observation, check: Check, phrases: Mapping[str, Phrase]) -> Observation | None:
    """Each word is written over the masks that may hide its phrase. None if none may."""
    rows, aimed, words = observation.text.split("\n"), is_aimed(check, list(phrases)), cycle(phrases)
    changed = False
    for number, raw, text in _masked_lines(observation, check if aimed else None):
        if any(may_hide(text, phrase, aimed) for phrase in phrases.values()):
            rows[number - 1], changed = MASK.sub(lambda _: f" {next(words)} ", raw), True
    return Observation("\n".join(rows)) if changed else None


def _masked_lines(observation: Observation, aimed: Check | None) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its markup with only the masks that count, and its words."""
    for number, text in enumerate(observation.header, 1):
        if _SAID.match(text):
            yield number, text, text.partition(": ")[2]
    lines = observation.lines
    for index, line in enumerate(lines):
        if not has_masks(line.content):
            continue
        # A secret field's value counts only for a check that is aimed at that field.
        counts = aimed and (aimed.row or Phrase(aimed.near or "").find(line.text))
        content = _SECRET_FIELD.sub(r'\1 = "••••"' if counts else r"\1", _TARGET.sub("]", line.content))
        text = DomPassage(replace(line, content=content)).text
        if MASK.search(text):
            before, after = (_going_on(line, lines[at : at + 1]) for at in (index - 1, index + 1))
            yield line.number, line.raw.removesuffix(line.content) + content, f"{before}\n{text}\n{after}"


def _going_on(line: Line, others: tuple[Line, ...]) -> str:
    """A phrase may go on over the plain lines of one card."""
    return "".join(
        other.text
        for other in others
        if line.groups and other.groups == line.groups and not other.marker and not has_masks(other.content)
    )
