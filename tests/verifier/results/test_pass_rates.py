"""Repeats and task fields, from runs to the table that `verify` prints."""

import json
from operator import itemgetter

import pytest
from click.testing import CliRunner

from tests.support.cases import write_rubric
from webwitness import Task
from webwitness.cli import main
from webwitness.runs.reading import State, run_name
from webwitness.runs.writing import RunWriter

# id: url, level, and the price that the page shows in each repeat
TASKS = {
    "a": ("https://www.shop.test/x", "easy", ["$412", "$412"]),
    "b": ("https://shop.test:8443/", "Easy", ["$412", "$9"]),
    "c": ("http://ann:pw@air.test/", None, ["$9", None]),
}


@pytest.fixture
def verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (url, level, prices) in TASKS.items():
        task = Task(name, "Find it.", url, extra={"level": level, "note": f"about {name}", "suite": "one"})
        for repeat, price in enumerate(prices, 1):
            writer = RunWriter(tmp_path / "runs" / run_name(name, repeat), task, "script", {}, repeat)
            if price:
                writer.add_state_files(State(0), {"observation.txt": f"url: {url}\n\n{price}\n".encode()})
            writer.finish("finished")
        check = {
            "id": "fare",
            "criterion": "Fare",
            "max_points": 1,
            "evidence": [{"kind": "text", "text": "$412"}],
        }
        write_rubric(tmp_path / "rubrics", name, [check])
    words = ["verify", "runs", "--rubrics", "rubrics", "--out", "results"]
    return lambda *more: CliRunner().invoke(main, [*words, *more], catch_exceptions=False).stdout


def test_each_field_that_groups_tasks_gets_its_pass_rates(verify):
    rates = json.loads(verify("--json"))["pass_rates"]
    figures = itemgetter("pass", "fail", "no_verdict", "rate")
    assert {name: [(row["value"], *figures(row["dom"])) for row in rows] for name, rows in rates.items()} == {
        "level": [("easy", 3, 1, 0, 0.75), (None, 0, 1, 1, 0.0)],
        "site": [("air.test", 0, 1, 1, 0.0), ("shop.test", 3, 1, 0, 0.75)],
        "repeat": [(1, 2, 1, 0, 2 / 3), (2, 1, 1, 1, 0.5)],
    }
    assert "level easy 75% of 4 4 not judged 75% of 4" in " ".join(verify().split())


def test_an_undecided_run_is_no_pass_as_in_the_gate(verify, tmp_path):
    unrecorded = {"id": "sent", "criterion": "Sent", "max_points": 1}
    (tmp_path / "rubrics/b.json").unlink()
    write_rubric(tmp_path / "rubrics", "b", [unrecorded | {"evidence": [{"kind": "result", "name": "db"}]}])
    easy = json.loads(verify("--json"))["pass_rates"]["level"][0]["combined"]
    assert easy == {"pass": 2, "fail": 0, "no_verdict": 2, "undecided": 2, "rate": 0.5}
    assert "level easy 50% of 4 (2 undecided)" in " ".join(verify().split())


def test_a_limit_counts_tasks_and_repeats_picks_the_first_attempts(verify, tmp_path):
    assert list(json.loads(verify("--json", "--limit", "1"))["work"]) == ["a", "a@2"]
    (tmp_path / "ids.txt").write_text("C\nb\n")
    assert list(json.loads(verify("--json", "--repeats", "1", "--task-ids-file", "ids.txt"))["work"]) == [
        "b",
        "c",
    ]
