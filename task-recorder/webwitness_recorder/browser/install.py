"""Making sure that there is a browser."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence

from webwitness.batches.threads import run_blocking
from webwitness_recorder.browser.launch import NoBrowserError, open_browser

# Without -P, Python would run a `playwright` that lies in the current folder.
_PLAYWRIGHT = (sys.executable, "-P", "-m", "playwright")
_PACKAGES = {
    "apt-get": ("apt-get update", "apt-get install -y chromium"),
    "dnf": ("dnf install -y chromium",),
    "pacman": ("pacman -S --noconfirm --needed chromium",),
    "zypper": ("zypper --non-interactive install chromium",),
    "apk": ("apk add chromium",),
    "brew": ("brew install --cask google-chrome",),
    "winget": ("winget install --exact --id Google.Chrome",),
}
_WITHOUT_ROOT = ("brew", "winget")
_QUIET = {
    "DEBIAN_FRONTEND": "noninteractive",
    # Playwright waits 30 s on each of several tries, which is minutes on a machine without internet.
    "PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT": "5000",
}


def setup_browser(*, browser: str | None = None, progress: Callable[[str], object] | None = None) -> str:
    """Return the version of the browser that `record` will use, after installing one if there is none."""
    say = progress or (lambda line: None)
    if found := _version(browser):
        return found
    say("No browser found. Downloading Playwright's Chromium.")
    if _run([*_PLAYWRIGHT, "install", "chromium"], quiet=True):
        if found := _version(browser):
            return found
        say("Installing the system libraries that it needs.")
        if _run([*_PLAYWRIGHT, "install-deps", "chromium"]) and (found := _version(browser)):
            return found
    manager = next(filter(shutil.which, _PACKAGES), None)
    if manager is None:
        raise NoBrowserError(
            "no browser could be installed; install Google Chrome, or name one with --browser"
        )
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    sudo = [] if is_root or manager in _WITHOUT_ROOT else ["sudo"]
    commands = [[*sudo, *command.split()] for command in _PACKAGES[manager]]
    line = " && ".join(" ".join(command) for command in commands)
    say(f"That did not work. Installing the system's package: {line}")
    for command in commands:
        # `apt-get update` fails if any one source does, so only the result counts.
        _run(["sudo", "-n", *command[1:]] if sudo and not sys.stdin.isatty() else command)
    if found := _version(browser):
        return found
    raise NoBrowserError(f"no browser could be installed; run: {line}")


def _version(browser: str | None) -> str | None:
    async def start() -> str:
        async with open_browser(browser) as chromium:
            return chromium.version

    try:
        return run_blocking(start())
    except NoBrowserError:
        return None


def _run(command: Sequence[str], *, quiet: bool = False) -> bool:
    # Descriptor 2, since an installer's output is progress, and `sys.stderr` may not be a real file.
    output = subprocess.DEVNULL if quiet else 2
    try:
        done = subprocess.run(command, stdout=output, stderr=output, env=_QUIET | dict(os.environ))
    except OSError:
        return False
    return done.returncode == 0
