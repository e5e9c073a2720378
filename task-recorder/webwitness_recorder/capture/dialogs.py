"""Answering a page's confirm, prompt and beforeunload dialogs. The page stands still until that is done."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from playwright.async_api import BrowserContext, Dialog, Error, Page


@dataclass(frozen=True)
class Question:
    kind: str
    message: str
    default: str
    """What a prompt's field holds."""
    frames: tuple[str, ...] = ()
    """The addresses of its page and of the frames in it. Playwright does not say which of them asks."""


@dataclass(frozen=True)
class Answer:
    accept: bool
    text: str | None = None
    """For a prompt. None keeps what its field holds."""


Answerer = Callable[[Question], Awaitable[Answer]]

_MAX_QUESTIONS = 20
"""Between two states. A page that asks without end has the rest dismissed."""

_answered_at: WeakKeyDictionary[BrowserContext, float] = WeakKeyDictionary()
"""Infinity while the agent is deciding."""


async def accept_all(question: Question) -> Answer:
    return Answer(True)


class Dialogs:
    """Has the dialogs of a context's tabs answered, one at a time, until `close`."""

    def __init__(self, context: BrowserContext, answerer: Answerer) -> None:
        self.count = 0
        """Questions since the last state."""
        self.on_staying: Callable[[], object] = lambda: None
        """Called when the agent chooses not to leave a page."""
        self._context = context
        self._answerer = answerer
        self._turn = asyncio.Lock()
        self._tasks: list[asyncio.Future[None]] = []
        context.on("dialog", self._opened)

    async def answered(self) -> bool:
        """Wait for the answers that are due, and return whether there were any since the last call."""
        had = bool(self._tasks)
        while self._tasks:
            await asyncio.shield(self._tasks[0])
            del self._tasks[0]
        return had

    async def close(self) -> None:
        self._context.remove_listener("dialog", self._opened)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _opened(self, dialog: Dialog) -> Awaitable[None] | None:
        if dialog.type == "alert":
            return _give(dialog, Answer(True))
        self.count += 1
        if self.count > _MAX_QUESTIONS:
            return _give(dialog, Answer(False))
        self._tasks.append(asyncio.ensure_future(self._ask(dialog)))
        return None

    async def _ask(self, dialog: Dialog) -> None:
        answer = Answer(False)
        async with self._turn:
            _answered_at[self._context] = math.inf
            try:
                urls = (frame.url for frame in dialog.page.frames) if dialog.page else ("",)
                frames = tuple(url for url in urls if not url.startswith("about:")) or ("",)
                answer = await self._answerer(
                    Question(dialog.type, dialog.message, dialog.default_value, frames)
                )
            finally:
                _answered_at[self._context] = time.monotonic()
                if dialog.type == "beforeunload" and not answer.accept:
                    self.on_staying()
                await _give(dialog, answer)


@asynccontextmanager
async def page_timeout(page: Page, seconds: float) -> AsyncIterator[None]:
    """`asyncio.timeout`, which starts again after a dialog: an agent's thinking is not the page's hang."""
    loop, start = asyncio.get_running_loop(), time.monotonic()
    alarm: asyncio.TimerHandle
    async with asyncio.timeout(None) as timer:

        def check() -> None:
            nonlocal alarm
            left = seconds - (time.monotonic() - max(start, _answered_at.get(page.context, 0)))
            if left > 0:
                alarm = loop.call_later(min(left, seconds), check)
            else:
                timer.reschedule(0)

        alarm = loop.call_later(seconds, check)
        try:
            yield
        finally:
            alarm.cancel()


async def _give(dialog: Dialog, answer: Answer) -> None:
    with suppress(Error):  # The page has gone, or its owner has answered.
        if answer.accept:
            await dialog.accept(dialog.default_value if answer.text is None else answer.text)
        else:
            await dialog.dismiss()
