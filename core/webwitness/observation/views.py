"""What is derived from stored observations on reading: the viewport view, and the change between two."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from webwitness.observation.lines import Line, Observation
from webwitness.observation.marks import Mark, Parts, render_parts

_OPTIONS_IN_VIEW = 20


@dataclass(frozen=True)
class Changes:
    """What differs between two states. Scrolling alone changes nothing."""

    url: str | None
    """The new address, if it changed."""
    title: str | None
    events: tuple[str, ...]
    removed: tuple[Line, ...]
    added: tuple[Line, ...]

    @property
    def text(self) -> str:
        lines = [
            f"{name}: {new}" for name, new in (("url", self.url), ("title", self.title)) if new is not None
        ]
        lines += (f"event: {event}" for event in self.events)
        lines += (f"removed: {_unindented(line)}" for line in self.removed)
        lines += (f"added: {_unindented(line)}" for line in self.added)
        return "\n".join(lines)


def viewport_view(observation: Observation) -> Observation:
    """The lines that are on screen, with their tables' headers, and a count of the lines elsewhere."""
    shown: list[Line] = []
    elsewhere: Counter[str] = Counter()
    table_head: list[Line] = []
    # A frame, dialog or scroll region is named on its first line, which may be off screen.
    regions: dict[int, Line] = {}
    for line in observation.lines:
        if line.content.startswith("[table") or line.marker not in ("|", "|="):
            table_head = []
        if line.zone == "screen":
            shown += (regions.pop(group) for group in line.groups if group in regions)
            shown += table_head if line.marker == "|" else ()
            table_head = []
            shown.append(line)
            continue
        elsewhere[line.zone] += 1
        if line.content.startswith("[table") or line.marker == "|=":
            table_head.append(line)
        elif line.groups and re.match(r"\[(\w+ )?(frame|dialog|scroll)\b", line.content):
            regions[line.groups[-1]] = line
    counts = ", ".join(
        f"{elsewhere[zone]} lines {zone}" for zone in ("above", "below", "aside") if elsewhere[zone]
    )
    header = [
        *observation.header,
        f"view: the viewport{f'; {counts}' if counts else ', which holds all of the page'}",
    ]
    return Observation("\n".join([*header, "", *_redraw(shown)]) + "\n")


def changes(before: Observation, after: Observation) -> Changes:
    """Compare two states of a page, line by line."""
    old, new = ([_identity(line) for line in state.lines] for state in (before, after))
    removed: list[Line] = []
    added: list[Line] = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            removed += before.lines[old_start:old_end]
            added += after.lines[new_start:new_end]
    return Changes(
        url=after.url if after.url != before.url else None,
        title=after.title if after.title != before.title else None,
        events=tuple(after.events),
        removed=tuple(removed),
        added=tuple(added),
    )


def _redraw(lines: list[Line]) -> list[str]:
    """Write lines again, opening each group anew: the line that opened it may be gone."""
    drawn = []
    groups: tuple[int, ...] = ()
    for line in lines:
        content = _shorten(line)
        if not content:
            continue
        kept = sum(old == new for old, new in zip(groups, line.groups, strict=False))
        groups = line.groups
        marker = f"{line.marker} " if line.marker else ""
        drawn.append("  " * kept + "- " * (len(groups) - kept) + marker + content)
    return drawn


def _shorten(line: Line) -> str:
    if "[hidden" not in line.content and " options=" not in line.content:
        return line.content
    cells = [render_parts(_visible(cell)).strip() for cell in line.cells]
    if line.marker.startswith("|"):
        return " | ".join(cells)
    return re.sub(r"^[-#@]", r"\\\g<0>", " | ".join(filter(None, cells)))


def _visible(parts: Parts) -> Parts:
    kept: list[str | Mark] = []
    for part in parts:
        if isinstance(part, str):
            kept.append(part)
        elif not part.hidden:
            details = dict(part.details)
            if len(options := details.get("options", ())) > _OPTIONS_IN_VIEW:
                details["options"] = options[:_OPTIONS_IN_VIEW]
                details["more-options"] = (str(len(options) - _OPTIONS_IN_VIEW),)
            kept.append(replace(part, details=details, content=_visible(part.content)))
    return tuple(kept)


def _identity(line: Line) -> str:
    """The line without what scrolling changes: a sticky header covers other lines at each position."""
    if "[covered" not in line.content and " scroll " not in line.content:
        return line.marker + line.content
    return line.marker + "|".join(render_parts(_unscrolled(cell)) for cell in line.cells)


def _unscrolled(parts: Parts) -> Parts:
    flat: list[str | Mark] = []
    for part in parts:
        if isinstance(part, str):
            flat.append(part)
        elif part.kind == "covered":
            flat += part.content
        else:
            flat.append(replace(part, details={}) if part.kind == "scroll" else part)
    return tuple(flat)


def _unindented(line: Line) -> str:
    return f"{line.marker} {line.content}".lstrip()
