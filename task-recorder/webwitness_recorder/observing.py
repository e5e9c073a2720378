"""Observing one page, outside any run."""

from pathlib import Path

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from webwitness.batches.threads import run_blocking
from webwitness.errors import InputError
from webwitness.observation.lines import Observation
from webwitness.runs.blackout import hide_in_state
from webwitness.secrets.masks import Secrets
from webwitness.secrets.names import address_secrets
from webwitness.tasks.task import DEFAULT_VIEWPORT
from webwitness_recorder.actions.addresses import start_address
from webwitness_recorder.actions.table import ActionError
from webwitness_recorder.browser.launch import first_line, open_browser
from webwitness_recorder.browser.tabs import open_tabs
from webwitness_recorder.capture.errors import CaptureError
from webwitness_recorder.capture.observer import Observer


async def watch(page: Page, *, canvas_text: bool = True) -> None:
    """Call before navigating, so that `observe` also has canvas text, toasts, dialogs and HTTP errors."""
    await Observer.attach(page, canvas_text=canvas_text, answer_dialogs=False)


def observe_url(
    url: str | Path,
    *,
    viewport: tuple[int, int] = DEFAULT_VIEWPORT,
    browser: str | None = None,
    canvas_text: bool = True,
) -> Observation:
    """Open an address or a file in a new browser, and return what `record` would store as its first state."""
    secrets = Secrets(address_secrets(str(url)))
    try:
        address = start_address(str(url), Path())
    except ValueError as error:
        raise InputError(secrets.redact(f"{url}: {str(error).removeprefix('url: ')}")) from None

    async def look() -> Observation:
        async with (
            open_browser(browser) as chromium,
            open_tabs(chromium, address, viewport, canvas_text) as tabs,
        ):
            capture = await tabs.capture()
        secrets.add(capture.secrets)
        secrets.meet(capture.tokens | address_secrets(capture.observation.text))
        return Observation(hide_in_state(capture.files(), secrets)[0]["observation.txt"].decode())

    try:
        return run_blocking(look())
    except (ActionError, PlaywrightError) as error:
        cause = first_line(error) if isinstance(error, PlaywrightError) else str(error)
        raise CaptureError(secrets.redact(cause)) from None
