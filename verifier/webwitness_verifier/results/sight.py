"""What was on screen, which tells whether two arms that differ were looking at the same thing."""

from collections.abc import Callable, Mapping
from functools import cached_property

import orjson

from webwitness.errors import InputError
from webwitness.observation.lines import Line
from webwitness.runs.reading import Run
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.results.types import Cited

_PICTURES = ("img", "canvas", "gap")


class Sight:
    """Opens the run only when asked. Its answers are stored, for results that are sent without their runs.

    Where it cannot know, it answers no, which leaves a criterion undecided.
    """

    def __init__(self, run: Callable[[], Run], stored: Mapping[str, bool] | None = None) -> None:
        self._open = run
        self._stored = stored or {}
        self.answers: dict[str, bool] = {}

    def off_screen(self, cited: Cited) -> bool:
        """Whether a line of the DOM text lay outside the viewport."""
        state, number = cited["state"], cited.get("line")
        return self._ask(
            f"line {number} of state {state} is off screen",
            lambda: any(line.number == number and line.zone != "screen" for line in self._lines(state)),
        )

    def in_picture(self, cited: Cited) -> bool:
        """Whether OCR read this in a picture, and not in the page's own text."""
        state, box = cited["state"], cited.get("box")

        def look() -> bool:
            lines = self._lines(state)
            shown = (mark for line in lines if line.zone == "screen" for mark in line.marks())
            if not box or not any(mark.kind in _PICTURES for mark in shown):
                return False
            if squeeze(cited.get("quote", "")) in squeeze(" ".join(line.content for line in lines)):
                return False
            x, y, width, height = box
            boxes = orjson.loads(self._run.read(state, "layout.json.gz"))["boxes"]
            words = (word[2:6] for row in boxes for own in row[5:6] for word in own)
            return not any(a < x + width and x < a + w and b < y + height / 2 < b + h for a, b, w, h in words)

        return self._ask(f"box {list(box or ())} of state {state} is in a picture", look)

    def saw_every_gap(self, final: bool) -> bool:
        """Whether the screenshots show each part that the DOM text could not read."""

        def look() -> bool:
            seen: dict[tuple[str, int], bool] = {}
            for state in [state.index for state in self._run.states][-1 if final else 0 :]:
                page = self._run.observation(state)
                for number, line in enumerate(line for line in page.lines if "[gap" in line.content):
                    seen[page.url, number] = seen.get((page.url, number)) or self._is_whole(state, line)
            return bool(seen) and all(seen.values())

        return self._ask(f"every gap{' of the final state' * final} is in a screenshot", look)

    def _is_whole(self, state: int, gap: Line) -> bool:
        if gap.zone != "screen" or "scrolling" in gap.content or not self._run.hash(state, "screenshot.png"):
            return False
        # The screen's edge may cut through its first line and its last.
        shown = [line.number for line in self._lines(state) if line.zone == "screen"]
        layout = orjson.loads(self._run.read(state, "layout.json.gz"))
        above = layout["scroll"][1]
        below = layout["page"][1] - layout["viewport"][1] - above
        return not ((above > 0 and gap.number == shown[0]) or (below > 1 and gap.number == shown[-1]))

    @cached_property
    def _run(self) -> Run:
        return self._open()

    def _lines(self, state: int) -> tuple[Line, ...]:
        return self._run.observation(state).lines

    def _ask(self, question: str, look: Callable[[], bool]) -> bool:
        if question not in self.answers:
            try:
                self.answers[question] = look()
            except (InputError, LookupError, TypeError, ValueError):
                self.answers[question] = self._stored.get(question) is True
        return self.answers[question]
