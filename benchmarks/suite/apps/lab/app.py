"""JupyterLab, on the project folder of an invented river survey. Tasks begin signed in."""

import re
import secrets
import shutil
from pathlib import Path

import httpx2

from benchmarks.suite.application import Application, signed_in
from benchmarks.suite.apps.lab.seed import add_late_samples, write_project

# It runs code for whoever reaches it, so even on loopback it has a token.
TOKEN = secrets.token_hex(16)
FOLDERS = {
    "JUPYTER_CONFIG_DIR": "config",
    "JUPYTER_DATA_DIR": "state",
    "JUPYTER_RUNTIME_DIR": "state/runtime",
    "JUPYTERLAB_SETTINGS_DIR": "settings",
    "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    "IPYTHONDIR": "ipython",
}
OPTIONS = [
    "--no-browser",
    "--allow-root",
    # Only this level logs the requests that succeed.
    "--log-level=DEBUG",
    "--ServerApp.ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--ServerApp.root_dir=project",
    "--ServerApp.terminals_enabled=False",
    # These would reach the user's own trash, or the internet.
    "--FileContentsManager.delete_to_trash=False",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


class App(Application):
    title = "JupyterLab"
    kind = "client-rendered app"
    request_line = re.compile(r"\] (?P<status>\d{3}) (?P<method>[A-Z]+) (?P<path>/\S*)")
    ready_path = "/api"
    restarts = True

    def seed(self, data: Path) -> None:
        for notebook in write_project(data):
            self.run(data, self.program("jupyter-execute"), "--inplace", "--allow-errors", notebook)
        add_late_samples(data)
        # The truth is read from the kernel's history, which must hold only what an attempt ran.
        shutil.rmtree(data / FOLDERS["IPYTHONDIR"])

    def command(self, data: Path, port: int) -> list[str | Path]:
        return [self.program("jupyter-lab"), f"--port={port}", *OPTIONS]

    def variables(self, data: Path) -> dict[str, str]:
        return {"JUPYTER_TOKEN": TOKEN, **{name: str(data / folder) for name, folder in FOLDERS.items()}}

    def login(self, url: str) -> dict:
        with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client:
            client.get("/lab", params={"token": TOKEN}).raise_for_status()
            return signed_in({cookie.name: cookie.value for cookie in client.cookies.jar})
