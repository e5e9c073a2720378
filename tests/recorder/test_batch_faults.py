"""Repeats, limits and faults of `record`."""

import errno
import json
import os
import signal
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.recorder.integrations.own_agents.test_record_page import stored_bytes
from webwitness import Batch, InputError, Task, open_run
from webwitness.cli import main
from webwitness.runs.writing import RunWriter
from webwitness_recorder import record, recording
from webwitness_recorder.browser.launch import open_browser


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def command(runs, debuggable_browser):
    """`record` in a browser that runs already, which saves starting one."""

    def run(tasks, *more):
        words = ["record", tasks, "--out", runs, "--cdp-url", debuggable_browser, "--json", *more]
        return CliRunner().invoke(main, [*map(str, words)], catch_exceptions=False)

    return run


def ended(result):
    rows = json.loads(result.stdout)["runs"]
    return {Path(row["folder"]).name: "skipped" if row["skipped"] else row["status"] for row in rows}


def test_more_repeats_and_a_higher_limit_add_to_what_is_there(command, task_list, site, runs):
    site["/"] = "Hi"
    tasks = task_list(a={"url": site.url}, b={"url": site.url})
    assert ended(command(tasks, "--limit", 1)) == {"a": "finished"}
    assert ended(command(tasks, "--limit", 1, "--repeats", 2)) == {"a": "skipped", "a@2": "finished"}
    run = open_run(runs / "a@2")
    assert (run.task.id, run.repeat, sorted(path.name for path in runs.iterdir())) == ("a", 2, ["a", "a@2"])


def test_a_page_that_hangs_ends_at_the_time_limit(command, task_list, site, runs):
    site["/"] = "<script>for (;;);</script>"
    result = command(task_list(hung={"url": site.url}), "--time-limit", 1.5)
    assert (result.exit_code, ended(result)) == (1, {"hung": "error"})
    assert open_run(runs / "hung").error == "it reached the time limit of 1.5 s"


def test_a_saved_login_reaches_the_site_and_no_file(command, task_list, site, runs, tmp_path):
    site["/"] = lambda request: (
        200,
        {},
        f"<p>{request.headers['Cookie']}<script>document.write(localStorage.user)</script>",
    )
    cookies = [
        {"name": "sid", "value": "zebra-quilt", "url": site.url},
        {"name": "language", "value": "norwegian", "url": site.url},
    ]
    user = {"name": "user", "value": json.dumps({"name": "Anna Berg", "accessToken": "walrus-maple"})}
    state = {"cookies": cookies, "origins": [{"origin": site.url.rstrip("/"), "localStorage": [user]}]}
    (tmp_path / "login.json").write_text(json.dumps(state))

    command(task_list(a={"url": site.url}), "--storage-state", tmp_path / "login.json")

    text = open_run(runs / "a").observation(0).text
    assert "sid=••••••••" in text and "language=norwegian" in text and "Anna Berg" in text
    assert not any(secret in stored_bytes(runs) for secret in (b"zebra", b"walrus", b"login.json"))


@pytest.mark.parametrize(
    ("state", "cause"),
    [([], "is not a saved login"), ({"a": 1}, "is not a saved login"), ({"cookies": [{}]}, "is missing")],
)
def test_a_file_that_is_no_saved_login_is_refused(task_list, runs, tmp_path, state, cause):
    (tmp_path / "login.json").write_text(json.dumps(state))
    with pytest.raises(InputError, match=cause):
        record(task_list(a={"url": "about:blank"}), runs, storage_state=tmp_path / "login.json")


def test_after_a_crash_the_other_tasks_get_a_new_browser(task_list, site, runs, monkeypatch):
    started = []

    @asynccontextmanager
    async def noting_its_process(*args, **options):
        async with open_browser(*args, **options) as browser:
            session = await browser.new_browser_cdp_session()
            processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
            started.extend(process["id"] for process in processes if process["type"] == "browser")
            yield browser

    monkeypatch.setattr(recording, "open_browser", noting_its_process)
    site["/"] = "<a href=/crash>Go</a>"
    site["/crash"] = lambda request: os.kill(started[-1], getattr(signal, "SIGKILL", 9)) or (204, {}, "")
    tasks = task_list(a={"url": site.url, "script": [{"type": "click", "target": "Go"}]}, b={"url": site.url})

    crashed, other = record(tasks, runs)

    assert (crashed.status, other.status, len(started)) == ("error", "finished", 2)
    assert "Go" in crashed.run.observation(0).text


def test_a_full_disk_stops_the_batch_and_the_same_command_resumes(
    command, task_list, site, runs, monkeypatch
):
    site["/"] = "Hi"
    tasks = task_list(a={"url": site.url}, b={"url": site.url}, c={"url": site.url})
    write = Path.write_bytes

    def write_until_full(path, data):
        write(path, data[:10] if (full := "b" in path.parts[-4:] and data.startswith(b"\x89PNG")) else data)
        if full:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        result = command(tasks)
    assert result.exit_code == 2
    assert result.stderr.endswith("screenshot.png: No space left on device\n")
    assert (open_run(runs / "b").status, open_run(runs / "b").states) == ("interrupted", ())
    assert not [*runs.rglob("*.partial"), *runs.glob("c")]
    assert ended(command(tasks, "--limit", 2)) == {"a": "skipped", "b": "finished"}


@pytest.mark.parametrize(
    ("stored", "ids", "cause"),
    [
        ("Fare", ["fare"], "task 'fare' would share this folder with task 'Fare'"),
        ("x", ["a", "a@2"], "task 'a@2' would share this folder with repeat 2 of task 'a'"),
        ("a@2", ["a"], "repeat 2 of task 'a' would share this folder with task 'a@2'"),
    ],
)
def test_attempts_that_would_share_a_folder_are_refused(task_list, runs, stored, ids, cause):
    RunWriter(runs / stored, Task(stored, "Do it.", "about:blank"), "script", {}).finish("finished")
    with pytest.raises(InputError, match=cause):
        record(task_list(**{name: {"url": "about:blank"} for name in ids}), runs, batch=Batch(repeats=2))
    assert list(runs.iterdir()) == [runs / stored]


def test_a_run_of_a_newer_version_is_not_moved_aside(task_list, runs):
    (runs / "a").mkdir(parents=True)
    (runs / "a/run.json").write_text(json.dumps({"format_version": 2, "task": {"id": "a"}}))
    with pytest.raises(InputError, match="newer than this webwitness"):
        record(task_list(a={"url": "about:blank"}), runs)
