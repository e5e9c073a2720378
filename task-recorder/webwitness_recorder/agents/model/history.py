"""What the model is told of its earlier steps, in a size that does not grow with their number."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import orjson

from webwitness_recorder.actions.table import Action
from webwitness_recorder.agents.model.prompting import clip

NOTES_LIMIT = 1000
STUCK_AFTER = 3
"""Steps without progress, after which the model is told so."""

_FRESH_STEPS = 2
_BRIEF_STEPS = 6
_RESULT_WIDTH = 700
_CALL_WIDTH = 300
_BRIEF_WIDTH = 70


@dataclass(frozen=True)
class Entry:
    call: str
    results: Sequence[str]
    failed: bool = False
    thought: str = ""


class History:
    def __init__(self, in_full: int) -> None:
        self.entries: list[Entry] = []
        self.notes = ""
        self.idle = 0
        """Steps since one led somewhere new."""
        self._in_full = in_full
        self._reached: set[Hashable] = set()

    def add(self, entry: Entry, reached: Hashable | None = None) -> None:
        """`reached` stands for the state after the step. Coming back to one is no progress."""
        self.entries.append(entry)
        self.idle = self.idle + 1 if entry.failed or reached is None or reached in self._reached else 0
        self.saw(reached)

    def saw(self, reached: Hashable) -> None:
        self._reached.add(reached)

    def remember(self, notes: str) -> None:
        self.notes = clip(notes, NOTES_LIMIT)

    @property
    def text(self) -> str:
        full = max(0, len(self.entries) - self._in_full)
        brief = max(0, full - _BRIEF_STEPS)
        lines = [f"(steps 1 to {brief} are not shown)"] if brief else []
        for index, entry in enumerate(self.entries[brief:], brief):
            if index < full:
                lines.append(f"{index + 1}. {clip(entry.call, _BRIEF_WIDTH)}{' failed' * entry.failed}")
                continue
            lines.append(f"{index + 1}. {clip(entry.call, _CALL_WIDTH)}")
            if entry.thought:
                lines.append(f"   your thought: {clip(entry.thought, _CALL_WIDTH)}")
            # What was read is there in full only while it is fresh.
            latest = index >= len(self.entries) - _FRESH_STEPS
            lines += (f"   {result if latest else clip(result, _RESULT_WIDTH)}" for result in entry.results)
        return "\n".join(lines)


def as_call(action: Action) -> str:
    fields = (f"{key}={orjson.dumps(value).decode()}" for key, value in action.items() if key != "type")
    return f"{action['type']}({', '.join(fields)})"
