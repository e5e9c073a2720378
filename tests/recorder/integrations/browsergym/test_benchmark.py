import csv
import json
import re

import pytest
from click.testing import CliRunner

from tests.support.model_server import Calls, Fault, model_server  # noqa: F401
from webwitness import Batch, InputError, open_run
from webwitness.cli import main
from webwitness_recorder import AgentSettings, run_benchmark
from webwitness_recorder.integrations.browsergym.catalog import is_pass
from webwitness_verifier import freeze_rubrics, verify_runs

# ruff: noqa: F811
MONTHS = "January February March April May June July August September October November December"
AGENT = AgentSettings(model="openai:test-model")


def play(seen):
    """Policies that see only the request. They test the adapter, and say nothing about models."""
    goal, page = seen.text.split("\n")[1], seen.text.partition("The page now")[2]

    def find(pattern):
        return re.search(pattern, page)

    def click(pattern):
        return "click_element", {"element_id": find(rf"\[(\d+){pattern}")[1]}

    submit = click(" button: Submit")
    if asked := re.match(r"Select (-?\d+) with the slider", goal):
        slider = find(r"\[(\d+) slider")[1]
        return Calls(("set_slider_value", {"element_id": slider, "value": int(asked[1])}), submit)
    if asked := re.match(r"Select (\d+)/(\d+)/\d+ as the date", goal):
        if "[table" not in page:
            return Calls(click(" textbox"))
        if MONTHS.split()[int(asked[1]) - 1] not in page:
            return Calls(click(r'[^\n]*"Prev"'))
        return Calls(click(rf"(?: link[ a-z]*)?: {int(asked[2])}\]"), submit)
    if asked := re.match(r'Enter an item that starts with "(.*?)"(?: and ends with "(.*?)")?', goal):
        if "steps so far" not in seen.text:
            return Calls(("type_text", {"element_id": find(r"\[(\d+) textbox")[1], "text": asked[1]}))
        return Calls(click(rf" clickable: {asked[1]}[^\]]*{asked[2] or ''}\]"), submit)
    if goal.startswith("Draw a"):
        x, y = map(float, find(r'centre="(.*?),(.*?)"').groups())
        path = [[x, 5], [x, 105]] if "vertical" in goal else [[5, y], [145, y]]
        return Calls(("draw", {"element_id": find(r"\[(\d+) svg")[1], "path": path}), submit)
    text = find(r"\n([^\n|\[]+?)(?: \| |\n)\[\d+ button|button: Submit\](?: \| |\n)([^\n]+)")
    return Calls(
        ("select_text", {"element_id": find(r"\[(\d+) page")[1], "text": text[1] or text[2]}), submit
    )


def test_five_kinds_of_task_earn_browsergyms_reward_and_their_runs_verify(model_server, tmp_path):
    model_server.respond = play
    kinds = ["choose-date", "draw-line", "highlight-text", "use-autocomplete", "use-slider"]
    runs, rubrics = tmp_path / "runs", tmp_path / "rubrics"
    report = run_benchmark("miniwob", runs, agent=AGENT, tasks=kinds, seed=1, batch=Batch(concurrency=2))
    assert [(row["task"], row["reward"]) for row in report["results"]] == [(f"miniwob.{k}", 1) for k in kinds]
    assert report["passed"] == len(kinds)

    shown = {"choose-date": "11/26/2016", "use-autocomplete": "Timor-Leste", "highlight-text": "facilisis"}
    rubrics.mkdir()
    for kind, row in zip(kinds, report["results"], strict=True):
        run = open_run(runs / row["run"])
        assert run.checks["browsergym"]["terminated"] and len(run.states) == len(run.steps) + 1
        wanted = run.task.instruction.split()[1] if kind == "use-slider" else shown.get(kind, "Submit")
        criterion = {"id": "shown", "criterion": f"Shows {wanted}", "max_points": 1}
        criterion["evidence"] = [{"kind": "text", "text": wanted}]
        (rubrics / f"{run.name}.json").write_text(
            json.dumps({"task_id": run.task.id, "criteria": [criterion]})
        )
    freeze_rubrics(rubrics)
    done = verify_runs(runs, rubrics, tmp_path / "results", arms="dom")
    assert list(done.outcomes.values()) == [True] * len(kinds)
    (row,) = verify_runs(runs, rubrics, tmp_path / "results", batch=Batch(limit=1)).rows.values()
    assert row["screenshot"]["status"] == "scored"


