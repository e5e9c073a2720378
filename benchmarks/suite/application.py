"""What the suite needs to know of an application, and installing one."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

APPS = Path(__file__).parent / "apps"
CACHE = user_cache_path("webwitness") / "suite"


class Application:
    """One folder under apps/. Its app.py has a subclass of this, named `App`.

    requirements.txt pins its PyPI packages, or conda.txt its conda-forge packages.
    """

    title: str
    kind: str
    request_line: re.Pattern[str]
    """Finds `method`, `path` and `status` in a line of the server's output."""
    ready_path = "/"
    restarts = False
    """Whether the server holds state that replacing its data folder would not reset."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = APPS / name
        self.pins = next(
            path for file in ("requirements.txt", "conda.txt") if (path := self.folder / file).exists()
        )
        self.environment = CACHE / f"{name}-{sha256(self.pins.read_bytes()).hexdigest()[:8]}"

    def seed(self, data: Path) -> None:
        """Fill an empty folder with the state that every task starts from."""
        raise NotImplementedError

    def command(self, data: Path, port: int) -> list[str | Path]:
        """Serve `data` on 127.0.0.1, in the foreground."""
        raise NotImplementedError

    def variables(self, data: Path) -> Mapping[str, str]:
        return {}

    def login(self, url: str) -> dict[str, Any] | None:
        """A Playwright storage state, if tasks begin signed in. It is asked for after each reset."""
        return None

    def program(self, name: str) -> Path:
        on_windows = "Library/bin" if self.pins.name == "conda.txt" else "Scripts"
        return self.environment / (on_windows if os.name == "nt" else "bin") / name

    def run(self, data: Path, *command: str | Path) -> str:
        """Run one of the application's programs to its end."""
        done = subprocess.run(
            command, cwd=data, env={**os.environ, **self.variables(data)}, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{self.name}: {Path(command[0]).name} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def install(self) -> None:
        installed = self.environment / ".installed"
        if installed.exists():
            return
        print(f"{self.name}: installing into {self.environment}", file=sys.stderr)
        shutil.rmtree(self.environment, ignore_errors=True)
        for command in self._install_commands():
            if subprocess.call(command, stdout=sys.stderr):
                sys.exit(f"{self.name}: could not be installed")
        installed.touch()

    def _install_commands(self) -> list[list[str | Path]]:
        if self.pins.name == "conda.txt":
            conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
            if conda is None:
                sys.exit(
                    f"{self.name} comes from conda-forge: install micromamba, or leave it out with --app"
                )
            channel = ["--override-channels", "-c", "conda-forge"]
            return [[conda, "create", "-q", "-y", "-p", self.environment, *channel, "--file", self.pins]]
        python = self.program("python")
        # `uv run` names itself in UV.
        if uv := os.environ.get("UV") or shutil.which("uv"):
            return [
                [uv, "venv", "-q", "--python", sys.executable, self.environment],
                [uv, "pip", "install", "-q", "--compile-bytecode", "--python", python, "-r", self.pins],
            ]
        return [
            [sys.executable, "-m", "venv", self.environment],
            [python, "-m", "pip", "install", "-qr", self.pins],
        ]


def signed_in(cookies: Mapping[str, str | None]) -> dict[str, Any]:
    """A Playwright storage state with these cookies, for a server on loopback."""
    place = {"domain": "127.0.0.1", "path": "/", "expires": -1}
    # Not HttpOnly: Jupyter's own scripts read one of them.
    flags = {"httpOnly": False, "secure": False, "sameSite": "Lax"}
    listed = [{"name": name, "value": value, **place, **flags} for name, value in cookies.items()]
    return {"cookies": listed, "origins": []}


def application_names() -> list[str]:
    return sorted(path.parent.name for path in APPS.glob("*/app.py"))


def load_application(name: str) -> Application:
    return import_module(f"benchmarks.suite.apps.{name}.app").App(name)
