"""Gitea, with a ferry operator's repositories. Tasks begin signed in as one of its maintainers."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from string import Template

import httpx2

from benchmarks.suite.application import Application, signed_in
from benchmarks.suite.apps.forge.seed import PASSWORD, USER, backdate, fill
from benchmarks.suite.serving import START_LIMIT

# Gitea does not run as root, so in a container it gets the account `nobody`.
ROOT = os.name == "posix" and os.getuid() == 0
NOBODY = 65534


class App(Application):
    title = "Gitea"
    kind = "forge"
    request_line = re.compile(r"served (?P<method>[A-Z]+) (?P<path>\S+) (?P<status>\d{3})")
    ready_path = "/api/healthz"
    restarts = True

    def seed(self, data: Path) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        gitea = self._configured(data, port)
        self.run(data, *gitea, "migrate")
        account = ["--username", "admin-bot", "--email", "admin@tidewater.example", "--password", PASSWORD]
        created = self.run(data, *gitea, "admin", "user", "create", "--admin", "--access-token", *account)
        token = re.findall(r"\b[0-9a-f]{40}\b", created)[-1]
        url, variables = f"http://127.0.0.1:{port}", {**os.environ, **self.variables(data)}
        with subprocess.Popen([*gitea, "web"], cwd=data, env=variables, stdout=subprocess.DEVNULL) as server:
            try:
                _wait_for(port, server)
                fill(url, token)
            finally:
                server.terminate()
        backdate(data / "gitea.db")

    def command(self, data: Path, port: int) -> list[str | Path]:
        return [*self._configured(data, port), "web"]

    def variables(self, data: Path) -> dict[str, str]:
        path = f"{self.program('git').parent}{os.pathsep}{os.environ['PATH']}"
        return {"HOME": str(data), "GITEA_WORK_DIR": str(data), "PATH": path, "TZ": "UTC"}

    def login(self, url: str) -> dict:
        with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
            if not client.post("/user/login", data={"user_name": USER, "password": PASSWORD}).is_redirect:
                sys.exit(f"{self.name}: could not sign in")
            return signed_in({cookie.name: cookie.value for cookie in client.cookies.jar})

    def _configured(self, data: Path, port: int) -> list[str | Path]:
        """Write the settings, which Git's hooks read too, and give the command that uses them."""
        settings = data / "app.ini"
        template = Template((self.folder / "app.ini").read_text("utf-8"))
        settings.write_text(template.substitute(data=data.as_posix(), port=port), "utf-8")
        if not ROOT:
            return [self.program("gitea"), "--config", settings]
        # `nobody` cannot read root's cache, so it gets a copy beside the data, and the system's Git.
        copy = data.parent / "gitea"
        if not copy.exists():
            shutil.copy(self.program("gitea"), copy)
        for path in (data.parent, data, *data.rglob("*")):
            os.lchown(path, NOBODY, NOBODY)
        as_nobody = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return [*as_nobody, copy, "--config", settings]


def _wait_for(port: int, server: subprocess.Popen) -> None:
    deadline = time.monotonic() + START_LIMIT
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.2)
    sys.exit("forge did not start for seeding")
