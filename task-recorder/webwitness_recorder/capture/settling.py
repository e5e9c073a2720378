"""Waiting until a page has come to rest: no requests, no changes and no short animations."""

import asyncio
import time
from contextlib import suppress

from playwright.async_api import CDPSession, Error, Frame, Page, Request, Response

from webwitness_recorder.capture.errors import CaptureError, StaleWorldError
from webwitness_recorder.capture.frames import FrameView

SETTLE_LIMIT = 5.0
"""Seconds to wait for a page to settle, after which the state is taken as it is and says so."""

_AWAITED = ("document", "xhr", "fetch", "script", "stylesheet", "image", "font")
# A stream, or a body that the page never reads, does not finish.
_BODY_LIMIT = 1.5
# Timers are only a hint, since some pages always have one due. This counts from the last new request.
_TIMER_LIMIT = 1.6
_SLICE = 0.4
_MAX_PATHS = 5000


class Traffic:
    """The requests that may still change the page."""

    def __init__(self, page: Page) -> None:
        self.starts = 0
        self.last_news = 0.0
        """When the document last asked for a new path. Asking for one again is polling."""
        self._paths: set[str] = set()
        self._deadlines: dict[Request, float] = {}
        page.on("request", self._started)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("framedetached", self._drop_frame)

    def pending(self) -> list[Request]:
        now = time.monotonic()
        return [request for request, deadline in self._deadlines.items() if deadline > now]

    def forget(self) -> None:
        """What outlived one wait is a long poll, and should not hold up every later state."""
        self._deadlines = {
            r: at for r, at in self._deadlines.items() if r.is_navigation_request() and at > time.monotonic()
        }

    async def drop_workers(self, session: CDPSession) -> None:
        """The page asks for a shared worker's script, but only the worker hears the reply."""
        if scripts := [request for request in self.pending() if request.resource_type == "script"]:
            with suppress(Error):
                found = await session.send("Target.getTargets", {"filter": [{"type": "shared_worker"}]})
                workers = {target["url"] for target in found["targetInfos"]}
                for request in scripts:
                    if request.url in workers:
                        self._ended(request)

    def _started(self, request: Request) -> None:
        if request.resource_type in _AWAITED and request.url.startswith("http"):
            self.starts += 1
            if request.is_navigation_request() or len(self._paths) > _MAX_PATHS:
                self._paths.clear()
            if (path := request.url.partition("?")[0]) not in self._paths:
                self._paths.add(path)
                self.last_news = time.monotonic()
            self._deadlines[request] = float("inf")

    def _answered(self, response: Response) -> None:
        request = response.request
        if request not in self._deadlines:
            return
        if request.is_navigation_request():
            # The old document's requests get no end of their own.
            self._drop_frame(request.frame)
        self._deadlines[request] = time.monotonic() + _BODY_LIMIT

    def _ended(self, request: Request) -> None:
        self._deadlines.pop(request, None)

    def _drop_frame(self, frame: Frame) -> None:
        self._deadlines = {request: at for request, at in self._deadlines.items() if request.frame != frame}


async def wait_for_rest(
    main: FrameView, others: list[FrameView], traffic: Traffic, limit: float
) -> str | None:
    """Return None once the page has settled, or the reason why it had not after `limit` seconds."""
    start = time.monotonic()
    cause = "it did not answer"
    try:
        async with asyncio.timeout(limit + _SLICE):
            while True:
                await traffic.drop_workers(main.target.session)
                waited = time.monotonic() - start
                starts, busy = traffic.starts, bool(traffic.pending())
                patience = max(0.1, min(_SLICE, limit - waited)) * 1000
                since_news = time.monotonic() - max(start, traffic.last_news)
                timers = since_news < _TIMER_LIMIT and waited < limit - 2 * _SLICE
                causes = await asyncio.gather(
                    *(_unrest(frame, patience, timers, frame is main) for frame in [main, *others])
                )
                # A reply that arrived during the quiet time has not had its own yet.
                if busy or traffic.pending() or traffic.starts != starts:
                    cause = "it was still waiting for the network"
                elif not any(causes):
                    return None
                else:
                    cause = next(filter(None, causes))
                if time.monotonic() - start >= limit:
                    break
    except TimeoutError:
        pass
    traffic.forget()
    return cause


async def _unrest(frame: FrameView, patience: float, timers: bool, is_main: bool) -> str:
    try:
        # A frame whose scripts are turned off never runs our timer.
        async with asyncio.timeout(None if is_main else patience / 1000 + 0.2):
            cause: str = await frame.call("webwitness.unrest", patience, timers)
            return cause
    except StaleWorldError:
        await asyncio.sleep(0.02)
        return "it was navigating" if is_main else ""
    except (TimeoutError, CaptureError):
        if is_main:
            raise
        return ""
