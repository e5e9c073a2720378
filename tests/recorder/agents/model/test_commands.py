import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.model_server import Calls
from webwitness import open_run, read_tasks
from webwitness.cli import main
from webwitness_recorder.agents.model.history import Entry, History


def command(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_a_markdown_task_is_recorded_resumed_and_measured(model_server, site, tmp_path):
    site["/"] = "<input type=password>"
    (tmp_path / "TASK.md").write_text("Log in with opensesame.")
    model_server.queue(
        Calls(("fly", {})),
        Calls(("type_text", {"element_id": "1", "text": "opensesame"})),
        Calls(("finish", {"answer": "In."})),
    )
    runs = tmp_path / "runs"
    words = ["record", tmp_path / "TASK.md", "--url", site.url, "--out", runs, "--price", "2,10", "--json"]
    words += ["--model", "openai:test-model"]
    recorded = json.loads(command(*words).stdout)
    assert recorded["runs"][0]["final_answer"] == "In."
    assert json.loads(command(*words).stdout)["counts"] == {"skipped": 1}

    figures = json.loads(command("metrics", runs, "--json").stdout)
    assert figures["input_tokens"] == sum(seen.tokens for seen in model_server.requests)
    assert figures["cost_usd"] == pytest.approx(recorded["cost_usd"]) and figures["cost_usd"] > 0
    assert (figures["errors"], figures["tools"]["type_text"]["calls"]) == ({"unknown_tool": 1}, 1)
    assert sum(figures["time"].values()) == pytest.approx(figures["seconds"], abs=0.02)
    assert "waiting for models" in command("metrics", runs / "TASK/metrics.jsonl").stdout
    assert "step 2: type_text" in (runs / "TASK/agent.log").read_text("utf-8")
    assert "The page now" in (runs / "TASK/agent_debug.log").read_text("utf-8")

    (runs / "TASK/metrics.jsonl").write_text('{"event": "tool", "step": 1, "at": "soon"}\n')
    damaged = command("metrics", runs)
    assert damaged.exit_code == 2 and "line 1: at:" in damaged.stderr


def test_a_model_does_a_tolokaforge_task_from_its_own_files(model_server, tmp_path):
    example = Path(__file__).parents[4] / "examples/tolokaforge/checkout"
    [task] = read_tasks(example)
    actions = [dict(action) for action in task.script if action["type"] != "finish"]
    model_server.queue(Calls(("browser", {"actions": actions})), "The order is placed.")
    command("record", example, "--out", tmp_path, "--agent", "unified", "--model", "anthropic:test-model")
    run = open_run(tmp_path / task.id)
    assert run.checks["state_checks"]["passed"] and len(run.states) == len(actions) + 1
    assert (run.final_answer, model_server.requests[0].tools) == (
        "The order is placed.",
        ["browser", "finish"],
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "has no script, so it needs a model"),
        ("--agent script", "--agent script cannot do it"),
        ("--agent split --worker-model openai:test-model", "needs a model for the oracle"),
        ("--model gpt", "names no model"),
        ("--model openai:no-such-model", "no-such-model"),
        ("--model openai:test-model --max-cost 1", "--max-cost needs a price"),
        ("--model openai:test-model --max-steps 0", "--max-steps must be more than 0"),
        ("--model openai:test-model --orchestrator-model openai:test-model", "needs --agent split"),
        ("--model openai:test-model --mode som --filter-model openai:test-model", "this is som"),
    ],
)
def test_bad_settings_stop_the_command_before_any_run(model_server, site, tmp_path, options, cause):
    (tmp_path / "tasks.json").write_text(json.dumps([{"id": "a", "instruction": "Do it.", "url": site.url}]))
    result = command("record", tmp_path / "tasks.json", "--out", tmp_path / "runs", *options.split())
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1) and cause in result.stderr
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    ("field", "options", "cause"),
    [
        ("script", "--model gpt-4o", "--model or WEBWITNESS_MODEL: 'gpt-4o' names no model"),
        ("script", "--oracle-model openai:", "--oracle-model: 'openai:' names no model"),
        ("script", "--base-url localhost:8080", "--base-url is not an address"),
        ("script", "--agent unified --model openai:m --max-cost 1", "--max-cost needs a price"),
        ("scirpt", "--agent script", "has no script (is 'scirpt' a misspelt 'script'?), so --agent"),
    ],
)
def test_a_bad_setting_is_refused_even_if_no_model_would_be_called(tmp_path, field, options, cause, dry_run):
    tasks = tmp_path / "tasks.json"
    tasks.write_text(json.dumps({"id": "a", "instruction": "Do it.", "url": "about:blank", field: []}))
    result = command("record", tasks, "--out", tmp_path / "runs", *options.split(), *dry_run)
    assert result.exit_code == 2 and cause in result.stderr


def test_the_history_stops_growing():
    history, sizes = History(5), []
    for step in range(500):
        history.add(Entry(f"read({step})", ["result: " + "long " * 1000], thought="why " * 500), step)
        sizes.append(len(history.text))
    assert sizes[-1] < 1.05 * sizes[4]