def test_failures_are_reported_and_only_errors_are_tried_again(model_server, tmp_path):
    answer = '=1+1 | <b>\n\'); open("x") #\\'
    model_server.queue(*[Calls(("finish", {"answer": answer}))] * 2, Fault.SERVER_ERROR)
    words = ["benchmark", "miniwob", "--out", str(tmp_path), "--tasks", "click-test", "--repeats", "2"]
    words += ["--model", "openai:test-model", "--model-retries", "0", "--json"]
    first = CliRunner().invoke(main, words, catch_exceptions=False)
    report = json.loads(first.stdout)
    assert (first.exit_code, report["passed"], report["errors"], len(report["failed"])) == (1, 0, 1, 1)
    assert [row["reward"] for row in report["results"]] == [0, None]
    assert "0 of 1 episodes passed" in (tmp_path / "benchmark_report.md").read_text("utf-8")
    with (tmp_path / "per_task_results.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["answer"] for row in csv.DictReader(file)] == [f"'{answer}", ""]
    failed = (tmp_path / "failed_tasks.md").read_text("utf-8")
    assert r"=1+1 \| \<b\>" in failed and "the server failed" in failed

    model_server.queue(Calls(("click_element", {"element_id": "1"})))
    second = CliRunner().invoke(main, words, catch_exceptions=False)
    assert (second.exit_code, json.loads(second.stdout)["score"]) == (0, 0.5)
    assert "1 of 2 episodes passed" in (tmp_path / "benchmark_report.md").read_text("utf-8")

    smaller = CliRunner().invoke(main, [*words, "--repeats", "1"], catch_exceptions=False)
    assert json.loads(smaller.stdout)["results"] == json.loads(second.stdout)["results"]

    model_server.queue(Fault.SERVER_ERROR)
    other = CliRunner().invoke(main, [*words, "--repeats", "1", "--history", "2"], catch_exceptions=False)
    assert (json.loads(other.stdout)["episodes"], json.loads(other.stdout)["score"]) == (1, None)
    assert "1 of 2" in (tmp_path / ".earlier/benchmark_report/1/benchmark_report.md").read_text("utf-8")


@pytest.mark.parametrize(
    "name", ["benchmark_report.json", "benchmark_report.md", "failed_tasks.md", "per_task_results.csv"]
)
def test_a_users_file_is_not_written_over(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(InputError, match="is in the way"):
        run_benchmark("miniwob", tmp_path, agent=AGENT, tasks=["click-test"])
    assert (tmp_path / name).read_text() == '{"mine": 1}'


@pytest.mark.parametrize(
    ("verdict", "passed"),
    [
        ({"reward": 0.5, "info": {}}, False),
        ({"reward": 1.0, "info": {}}, True),
        ({"reward": 1.0, "info": {"RAW_REWARD_GLOBAL": 1, "REWARD_GLOBAL": 0.4}}, True),
        ({"reward": 1.0, "info": {"RAW_REWARD_GLOBAL": 0.6, "REWARD_GLOBAL": 0.59}}, False),
    ],
)
def test_only_the_whole_reward_passes_however_late(verdict, passed):
    assert is_pass(verdict) is passed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("miniwob --tasks clik-test --model openai:test-model", "did you mean 'click-test'?"),
        ("miniwob --tasks click-test", "needs a model"),
        ("webarena-lite --model openai:test-model", "pip install browsergym-webarenalite"),
    ],
)
def test_a_bad_choice_is_named_before_anything_runs(tmp_path, words, cause):
    result = CliRunner().invoke(main, ["benchmark", *words.split(), "--out", str(tmp_path / "runs")])
    assert result.exit_code == 2 and cause in result.stderr and not (tmp_path / "runs").exists()
