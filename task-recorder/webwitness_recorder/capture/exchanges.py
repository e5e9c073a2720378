"""A page's requests for documents, scripts and data, and what became of each."""

import time
from collections import deque
from dataclasses import dataclass, field

from playwright.async_api import Page, Request, Response

PATIENCE = 5.0
"""Seconds of silence after which a request counts as unanswered."""

_KINDS = ("document", "xhr", "fetch", "script")
_KEPT = 1000


@dataclass(eq=False)
class Exchange:
    request: Request
    page_url: str
    """Of the tab, when the request was made."""
    is_page: bool
    """It loads the tab's own document."""
    started: float = field(default_factory=time.monotonic)
    ended: float | None = None
    """When the reply began, or the request failed or was dropped."""
    response: Response | None = None
    failure: str | None = None

    @property
    def silence(self) -> str | None:
        """Why no reply came. One that the page dropped soon was not wanted."""
        if self.response:
            return None
        if self.failure not in (None, "net::ERR_ABORTED"):
            return self.failure
        return "no answer" if (self.ended or time.monotonic()) - self.started >= PATIENCE else None


class Exchanges:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._new: deque[Exchange] = deque(maxlen=_KEPT)
        self._open: dict[Request, Exchange] = {}
        page.on("request", self._started)
        page.on("response", self._answered)
        page.on("requestfailed", self._failed)
        page.on("close", lambda page: self._drop())

    def take(self) -> list[Exchange]:
        """Those begun since the last call. One that is still open is filled in later."""
        taken = list(self._new)
        self._new.clear()
        return taken

    def _started(self, request: Request) -> None:
        if request.resource_type in _KINDS and request.url.startswith("http"):
            is_page = request.is_navigation_request() and request.frame is self._page.main_frame
            self._open[request] = Exchange(request, self._page.url, is_page)
            self._new.append(self._open[request])

    def _answered(self, response: Response) -> None:
        if exchange := self._open.pop(response.request, None):
            exchange.response, exchange.ended = response, time.monotonic()
            if exchange.is_page:
                self._drop()  # The old document's requests get no end of their own.

    def _failed(self, request: Request) -> None:
        if exchange := self._open.pop(request, None):
            exchange.failure, exchange.ended = request.failure or "it failed", time.monotonic()

    def _drop(self) -> None:
        for exchange in self._open.values():
            exchange.ended = exchange.ended or time.monotonic()
