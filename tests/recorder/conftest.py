import asyncio
import json
import shutil
import socket
import subprocess

import pytest
from playwright.async_api import async_playwright

from webwitness import Task, open_run
from webwitness_recorder.actions.table import read_action
from webwitness_recorder.agents.protocol import ScriptAgent
from webwitness_recorder.browser.launch import (
    _IDLE_RENDERERS,
    _QUIET,
    _flags_from_environment,
    _system_browsers,
)
from webwitness_recorder.loop import Attempt


@pytest.fixture
def dead_url():
    """A port that is ours, and refuses."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/"


@pytest.fixture
def play(browser, site, tmp_path, monkeypatch):
    """Run actions on a page in the shared browser, and return the stored run."""
    monkeypatch.setattr("webwitness_recorder.acting.aim.TARGET_LIMIT", 0.6)

    async def play(html, *actions, instruction="Do it.", url=None, status="finished", **fields):
        site["/"] = html
        script = tuple(read_action(action, "script") for action in actions)
        task = Task("task", instruction, url or site.url, script=script, extra=fields)
        await Attempt(task, ScriptAgent(script), tmp_path / "run", {}).run(browser, canvas_text=True)
        run = open_run(tmp_path / "run")
        assert run.status == status, run.error
        return run

    return play


@pytest.fixture
def task_list(tmp_path):
    """Write tasks, given by id, to a file."""

    def write(**tasks):
        rows = [{"id": name, "instruction": "Do it.", "script": [], **task} for name, task in tasks.items()]
        (tmp_path / "tasks.json").write_text(json.dumps(rows))
        return tmp_path / "tasks.json"

    return write


@pytest.fixture(scope="session")
async def debuggable_browser(tmp_path_factory):
    """The CDP URL of a browser that nothing drives yet."""
    async with async_playwright() as playwright:
        program = next(filter(shutil.which, [playwright.chromium.executable_path, *_system_browsers()]))
    profile = tmp_path_factory.mktemp("profile")
    flags = [*_QUIET, *_flags_from_environment(), "--headless", "--no-sandbox", "--no-first-run"]
    flags.append(f"--disable-features={_IDLE_RENDERERS}")
    command = [program, *flags, "--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        note = profile / "DevToolsActivePort"
        while process.poll() is None and not (note.exists() and note.read_text()):
            await asyncio.sleep(0.05)
        yield f"http://127.0.0.1:{note.read_text().split()[0]}"
        process.terminate()
