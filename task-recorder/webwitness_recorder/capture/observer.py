"""Observing one page over time."""

import asyncio
import base64
import struct
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from typing import TypeVar

from playwright.async_api import Dialog, Error, Page

from webwitness.observation.lines import Observation
from webwitness.runs.writing import Capture
from webwitness_recorder.capture.dialogs import page_timeout
from webwitness_recorder.capture.errors import CaptureError, StaleWorldError
from webwitness_recorder.capture.events import Events
from webwitness_recorder.capture.exchanges import Exchanges
from webwitness_recorder.capture.frames import Frames, FrameView, Target
from webwitness_recorder.capture.pdfs import wait_until_drawn
from webwitness_recorder.capture.reading import Aids, Reading, read_aids, read_page
from webwitness_recorder.capture.scripts import hooks_script
from webwitness_recorder.capture.secrets import PageSecrets
from webwitness_recorder.capture.settling import SETTLE_LIMIT, Traffic, wait_for_rest

CAPTURE_LIMIT = 30.0
"""Seconds after which a page that gives no answer counts as hung."""

_TRIES = 3
_ARRIVAL = (files("webwitness_recorder.capture") / "js" / "arrival.js").read_text(encoding="utf-8")
_T = TypeVar("_T")

_observers: dict[Page, "asyncio.Future[Observer]"] = {}


async def observe(page: Page) -> Observation:
    """Return the whole of a Playwright page as it is now, with the events since the last call.

    It does not wait for the page, answer its dialogs or change it. Raises CaptureError if the page hangs.
    """
    observer = await Observer.of(page)
    observation = await observer.observe()
    observer.events.clear(observation)
    return observation


@dataclass(frozen=True)
class Arrival:
    """How a tab's document came to be there."""

    url: str
    status: int
    """0 without an HTTP reply."""
    failed: bool
    """The page is Chromium's own, in place of the site's."""
    began: float
    challenge: bool
    way: str
    """Chromium's word, such as `typed`, `link`, `form_submit` or `reload`."""


