"""Finding and starting Chromium."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, BrowserType, async_playwright
from playwright.async_api import Error as PlaywrightError

from webwitness.errors import InputError

_QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
)
# Chromium starts two renderers for each window's address bar and a spare one, which more than doubles the
# cost of a context.
_IDLE_RENDERERS = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess"
)
# Only the last --disable-features counts, so ours must repeat Playwright's.
_PLAYWRIGHT_DISABLES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,ThirdPartyStoragePartitioning,"
    "msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)
_COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_FILES = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


class NoBrowserError(InputError):
    """The user named no browser, and none on this machine starts."""


@asynccontextmanager
async def open_browser(
    executable: str | None = None, *, headed: bool = False, args: Sequence[str] = ()
) -> AsyncIterator[Browser]:
    """Start `executable` or WEBWITNESS_BROWSER, else Playwright's own Chromium, else the system's."""
    async with async_playwright() as playwright:
        browser = await launch(playwright.chromium, executable, headed=headed, args=args)
        try:
            yield browser
        finally:
            with suppress(PlaywrightError):  # It may have crashed.
                await browser.close()


@asynccontextmanager
async def attach_browser(cdp_url: str) -> AsyncIterator[Browser]:
    """Connect to a browser that someone else runs. It and its tabs are left as they are."""
    url = re.sub(r"^(?=\d+$)", "127.0.0.1:", cdp_url.strip())
    url = url if "://" in url else f"http://{url}"
    async with async_playwright() as playwright:
        try:
            # Without `no_defaults`, Playwright redirects the owner's downloads.
            browser = await playwright.chromium.connect_over_cdp(url, no_defaults=True)
        except TypeError:
            raise InputError(
                "this Playwright would take over the browser's downloads; run: pip install -U playwright"
            ) from None
        except PlaywrightError as error:
            # A hosted browser's key is in its address.
            host = re.split("[/?#]", url.partition("://")[2])[0].rpartition("@")[2]
            cause = re.sub(r"\w+://\S+", host, first_line(error))
            raise InputError(f"cannot attach to a browser at {host}: {cause}") from None
        for context in browser.contexts:
            # Playwright dismisses every dialog that it has no listener for.
            context.on("dialog", lambda dialog: None)
        try:
            yield browser
        finally:
            with suppress(PlaywrightError):
                await browser.close()


def versions_of(browser: Browser | None) -> dict[str, str]:
    """For run.json. A persistent context does not know its browser."""
    return _package_versions() | ({"browser": browser.version} if browser else {})


@cache
def _package_versions() -> dict[str, str]:
    return {name: version(name) for name in ("webwitness", "playwright")}


async def launch(
    chromium: BrowserType,
    executable: str | None = None,
    *,
    headed: bool = False,
    args: Sequence[str] = (),
    **options: Any,
) -> Browser:
    flags = [
        *_QUIET,
        f"--disable-features={_PLAYWRIGHT_DISABLES},{_IDLE_RENDERERS}",
        *_flags_from_environment(),
        *args,
    ]

    async def start(path: str | None) -> Browser:
        # Ctrl-C is ours to handle: the run must be saved before the browser goes.
        return await chromium.launch(
            executable_path=path, headless=not headed, args=flags, handle_sigint=False, **options
        )

    if named := executable or os.environ.get("WEBWITNESS_BROWSER"):
        try:
            return await start(_locate(named))
        except PlaywrightError as error:
            raise InputError(f"{named}: the browser did not start: {_why(error)}") from None

    failure = None
    # With no path Playwright starts its headless shell, which has no PDF viewer and no clipboard.
    for path in (*filter(os.path.exists, [chromium.executable_path]), *_system_browsers(), None):
        try:
            return await start(path)
        except PlaywrightError as error:
            if "Executable doesn't exist" not in error.message:
                failure = failure or f"{path or 'the Chromium of Playwright'} did not start: {_why(error)}"
    raise NoBrowserError(
        f"{failure or 'found no Chrome or Chromium'}; run `webwitness setup`, or name one with --browser"
    )


def first_line(error: PlaywrightError) -> str:
    """Playwright's message, without the name of the call and the log that follows."""
    return re.sub(r"^\w+\.\w+: ", "", error.message.strip().partition("\n")[0])


def _why(error: PlaywrightError) -> str:
    if "XServer" in error.message or "Missing X server" in error.message:
        return "there is no display to show it on"
    if library := re.search(r"error while loading shared libraries: ([^:\s]+)", error.message):
        return f"the library {library[1]} is missing"
    if "missing dependencies" in error.message:
        return "system libraries are missing"
    return first_line(error)


def _flags_from_environment() -> list[str]:
    lexer = shlex.shlex(os.environ.get("WEBWITNESS_BROWSER_ARGS", ""), posix=True)
    # A backslash is part of a Windows path, and # of a URL.
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise InputError(f"WEBWITNESS_BROWSER_ARGS: {str(error).lower()}") from None


def _locate(name: str) -> str:
    path = Path(name).expanduser()
    if path.suffix == ".app":
        path = path / "Contents" / "MacOS" / path.stem
    if found := shutil.which(path) or shutil.which(name):
        return found
    raise InputError(f"{name}: no such browser: {'not a program' if path.exists() else 'not found'}")


def _system_browsers() -> list[str]:
    places: list[str | Path] = list(_COMMANDS)
    if sys.platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        places += (folder / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for folder in folders)
    elif sys.platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        places += (Path(root, file) for file in _WINDOWS_FILES for root in roots if root)
    else:
        places.append("microsoft-edge")
    return list(dict.fromkeys(found for place in places if (found := shutil.which(str(place)))))
