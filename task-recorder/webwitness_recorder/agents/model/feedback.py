"""What an action changed, in a few lines for the model."""

import re
from collections.abc import Sequence
from dataclasses import replace

from webwitness.observation.lines import Line, Observation
from webwitness.observation.marks import Mark, Parts, plain_text, quote
from webwitness.observation.views import changes
from webwitness_recorder.agents.model.prompting import clip

_SHOWN = 4
_WIDTH = 120
_ID = re.compile(r"^\[[a-z]*\d+ ")


def feedback(
    before: Observation, after: Observation, focus: str | None, *, new_page: bool, ids: bool
) -> list[str]:
    """`focus` is what has newly taken the focus. Without `ids`, controls go by their labels alone."""
    lines = [f"url: {clip(after.url, 2 * _WIDTH)}"] if after.url != before.url else []
    lines += _few("event", after.events)
    if new_page:
        return [*lines, f"a new page loaded: {quote(clip(after.title, _WIDTH))}"]
    changed = changes(before, after)
    old, new = _controls(changed.removed), _controls(changed.added)
    kept = old.keys() & new.keys()
    lines += _few(
        "value",
        [
            f"{_name(mark, ids)} is now {_state(mark)}"
            for key, mark in new.items()
            if key in kept and _state(mark) != _state(old[key])
        ],
    )
    lines += [f"focus: {focus if ids else _ID.sub('[', focus)}"] if focus else []
    gone, come = _contents(changed.removed, kept), _contents(changed.added, kept)
    lines += _few("appeared", [text for key, text in come.items() if key not in gone])
    lines += _few("disappeared", [text for key, text in gone.items() if key not in come])
    if _position(before) != _position(after):
        lines.append(f"scrolled to {_position(after)}")
    elif not lines and _on_screen(before) != _on_screen(after):
        lines.append("other content is on screen")
    return lines or ["the page's text did not change"]


def _few(label: str, texts: Sequence[str]) -> list[str]:
    lines = [f"{label}: {clip(text, _WIDTH)}" for text in texts[:_SHOWN]]
    return [*lines, f"{label}: {len(texts) - _SHOWN} more"] if len(texts) > _SHOWN else lines


def _controls(lines: Sequence[Line]) -> dict[str, Mark]:
    return {mark.id: mark for line in lines for mark in line.marks() if mark.id}


def _contents(lines: Sequence[Line], kept: set[str]) -> dict[str, str]:
    """Each line's text, by what it says apart from the values that are reported by themselves."""

    def without_values(parts: Parts) -> Parts:
        return tuple(
            part
            if isinstance(part, str)
            else replace(
                part, values=() if part.id in kept else part.values, content=without_values(part.content)
            )
            for part in parts
        )

    return {
        " ".join(plain_text(without_values(cell)) for cell in line.cells): line.text
        for line in lines
        if line.text
    }


def _name(mark: Mark, ids: bool) -> str:
    label = quote(clip(mark.labels[0], 40)) if mark.labels else None
    return f"[{' '.join(filter(None, (mark.id if ids else None, mark.kind, label)))}]"


def _state(mark: Mark) -> str:
    flags = (flag for flag in mark.flags if flag != "focused")
    return " ".join([*map(quote, mark.values), *flags]) or (
        "empty" if "box" in mark.kind else "in its plain state"
    )


def _position(observation: Observation) -> str:
    line = next((line for line in observation.header if line.startswith("viewport: ")), "")
    return line.partition(" at ")[2].partition(" of ")[0]


def _on_screen(observation: Observation) -> list[str]:
    return [line.content for line in observation.lines if line.zone == "screen"]
