"""Having BrowserGym start the browser that `record` would, from any thread.

By itself it knows only the Chromium that its Playwright downloads, and only one thread.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import browsergym.core
from playwright.sync_api import sync_playwright

from webwitness_recorder.browser.launch import launch
from webwitness_recorder.browser.sync_pages import as_async, as_sync, wait


class _Playwright(threading.local):
    """Stands in for BrowserGym's one Playwright, and for that one's `chromium`."""

    real: Any = None
    browser: Any = None
    executable: str | None = None
    one_browser = False

    @property
    def chromium(self) -> "_Playwright":
        return self

    @property
    def selectors(self) -> Any:
        return self.started().selectors

    def started(self) -> Any:
        self.real = self.real or sync_playwright().start()
        return self.real

    def launch(self, *, headless: bool, args: Sequence[str], **options: Any) -> Any:
        if self.one_browser and self.browser:
            # The second is for the chat window, which a context of the first can hold.
            return SimpleNamespace(new_context=self.browser.new_context, close=lambda: None)
        chromium: Any = as_async(self.started().chromium)
        executable = options.pop("executable_path", self.executable)
        starting = launch(chromium, executable, headed=not headless, args=args, **options)
        self.browser = as_sync(wait(self.real, starting))
        return self.browser


_PLAYWRIGHT = _Playwright()


def share_browser() -> None:
    """For a process whose environments are made by someone else. One that has a Playwright keeps it."""
    if browsergym.core._PLAYWRIGHT is None:
        browsergym.core._set_global_playwright(_PLAYWRIGHT)


@contextmanager
def own_playwright(executable: str | None) -> Iterator[None]:
    """For a thread that makes one environment, and then ends."""
    browsergym.core._set_global_playwright(_PLAYWRIGHT)
    _PLAYWRIGHT.executable, _PLAYWRIGHT.one_browser = executable, True
    try:
        yield
    finally:
        if _PLAYWRIGHT.real is not None:
            _PLAYWRIGHT.real.stop()
