"""The browser of a batch: shared by its tasks, and replaced when it crashes, hangs or grows old."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, TypeVar

from playwright.async_api import Browser

from webwitness.batches.jobs import BatchError
from webwitness.errors import InputError

TASKS_PER_BROWSER = 100
"""Chromium and Playwright's driver both keep a little memory from every context."""

ANSWER_LIMIT = 20.0
DRAIN_LIMIT = 5.0
"""Seconds that new tasks wait for an old browser's last ones, rather than run two browsers at once."""

_Result = TypeVar("_Result")
_Opener = Callable[[], AbstractAsyncContextManager[Browser]]


class BrowserLostError(InputError):
    """The browser went away during a task."""


class SharedBrowser:
    def __init__(self, opener: _Opener) -> None:
        self._opener = opener
        self._lives: list[_Life] = []
        self._choosing = asyncio.Lock()

    async def start(self) -> None:
        """Raises BatchError if no browser starts."""
        await self._current()

    async def use(self, work: Callable[[Browser], Awaitable[_Result]]) -> _Result:
        """Run one task. Some calls to a dead browser never return, so its death cancels the task."""
        life = await self._current()
        life.served += 1
        life.users += 1
        life.idle.clear()
        working = asyncio.ensure_future(work(life.browser.result()))
        try:
            await life.until(working)
            if not working.done():
                raise BrowserLostError("the browser crashed or was closed")
            return working.result()
        finally:
            if working.cancel():
                working.add_done_callback(_ignore_failure)
                await asyncio.wait([working], timeout=ANSWER_LIMIT)
                # Found out now, a hang costs the next task none of its time.
                life.doubted |= not working.done()
            life.users -= 1
            if not life.users:
                life.idle.set()
                if life is not self._lives[-1]:
                    life.ending.set()

    async def close(self) -> None:
        for life in self._lives:
            life.ending.set()
        if self._lives:
            await asyncio.wait([life.task for life in self._lives])

    async def _current(self) -> "_Life":
        async with self._choosing:
            old = self._lives[-1] if self._lives else None
            if old is not None and old.served < TASKS_PER_BROWSER and await old.answers():
                return old
            if old is not None and old.users and not old.doubted:
                with suppress(TimeoutError):
                    await asyncio.wait_for(old.idle.wait(), DRAIN_LIMIT)
            if old is not None and not old.users:
                old.ending.set()
                # Two browsers at once would double the memory, but one that hangs is slow to close.
                await asyncio.wait([old.task], timeout=0 if old.doubted else ANSWER_LIMIT)
            new = _Life(self._opener)
            self._lives = [*(life for life in self._lives if not life.task.done()), new]
            await asyncio.wait([new.browser])
            if error := new.browser.exception():
                raise BatchError(str(error).partition("\n")[0])
            return new


class _Life:
    """One browser, in a task of its own that is never cancelled: a start cut short would leave it behind."""

    def __init__(self, opener: _Opener) -> None:
        loop = asyncio.get_running_loop()
        self.browser: asyncio.Future[Browser] = loop.create_future()
        self.browser.add_done_callback(_ignore_failure)
        self.lost: asyncio.Future[None] = loop.create_future()
        self.ending = asyncio.Event()
        self.idle = asyncio.Event()
        self.served = self.users = 0
        self.doubted = False
        """It gets no more tasks. It may only be slow, so those that it has go on."""
        self.task = loop.create_task(self._live(opener))

    async def until(self, work: "asyncio.Future[Any]", limit: float | None = None) -> None:
        """Wait for `work`, or for the browser's death."""
        await asyncio.wait([work, self.lost], timeout=limit, return_when=asyncio.FIRST_COMPLETED)

    async def answers(self) -> bool:
        await asyncio.wait([self.browser])
        if self.lost.done() or self.doubted:
            return False
        ping = asyncio.ensure_future(self._ping())
        await self.until(ping, ANSWER_LIMIT)
        self.doubted |= ping.cancel() or not ping.result()
        return not self.doubted

    async def _ping(self) -> bool:
        with suppress(Exception):  # A dead driver raises a bare Exception.
            await (await self.browser.result().new_browser_cdp_session()).detach()
            return True
        return False

    async def _live(self, opener: _Opener) -> None:
        try:
            async with opener() as browser:
                browser.on("disconnected", lambda _: self._lose())
                self.browser.set_result(browser)
                await self.ending.wait()
        except Exception as error:
            if not self.browser.done():
                self.browser.set_exception(error)
        finally:
            self._lose()

    def _lose(self) -> None:
        if not self.lost.done():
            self.lost.set_result(None)


def _ignore_failure(future: "asyncio.Future[Any]") -> None:
    """After a cancellation nobody asks for it, and asyncio would print its traceback."""
    if not future.cancelled():
        future.exception()
