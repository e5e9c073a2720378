"""One task's browser context: loading pages, and following the tabs that open and close."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Browser, Page, Request
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import TimeoutError as PlaywrightTimeout

from webwitness.observation.lines import Observation
from webwitness.runs.writing import Capture
from webwitness_recorder.actions.addresses import split_login
from webwitness_recorder.actions.table import ActionError, Kind
from webwitness_recorder.browser.launch import first_line
from webwitness_recorder.capture.dialogs import Answerer, Dialogs, accept_all, page_timeout
from webwitness_recorder.capture.errors import CaptureError
from webwitness_recorder.capture.observer import Observer
from webwitness_recorder.capture.requests import RequestLog
from webwitness_recorder.mock_web.web import MockWeb
from webwitness_recorder.policy.guard import Guard
from webwitness_recorder.policy.rules import Rules

LOAD_LIMIT = 30.0
"""Seconds for a server to answer."""

_CLOSE_LIMIT = 10.0
# The server did answer, with an error and no page. Chromium draws its own, and that is a state.
_ANSWERED = ("ERR_HTTP_RESPONSE_CODE_FAILURE", "ERR_INVALID_AUTH_CREDENTIALS")
# A download or a 204, which leaves the page as it was.
_NOT_A_PAGE = ("Download is starting", "ERR_ABORTED")


@asynccontextmanager
async def open_tabs(
    browser: Browser,
    url: str,
    viewport: tuple[int, int],
    canvas_text: bool,
    *,
    storage_state: Any = None,
    rules: Rules | None = None,
    mock: MockWeb | None = None,
    answerer: Answerer = accept_all,
    requests: RequestLog | None = None,
) -> AsyncIterator["Tabs"]:
    """A context of its own, with `url` loaded."""
    # A page whose own address holds a login cannot `fetch`, so the login goes to the context.
    url, login = split_login(url)
    options: dict[str, Any] = {"viewport": {"width": viewport[0], "height": viewport[1]}}
    if login:
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(url))
        options["http_credentials"] = {"username": login[0], "password": login[1], "origin": origin}
    context = await browser.new_context(**options, storage_state=storage_state)
    try:
        if requests:
            requests.listen([context])
        if mock:
            await mock.attach(context)
        page = await context.new_page()
        async with borrow_tabs(page, rules=rules, canvas_text=canvas_text, answerer=answerer) as tabs:
            if not await tabs.goto(url):
                raise ActionError(f"cannot open {url}: it is a download or an empty reply, not a page")
            yield tabs
    finally:
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(context.close(), _CLOSE_LIMIT)


@asynccontextmanager
async def borrow_tabs(
    page: Page, *, rules: Rules | None = None, canvas_text: bool = True, answerer: Answerer = accept_all
) -> AsyncIterator["Tabs"]:
    """A page and the tabs that open beside it, which stay open afterwards."""
    rules, browser = rules or Rules(), page.context.browser
    if browser is None and rules.limits_pages:
        raise ActionError("allowed hosts cannot be enforced in a persistent context", "forbidden")
    session = await (browser.new_browser_cdp_session() if browser else page.context.new_cdp_session(page))
    dialogs = Dialogs(page.context, answerer)
    try:
        first = await Observer.attach(page, canvas_text=canvas_text, answer_dialogs=False)
        tab = await first.frames[0].target.session.send("Target.getTargetInfo")
        guard = Guard(session, tab["targetInfo"]["browserContextId"], rules)
        await guard.start()
        yield Tabs(first, rules, canvas_text, guard, dialogs)
    finally:
        await dialogs.close()
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(session.detach(), _CLOSE_LIMIT)


class Tabs:
    """The current tab is the open one that was opened, or switched to, last."""

    def __init__(
        self, first: Observer, rules: Rules, canvas_text: bool, guard: Guard, dialogs: Dialogs
    ) -> None:
        self.observer = first
        self.rules = rules
        self.latest = Observation("")
        """Of the last capture."""
        self.load_error_kind: Kind = "failed"
        self._context = first.page.context
        self._recent = [*(page for page in self._context.pages if page is not first.page), first.page]
        self._canvas_text = canvas_text
        self._guard = guard
        self._dialogs = dialogs
        self._failure: tuple[str, str] | None = None
        self._context.on("requestfailed", self._note_failure)

    @property
    def page(self) -> Page:
        return self.observer.page

    async def goto(self, url: str) -> bool:
        """Return whether a page came."""
        return await self._load(self.page.goto(url, wait_until="commit", timeout=0), url)

    async def reload(self) -> None:
        await self._load(self.page.reload(wait_until="commit", timeout=0), self.page.url)

    async def stop_loading(self) -> None:
        """While a tab waits for its next page, the present one cannot be read."""
        with suppress(PlaywrightError, TimeoutError):
            session = self.observer.frames[0].target.session
            await asyncio.wait_for(session.send("Page.stopLoading"), _CLOSE_LIMIT)

    async def open(self, url: str) -> None:
        """Load a page in a new tab, which stays only if the page comes."""
        page = await self._context.new_page()
        await self.follow()
        try:
            await self.goto(url)
        except ActionError:
            await page.close()
            await self.follow()
            raise

    async def switch(self, index: int) -> None:
        pages = self._context.pages
        if index >= len(pages):
            listed = "; ".join(f"{number}: {page.url}" for number, page in enumerate(pages))
            raise ActionError(f"there is no tab {index}. The tabs: {listed}", "missing")
        self._recent = [*(page for page in self._recent if page is not pages[index]), pages[index]]
        await self.follow()

    async def go(self, steps: int) -> None:
        """Move back (-1) or forward (1) in the tab's history."""
        session = await self._context.new_cdp_session(self.page)
        history = await session.send("Page.getNavigationHistory")
        await session.detach()
        index = history["currentIndex"] + steps
        url = history["entries"][index]["url"] if 0 <= index < len(history["entries"]) else None
        # Every tab starts blank, and that is no page of the task's.
        if url is not None and (index, url) != (0, "about:blank"):
            move = self.page.go_back if steps < 0 else self.page.go_forward
            await self._load(move(wait_until="commit", timeout=0), url)
        elif steps < 0 and len(self._context.pages) > 1:
            await self.page.close()
        else:
            raise ActionError(f"there is no page to go {'back' if steps < 0 else 'forward'} to")

    async def capture(self) -> Capture:
        """The state of the current tab, once it has settled."""
        while True:
            try:
                await self.follow()
                await self._dialogs.answered()
                unrest = await self.observer.unrest()
                if await self._dialogs.answered():
                    continue  # The page stood still, and now acts on the answer.
                capture = await self.observer.take(unrest)
                if not await self.follow():
                    self._dialogs.count = 0
                    self.latest = capture.observation
                    return capture
            except (CaptureError, PlaywrightError):
                if not self.page.is_closed() or not self._context.pages:
                    raise

    async def follow(self) -> bool:
        """Move to the current tab, and return whether that is another one."""
        await self._await_opening_tabs()
        if not self._context.pages:
            raise CaptureError("the page was closed")
        opened = [page for page in self._context.pages if page not in self._recent]
        self._recent = [page for page in (*self._recent, *opened) if page in self._context.pages]
        page = self._recent[-1]
        if page is self.page:
            return False
        try:
            new = await Observer.attach(page, canvas_text=self._canvas_text, answer_dialogs=False)
        except (CaptureError, PlaywrightError):
            # A tab that turns out to be a download closes by itself.
            if not page.is_closed():
                raise
            return await self.follow()
        old, self.observer = self.observer, new
        self.observer.take_over(old)
        self._guard.kept.add(self.observer.frames[0].target.frame_id)
        if old.page.is_closed():
            self.observer.add_event("tab", "closed", old.page.url)
        else:
            self.observer.add_event("tab", "opened" if page in opened else "switched", page.url)
        await page.bring_to_front()
        return True

    async def shows(self, selector: str) -> bool:
        try:
            return await self.page.locator(f"css={selector}").locator("visible=true").count() > 0
        except PlaywrightError as error:
            if "selector" in error.message:
                raise ActionError(f"the success selector {selector!r} is not valid CSS") from None
            return False  # The page is on its way to another.

    def load_error(self) -> str | None:
        """Why a click led nowhere: the rules refused its page, or the tab shows Chromium's error page."""
        refusal, self._guard.refusal = self._guard.refusal, None
        self.load_error_kind = "forbidden" if refusal else "failed"
        if refusal:
            return refusal
        if self._failure is None or not self.page.url.startswith("chrome-error:"):
            return None
        url, cause = self._failure
        return None if any(code in cause for code in _ANSWERED) else f"cannot open {url}: {cause}"

    async def _load(self, navigation: Awaitable[object], url: str) -> bool:
        self._guard.refusal = None
        loading = asyncio.ensure_future(navigation)
        # Playwright would wait for ever for a step back that a dialog has called off.
        self._dialogs.on_staying = loading.cancel
        try:
            async with page_timeout(self.page, LOAD_LIMIT):
                await asyncio.wait([loading])
            if loading.cancelled():
                raise ActionError("the page's dialog was dismissed, so it stays")
            loading.result()
        except TimeoutError:
            await self.stop_loading()
            raise ActionError(f"cannot open {url}: no answer within {LOAD_LIMIT:g} s") from None
        except PlaywrightError as error:
            if self._guard.refusal:
                raise ActionError(f"cannot open {url}: {self.load_error()}", "forbidden") from None
            if any(sign in error.message for sign in _NOT_A_PAGE):
                return False
            if any(code in error.message for code in _ANSWERED):
                return True
            # A page that redirects at once.
            if "interrupted by another navigation" not in error.message:
                code = re.search(r"net::\w+", error.message)
                raise ActionError(f"cannot open {url}: {code[0] if code else first_line(error)}") from None
        finally:
            loading.cancel()
        # A page that never finishes loading is still a state, which says that it has not settled.
        with suppress(PlaywrightTimeout):
            await self.page.wait_for_load_state("domcontentloaded", timeout=LOAD_LIMIT * 1000 / 3)
        return True

    async def _await_opening_tabs(self) -> None:
        """Playwright lists a new tab only when its server has answered. Chromium knows of it at once."""
        try:
            async with page_timeout(self.page, LOAD_LIMIT):
                while len(await self._guard.tabs()) > len(self._context.pages):
                    await asyncio.sleep(0.02)
        except TimeoutError:
            raise ActionError(f"a new tab got no answer within {LOAD_LIMIT:g} s") from None

    def _note_failure(self, request: Request) -> None:
        if request.is_navigation_request() and "ERR_ABORTED" not in (request.failure or ""):
            self._failure = request.url, request.failure or "it failed to load"
