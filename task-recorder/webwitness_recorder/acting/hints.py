"""Hints for an agent: handlers, drawings, scroll containers and frames on screen. They are never evidence."""

import asyncio
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error as PlaywrightError

from webwitness.observation.lines import Observation
from webwitness.observation.marks import Mark, render_parts
from webwitness_recorder.acting.elements import page_object
from webwitness_recorder.acting.frames import Box, Placement, placement_of
from webwitness_recorder.acting.scripts import program, script
from webwitness_recorder.acting.targets import shorten
from webwitness_recorder.capture.errors import CaptureError, StaleWorldError
from webwitness_recorder.capture.frames import FrameView

MAX_HINTS = 120
_FRAME_LIMIT = 10.0


@dataclass(frozen=True)
class Hints:
    text: str
    """Lines in the observation's grammar, to show after the view."""
    boxes: Mapping[str, Box]
    """x, y, width and height in the viewport, for each id that a pointer can reach."""


async def read_hints(main: FrameView, observation: Observation, entered: FrameView | None) -> Hints:
    reader = _Reader(observation, entered)
    await reader.read(main)
    if len(reader.hints) > MAX_HINTS:
        # A chart's thousand shapes must not crowd out a button.
        kept = sorted(reader.hints, key=lambda hint: hint.startswith(" "))[:MAX_HINTS]
        reader.notes.append(f"{len(reader.hints) - MAX_HINTS} more hints are left out")
        reader.hints = [hint for hint in reader.hints if hint in kept]
    gaps = (render_parts((Mark("gap", name=note),)) for note in reader.notes)
    return Hints("\n".join([*reader.hints, *gaps]), reader.boxes)


class _Reader:
    def __init__(self, observation: Observation, entered: FrameView | None) -> None:
        self.hints: list[str] = []
        self.notes: list[str] = []
        self.boxes: dict[str, Box] = {}
        self._entered = entered
        self._screen = (0.0, 0.0)
        self._controls = {
            mark.id: "named" if mark.labels or mark.values or mark.kind == "scroll" else "unnamed"
            for line in observation.lines
            if line.zone == "screen"
            for mark in line.marks()
            if mark.id
        }

    async def read(self, frame: FrameView) -> None:
        try:
            async with asyncio.timeout(_FRAME_LIMIT):
                found = await self._collect(frame)
                placement = await placement_of(frame)
                children = {each["id"]: await frame.child(each["key"]) for each in found["frames"]}
        except (StaleWorldError, CaptureError, PlaywrightError, TimeoutError):
            self.notes.append(f"{'a frame' if frame.prefix else 'the page'} gave no hints")
            return
        if not frame.prefix:
            self._screen = found["viewport"]["width"], found["viewport"]["height"]
            self.hints.append(_line({"id": found["page"], "kind": "page", "details": {}}, placement, False))
        for hint in found["hints"]:
            current = self._entered is not None and children.get(hint["id"]) is self._entered
            self.hints.append(_line(hint, placement, current))
        for control, box in found["boxes"].items():
            x, y, width, height = placed = placement.box(box)
            if x < self._screen[0] and y < self._screen[1] and x + width > 0 and y + height > 0:
                self.boxes[control] = placed
        for child in children.values():
            await self.read(child)

    async def _collect(self, frame: FrameView) -> Any:
        code, channel = program("dom", "hints"), uuid.uuid4().hex
        await frame.call(code, "listen", channel)
        # `getEventListeners` exists only for the console, and shows only the listeners of its own world.
        request: dict[str, Any] = {
            "expression": f"(\n{script('handlers')})('{channel}', getEventListeners)",
            "includeCommandLineAPI": True,
        }
        if frame.prefix:
            # No command names a frame's own world, but each of its objects' ids does.
            with suppress(IndexError, ValueError):
                request["contextId"] = int((await page_object(frame, "document")).split(".")[1])
        await frame.target.session.send("Runtime.evaluate", request)
        own = {
            key: value for key, value in self._controls.items() if key.rstrip("0123456789") == frame.prefix
        }
        return await frame.call(code, "collect", own)


def _line(hint: Mapping[str, Any], placement: Placement, current: bool) -> str:
    details = {
        key: (",".join(f"{round(n)}" for n in placement.box(value)) if key == "box" else _brief(value, key),)
        for key, value in hint["details"].items()
        if value
    }
    mark = Mark(
        hint["kind"],
        hint["id"],
        name=_brief(hint["name"]) if hint.get("name") else None,
        flags=("current",) * current,
        details=details,
        content=(_brief(hint["text"]),) if hint.get("text") else (),
    )
    return "  " * bool(hint.get("inner")) + render_parts((mark,))


def _brief(text: str, key: str = "") -> str:
    return text if key == "points" else shorten(" ".join(text.split()), 100 if key == "class" else 60)
