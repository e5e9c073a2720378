import json

import pytest
from browser_use_sdk.v3 import BrowserUse
from browser_use_sdk.v3 import client as sdk_client
from click.testing import CliRunner

from tests.recorder.integrations.remote.service import ANSWERED, KEY, picture, serve
from webwitness import Batch, InputError
from webwitness.cli import main
from webwitness_recorder import record_remote
from webwitness_recorder.integrations.remote import client, sessions

TASK = {"task_id": "fare", "confirmed_task": "Find the fare.", "website": "air.example", "level": "easy"}


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setenv("BROWSER_USE_API_KEY", KEY)
    monkeypatch.setattr(sessions, "_POLL_SECONDS", 0.005)
    monkeypatch.setattr(client, "_FIRST_PAUSE", 0.001)
    with serve() as running:
        yield running


@pytest.fixture
def send(service, tmp_path):
    def send(tasks=(TASK,), **options):
        (tmp_path / "tasks.json").write_text(json.dumps(tasks))
        return record_remote(
            tmp_path / "tasks.json", tmp_path / "runs", **{"base_url": service.url, **options}
        )

    return send


def test_a_session_is_stored_with_its_answer_status_id_cost_and_trace(service, send):
    (done,) = send([{**TASK, "viewport": "mobile"}], model="bu-max", max_cost=2)
    run = done.run
    assert service.created == [
        {
            "task": "Find the fare.\n\nStart at https://air.example",
            "model": "bu-max",
            "maxCostUsd": 2,
            "browserScreenWidth": 412,
            "browserScreenHeight": 915,
            "skills": False,
        }
    ]
    assert (run.status, run.final_answer, run.cost) == ("finished", "$412", 0.25)
    assert (run.details["remote"]["session_id"], run.details["remote"]["status"]) == (
        *service.polls,
        "stopped",
    )
    assert [(step.action["description"], step.error, step.details["shown_with"]) for step in run.steps] == [
        ("Clicking #5", "Covered", 0),
        ("Scrolling", None, 1),
    ]
    assert run.read(0, "screenshot.png") == picture()
    assert run.states[1].warnings == ("the screenshot could not be fetched: HTTP 403",)
    assert {key for _, path, key in service.requests if path.endswith(".png")} == {None}
    assert not any(word in (run.folder / "run.json").read_text() for word in (KEY, "live.example", "sig="))


def test_our_calls_are_the_ones_that_the_published_sdk_makes(service, send):
    service.course = [{**ANSWERED, "status": "idle"}]
    send()

    def calls():
        session_id = list(service.polls)[-1]
        return {
            (method, path.replace(session_id, "ID"), key) for method, path, key in service.requests if key
        }

    ours = calls()
    service.requests.clear()
    with BrowserUse(api_key=KEY, base_url=service.url) as sdk:
        session = sdk.sessions.create("Find the fare.", skills=False)
        assert sdk.sessions.get(session.id).output == "$412"
        sdk.sessions.messages(session.id)
        sdk.sessions.stop(session.id)
    assert ours == calls()
    assert client.BASE_URL == sdk_client._V3_BASE_URL


@pytest.mark.parametrize(
    ("ending", "status", "answer"),
    [
        ({"status": "stopped", "output": {"fare": 412}}, "finished", '{"fare":412}'),
        (
            {"status": "stopped", "output": "No such flight.", "isTaskSuccessful": False},
            "finished",
            "No such flight.",
        ),
        ({"status": "stopped", "isTaskSuccessful": False}, "blocked", None),
        ({"status": "stopped", "totalCostUsd": "2.01", "maxCostUsd": "2"}, "max_steps", None),
        ({"status": "stopped"}, "error", None),
        ({"status": "timed_out"}, "error", None),
        ({"status": "error", "output": "The sandbox died"}, "error", None),
    ],
)
def test_the_status_says_how_the_session_ended_and_an_error_is_no_answer(
    service, send, ending, status, answer
):
    service.course = [ending]
    (done,) = send()
    assert (done.status, done.run.final_answer, bool(done.error)) == (status, answer, status == "error")


def test_a_higher_cost_limit_sends_again_only_a_task_that_the_old_one_stopped(service, send):
    service.course = [{"status": "stopped", "totalCostUsd": "2.01", "maxCostUsd": "2"}]
    assert [send(max_cost=2)[0].skipped for _ in range(2)] == [False, True]
    service.course = [ANSWERED]
    assert [send(max_cost=limit)[0].skipped for limit in (5, 9)] == [False, True]


def test_the_command_resumes_and_sums_the_cost(service, tmp_path):
    (tmp_path / "tasks.csv").write_text(
        "id;task;site\n001;Go.;a.example\n002;Stop.;b.example\n003;Wait.;c.example"
    )
    arguments = ["remote", str(tmp_path / "tasks.csv"), "--out", str(tmp_path / "runs"), "--json"]
    arguments += ["--base-url", service.url, "--concurrency", "2"]
    CliRunner().invoke(main, [*arguments, "--limit", "1"], catch_exceptions=False)
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    summary = json.loads(result.stdout)
    assert (result.exit_code, summary["counts"], summary["cost_usd"]) == (
        0,
        {"skipped": 1, "finished": 2},
        0.5,
    )
    assert len(service.created) == 3


def test_a_busy_service_is_asked_again_but_a_failed_start_is_never_sent_twice(service, send):
    service.faults = [("POST", 500), ("POST", 429), ("GET", 503)]
    first, second = send([TASK, {**TASK, "task_id": "other"}])
    assert (first.status, "HTTP 500: Not now" in first.error, second.status) == ("error", True, "finished")
    assert len(service.created) == 1


def test_a_session_that_outlived_its_command_is_rejoined_and_not_paid_for_twice(service, send):
    service.faults = [("GET", 503)] * 14
    assert [send()[0].status for _ in range(3)] == ["error", "error", "finished"]
    assert len(service.created) == 1


def test_the_time_limit_stops_the_session_and_the_next_attempt_starts_anew(service, send):
    service.course = [{"status": "running"}]
    (done,) = send(batch=Batch(time_limit=0.5))
    assert (done.status, done.run.cost, service.stopped) == ("error", 0.1, list(service.polls))
    service.course = [ANSWERED]
    assert (send()[0].status, len(service.created)) == ("finished", 2)


@pytest.mark.parametrize(
    ("key", "options", "cause"),
    [
        ("", {}, "set BROWSER_USE_API_KEY"),
        ("bu_wrong", {}, "HTTP 401: Invalid API key …; check BROWSER_USE_API_KEY"),
        (KEY, {"model": "bu-huge"}, "check --model"),
        (KEY, {"base_url": "api.example"}, "must be an http or https address"),
        (KEY, {"tasks": [{**TASK, "website": "https://me:hunter22@air.example"}]}, "never sent to a hosted"),
    ],
)
def test_what_would_fail_every_task_stops_the_batch_at_once(service, send, monkeypatch, key, options, cause):
    monkeypatch.setenv("BROWSER_USE_API_KEY", key)
    with pytest.raises(InputError, match=cause):
        send(**{"tasks": [TASK, {**TASK, "task_id": "other"}], **options})
    assert len(service.requests) <= 1