class Observer:
    """Reads one page, and collects what happens in it between two readings."""

    def __init__(self, page: Page, target: Target, events: Events) -> None:
        self.page = page
        self.secrets = events.secrets
        self.events = events
        self.exchanges = Exchanges(page)
        self._frames = Frames(page, target, events.add_message)
        self._traffic = Traffic(page)
        self._hooked = False
        self._answering = False
        self._fast_screenshots = True
        self._pdfs_drawn: dict[object, asyncio.Future[bool]] = {}
        self.frames: list[FrameView] = [self._frames.main]
        """As of the last reading, the main frame first."""

    @classmethod
    async def of(cls, page: Page) -> "Observer":
        """The page's observer, which only listens."""
        if page not in _observers:
            _observers[page] = asyncio.ensure_future(cls._connect(page))
            page.once("close", _forget)
        try:
            return await asyncio.shield(_observers[page])
        except CaptureError:
            _observers.pop(page, None)
            raise

    @classmethod
    async def attach(cls, page: Page, *, canvas_text: bool = True, answer_dialogs: bool = True) -> "Observer":
        """The page's observer, set up for recording. Call it before the page loads."""
        observer = await cls.of(page)
        if answer_dialogs and not observer._answering:
            observer._answering = True
            page.on("dialog", _accept)
        if canvas_text and not observer._hooked:
            observer._hooked = True
            await page.add_init_script(hooks_script())
            # A page that someone else has already loaded: its later timers and drawings still count.
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(SETTLE_LIMIT):
                    await page.evaluate(hooks_script())
        return observer

    @classmethod
    async def _connect(cls, page: Page) -> "Observer":
        events = Events(PageSecrets(page))
        target = await _bounded(page, events, lambda: Target.open(page, None, events.add_message))
        events.listen(page, target.session)
        return cls(page, target, events)

    async def observe(self) -> Observation:
        """The page as it is now. The events stay pending."""
        reading = await _bounded(self.page, self.events, self._read)
        return reading.observation(self.events.lines(reading))

    async def settle(self, limit: float = SETTLE_LIMIT) -> bool:
        return await self._wait(limit) is None

    async def capture(self, settle_limit: float = SETTLE_LIMIT) -> Capture:
        """Wait for the page to settle, then `take` it."""
        return await self.take(await self.unrest(settle_limit))

    async def unrest(self, settle_limit: float = SETTLE_LIMIT) -> str | None:
        """Wait for the page to settle, and return a warning if it does not."""
        unrest = await self._wait(settle_limit)
        return unrest and f"the page had not settled after {settle_limit:g} s: {unrest}"

    async def take(self, unrest: str | None = None) -> Capture:
        """The observation, the screenshot and the aids of one moment, without waiting."""
        warnings = [unrest] if unrest else []
        for _ in range(1 if unrest else _TRIES):
            reading, aids, screenshot, steady = await _bounded(self.page, self.events, self._take)
            if steady:
                break
        else:
            warnings.append("the page changed during capture, so the screenshot may differ from this text")
        if not all(drawn.result() for drawn in self._pdfs_drawn.values()):
            warnings.append("a PDF may not have been drawn, so the screenshot may lack it")
        events = self.events.lines(reading)
        observation = reading.observation(events, warnings)
        self.events.clear(observation)
        layout, tokens = aids.layout(reading, events), await self.secrets.take_tokens()
        return Capture(
            observation, screenshot, layout, aids.reference, not unrest, self.secrets.take_typed(), tokens
        )

    def watch_frames(self, on: bool = True) -> None:
        """Connect to each frame as it loads, for an agent that may type there before the next capture."""
        (self.page.on if on else self.page.remove_listener)("framenavigated", self._frames.connect)

    async def arrival(self) -> Arrival:
        async def read() -> Arrival:
            main = self._frames.main
            facts = await main.call(_ARRIVAL)
            history = await main.target.session.send("Page.getNavigationHistory")
            return Arrival(**facts, way=history["entries"][history["currentIndex"]]["transitionType"])

        return await _bounded(self.page, self.events, read)

    def add_event(self, kind: str, *texts: str) -> None:
        self.events.add(kind, *texts)

    def take_over(self, other: "Observer") -> None:
        """Carry on from another tab's observer."""
        self.events.take_over(other.events)
        self.secrets.take_over(other.secrets)

    def frame_of(self, control_id: str) -> FrameView:
        prefix = control_id.rstrip("0123456789")
        for frame in self.frames:
            if frame.prefix == prefix:
                return frame
        raise CaptureError(f"the frame that held {control_id} is gone")

    async def _wait(self, limit: float) -> str | None:
        if self.page.is_closed():
            raise CaptureError("the page is closed")
        return await wait_for_rest(self.frames[0], self.frames[1:], self._traffic, limit)

    async def _read(self) -> Reading:
        reading = await read_page(self._frames.main)
        self.frames = list(reading.frames)
        return reading

    async def _take(self) -> tuple[Reading, Aids, bytes, bool]:
        main = self._frames.main
        version = await main.call("webwitness.version")
        reading = await self._read()
        await self._await_pdfs()
        screenshot, aids = await asyncio.gather(self._screenshot(reading), read_aids(main))
        # Most changes, such as a class on a hovered row, leave the text as it was.
        unchanged = len(reading.frames) == 1 and version == await main.call("webwitness.version")
        return reading, aids, screenshot, unchanged or await self._read() == reading

    async def _await_pdfs(self) -> None:
        """Only a reading finds them, so settling cannot. Each is waited for once."""
        known = self._pdfs_drawn
        self._pdfs_drawn = {
            frame.pdf: known.get(frame.pdf) or asyncio.ensure_future(wait_until_drawn(frame))
            for frame in self.frames
            if frame.pdf
        }
        await asyncio.gather(*map(asyncio.shield, self._pdfs_drawn.values()))

    async def _screenshot(self, reading: Reading) -> bytes:
        """The viewport in CSS pixels. Playwright's own takes twice as long, so it is the fallback."""
        if self._fast_screenshots:
            request = {"format": "png", "optimizeForSpeed": True}
            reply = await self._frames.main.target.session.send("Page.captureScreenshot", request)
            image = base64.b64decode(reply["data"])
            if list(struct.unpack(">II", image[16:24])) == reading.facts["viewport"]:
                return image
            self._fast_screenshots = False
        # Playwright hides the caret by writing into the page, unless told not to.
        return await self.page.screenshot(scale="css", caret="initial")


def _forget(page: Page) -> None:
    _observers.pop(page, None)


async def _accept(dialog: Dialog) -> None:
    with suppress(Error):
        await dialog.accept(dialog.default_value)


async def _bounded(page: Page, events: Events, read: Callable[[], Awaitable[_T]]) -> _T:
    """Read within the time limit, starting again when a navigation takes the document away."""
    cause = f"the page did not answer within {CAPTURE_LIMIT:g} s"
    try:
        async with page_timeout(page, CAPTURE_LIMIT):
            while not page.is_closed():
                try:
                    return await read()
                except (StaleWorldError, Error) as error:
                    detail = str(error).partition("\n")[0]
                    if "crashed" in detail:
                        raise CaptureError("the page crashed") from None
                    cause = f"the page could not be read within {CAPTURE_LIMIT:g} s: {detail}"
                    await asyncio.sleep(0.05)
    except TimeoutError:
        if events.open_dialog:
            cause = f"the page is blocked by an open dialog: {events.open_dialog}"
        raise CaptureError(cause) from None
    raise CaptureError("the page is closed")
