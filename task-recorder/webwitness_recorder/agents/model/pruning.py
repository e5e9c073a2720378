"""Applying the filter's choice. Too much pruning makes a task impossible, so much is never dropped."""

import re
from collections.abc import Collection

from webwitness.observation.lines import Line, Observation

_MOST = 0.8
"""A filter that drops a larger share of the lines has misunderstood."""


def numbered(view: Observation) -> str:
    return "\n".join(f"{number}: {line.raw}" for number, line in enumerate(view.lines, 1))


def prune(view: Observation, drop: Collection[int], instruction: str, fresh: Collection[str]) -> Observation:
    """`fresh` are the lines that the last action brought."""
    words = _telling_words(instruction)
    wanted = [line for number, line in enumerate(view.lines, 1) if number in drop]
    gone = {line.number for line in wanted if line.content not in fresh and not _needed(line, words)}
    if not gone or len(wanted) > _MOST * len(view.lines):
        return view
    note = f"filter: {len(gone)} lines that seem unrelated are left out"
    return Observation(
        "\n".join([*view.header, note, "", *(n.raw for n in view.lines if n.number not in gone)])
    )


def _needed(line: Line, words: set[str]) -> bool:
    return (
        line.marker == "|="
        or any(
            (mark.id and mark.kind != "link") or mark.flags or mark.kind in ("dialog", "frame", "table")
            for mark in line.marks()
        )
        or bool(_telling_words(line.text) & words)
    )


def _telling_words(text: str) -> set[str]:
    return set(re.findall(r"\w{5,}|\d+", text.casefold()))
