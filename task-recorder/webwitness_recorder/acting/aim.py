"""From an action's `target` and `at` to an element and a point, waiting a little for either."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Page

from webwitness_recorder.acting.elements import Element, at_point, by_id, find, focused, point_on
from webwitness_recorder.acting.frames import Box, Point, placement_of
from webwitness_recorder.acting.targets import NotYetError, Target
from webwitness_recorder.actions.table import GRID, Action, ActionError
from webwitness_recorder.browser.tabs import Tabs
from webwitness_recorder.capture.frames import FrameView

_Result = TypeVar("_Result")

TARGET_LIMIT = 3.0
"""Seconds for a script's target to appear, and to become enabled and uncovered."""

# A model has seen a settled page, and can look again.
_MODEL_LIMIT = 1.0
_POLL = 0.1


class Aim:
    """What all actions share. It lives as long as the attempt."""

    def __init__(self, tabs: Tabs, on_typing: Callable[[str, bool], None]) -> None:
        self.tabs = tabs
        self.on_typing = on_typing
        self.target: str | None = None
        """The first thing that the current action found."""
        self._entered: FrameView | None = None

    @property
    def page(self) -> Page:
        return self.tabs.page

    @property
    def entered(self) -> FrameView | None:
        """The frame that `frame` chose, for as long as the page has it."""
        return self._entered if self._entered in self.tabs.observer.frames else None

    def enter(self, frame: FrameView | None) -> None:
        self._entered = frame

    def document(self, *, top: bool = False) -> Element:
        return Element((None if top else self.entered) or self.tabs.observer.frames[0], None, "the page")

    async def find(self, target: Target, prefer: tuple[str, ...] = ()) -> Element:
        """One try."""
        observer = self.tabs.observer
        if target.keys() == {"id"}:
            try:
                return self._note(await by_id(observer, str(target["id"]), self.tabs.latest))
            except ActionError:
                if self.tabs.rules.model:  # A script's id may be one that is yet to appear.
                    raise
        return self._note(await find(observer, target, prefer, self.entered))

    async def element(self, target: Target, prefer: tuple[str, ...] = ()) -> Element:
        return await self.soon(lambda: self.find(target, prefer))

    async def reach(
        self, action: Action, prefer: tuple[str, ...] = (), *, enabled: bool = True
    ) -> tuple[Element, Point]:
        """The element that the action means, and a point of the viewport on it."""
        if "target" not in action:
            point = await self.on_screen(action["at"], grid=action.get("grid", False))
            element, disabled = await at_point(self.tabs.observer, point, self.tabs.latest)
            await self._refuse_open_select(element, point)
            # A script may well press a dead spot on purpose; a model has to hear of it.
            if disabled and enabled and self.tabs.rules.model:
                raise ActionError("the control at that point is disabled", "disabled")
            return self._note(element), point

        async def attempt() -> tuple[Element, Point]:
            element = await self.find(action["target"], prefer)
            return element, await point_on(self.tabs.observer, element, enabled=enabled)

        element, point = await self.soon(attempt)
        return element, await self.inside(element, action["at"]) if "at" in action else point

    async def on_screen(self, at: Sequence[float], *, grid: bool) -> Point:
        size = await self.document(top=True).call("viewport")
        width, height = size["width"], size["height"]
        x, y = (at[0] * width / GRID, at[1] * height / GRID) if grid else at
        if not (0 <= x <= width and 0 <= y <= height):
            raise ActionError(
                f"the point {x:g},{y:g} is off the screen, which is {width}x{height}", "off_grid"
            )
        return min(x, width - 1), min(y, height - 1)

    async def inside(self, element: Element, at: Sequence[float]) -> Point:
        """A point given from the element's top left corner, scrolled into view."""
        own = await element.call("box")
        width, height = own["width"], own["height"]
        if not (0 <= at[0] <= width + 1 and 0 <= at[1] <= height + 1):
            size = f"{round(width)}x{round(height)}"
            raise ActionError(
                f"the point {at[0]:g},{at[1]:g} is off {element.shown}, which is {size}", "off_grid"
            )
        own = await element.call("revealPoint", *at)
        return (await placement_of(element.frame)).to_page(own["x"] + at[0], own["y"] + at[1])

    async def box(self, element: Element) -> Box:
        return (await placement_of(element.frame)).box(await element.call("box"))

    async def pulse(self) -> list[str]:
        """It differs once the page has answered an input in any way."""
        beats = []
        for frame in self.tabs.observer.frames:
            with suppress(NotYetError):
                beats.append((await Element(frame, None, "").call("pulse"))["pulse"])
        return beats

    async def open_select(self) -> tuple[Element, Box] | None:
        """The `<select>` whose list is open, and a box that holds the list."""
        now = await self.focused() if "options=" in self.tabs.latest.text else None
        if now is None or now[1]["list"] is None:
            return None
        return now[0], (await placement_of(now[0].frame)).box(now[1]["list"])

    async def focused(self) -> tuple[Element, dict[str, Any]] | None:
        return await focused(self.tabs.observer, self.tabs.latest)

    async def soon(self, attempt: Callable[[], Awaitable[_Result]], limit: float | None = None) -> _Result:
        """Try until the attempt stops raising NotYetError."""
        if limit is None:
            limit = min(TARGET_LIMIT, _MODEL_LIMIT) if self.tabs.rules.model else TARGET_LIMIT
        deadline = time.monotonic() + limit
        while True:
            try:
                return await attempt()
            except NotYetError:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(_POLL)

    async def _refuse_open_select(self, hit: Element, point: Point) -> None:
        """The pointer would pass through the list, and press what lies under it."""
        if (now := await self.open_select()) and now[0].id != hit.id:
            select, (x, y, width, height) = now
            if 0 <= point[0] - x <= width and 0 <= point[1] - y <= height:
                raise ActionError(
                    f"the list of {select.shown} is open, and the pointer cannot reach its options; "
                    "choose with `select` or with the arrow keys and Enter, or press Escape",
                    "covered",
                )

    def _note(self, element: Element) -> Element:
        self.target = self.target or element.shown
        return element
