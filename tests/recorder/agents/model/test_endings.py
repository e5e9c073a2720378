"""Whose failure ended a model's run, and when resuming pays for it again."""

import json

import pytest

from tests.recorder.agents.model.test_agent import COUNTER, click, finish
from tests.recorder.policy.test_outages import WALL, answers, hangs  # noqa: F401
from tests.support.model_server import Calls, Fault
from webwitness_recorder import AgentSettings, read_metrics, record

# ruff: noqa: F811
GIVE_UP = finish(success=False)


def go(url):
    return Calls(("navigate", {"url": url}))


@pytest.mark.parametrize("page", [answers(503), answers(403), WALL])
async def test_no_model_is_asked_about_a_first_page_that_is_down(drive, model_server, page):
    run = await drive(page, status="error")
    assert (model_server.requests, run.details["stop_reason"]) == ([], "outage")
    assert read_metrics(run.folder)["runs_in_error"] == 1


async def test_an_address_that_the_model_made_up_is_its_own_failure(
    drive, site, dead_url, hangs, monkeypatch
):
    site["/admin"], site["/odd"], site["/slow"] = answers(403), answers(500), hangs
    for url in (dead_url, f"{site.url}admin", f"{site.url}gone"):
        await drive(COUNTER, go(url), GIVE_UP, status="blocked")
    await drive(COUNTER, go(f"{site.url}odd"), Calls(("back", {})), GIVE_UP, status="blocked")
    monkeypatch.setattr("webwitness_recorder.browser.tabs.LOAD_LIMIT", 2)
    await drive(COUNTER, go(f"{site.other_url}slow"), GIVE_UP, status="blocked")
    assert "no answer" in (await drive(COUNTER, go(f"{site.url}slow"), GIVE_UP, status="error")).error


async def test_running_out_of_steps_after_a_dead_link_is_an_error(drive, dead_url):
    page = f"<a href={dead_url}>Go</a>"
    run = await drive(page, Calls(click("1")), Calls(("back", {})), status="error", max_steps=2)
    assert "ERR_CONNECTION_REFUSED" in run.error
    assert [step.details.get("does") for step in run.steps] == ["click", None]


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (Fault.REFUSAL, "blocked"),
        (Fault.CUT_OFF, "blocked"),
        (Fault.EMPTY, "blocked"),
        (Fault.NOT_THE_API, "error"),
    ],
)
async def test_bad_replies_are_the_models_failure_and_a_bad_server_is_not(drive, model_server, fault, status):
    model_server.respond = lambda seen: fault
    await drive(COUNTER, status=status)


def test_a_changed_setting_records_again_only_the_runs_that_it_touches(site, model_server, tmp_path):
    site["/"] = COUNTER
    model_server.respond = lambda seen: finish("3") if "button: 3]" in seen.text else Calls(click("1"))

    def status(task=None, **settings):
        tasks = [{"id": "count", "instruction": "Count to 3.", "url": site.url, **(task or {})}]
        (tmp_path / "tasks.json").write_text(json.dumps(tasks))
        agent = AgentSettings(model="openai:test-model", **settings)
        (done,) = record(tmp_path / "tasks.json", tmp_path / "runs", agent=agent)
        return "skipped" if done.skipped else done.status

    assert status(max_steps=2) == "max_steps"
    assert status(max_steps=2, max_seconds=900) == "skipped"
    assert status(max_steps=30) == "finished"
    assert status(max_steps=4, stuck_limit=3) == status({"max_steps": 9}) == "skipped"
    assert status(history=2) == "finished"
    assert status(history=2, max_steps=3) == "max_steps"

    # Release 0.1.0 stored fewer settings.
    path = tmp_path / "runs/count/run.json"
    stored = json.loads(path.read_text("utf-8"))
    details = stored["details"]
    del details["used"], details["browser"]
    for name in ("counts_replies", "max_output_tokens", "model_options"):
        del details["agent"][name]
    path.write_text(json.dumps(stored), "utf-8")
    assert status(history=2, max_steps=3) == "skipped"
    assert status(history=2) == "finished"
