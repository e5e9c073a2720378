"""Every command counts the same results: current ones, corrected, of one judge, and none of a broken run."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from tests.support.cases import write_rubric
from webwitness_verifier import calibrate, verify_runs
from webwitness_verifier.results.storage import sealed

MODEL = "--judge openai:test-model"
CORRECT = "correct results one bag --arm dom --by Ada --reason Seen --verdict"


def rows():
    with Path("results/criteria.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["task_id"]: row for row in csv.DictReader(file)}


def calibration():
    Path("labels.csv").write_text("id,label\none,1\ntwo,1\n")
    return calibrate("results", labels="labels.csv")


def restate(name, change):
    """As an earlier release would have stored it."""
    path = Path("results", name)
    stored = json.loads(path.read_bytes())
    change(stored)
    path.write_text(json.dumps(sealed(stored)))


@pytest.mark.parametrize(
    ("change", "reason", "code"),
    [
        (lambda project: shutil.rmtree("runs/two"), "its run was deleted", 0),
        (lambda project: project.add("two", answer="Again"), "the run has changed", 2),
        (lambda project: project.rubric("two", text="Fare"), "the rubric has changed", 2),
    ],
)
def test_a_stale_result_is_in_no_figure_and_each_command_says_so(project, change, reason, code):
    project.add("two")
    project.verify()
    project.run("report results")
    change(project)

    found = calibration()
    assert found["arms"]["dom"]["outcome"]["compared"] == 1
    assert reason in str(found["notes"] + found["problems"])
    assert reason in project.run("report results", code).stderr
    assert (project.counts(), project.read()["audit"]["tasks"], rows()["two"]["left_out"]) == (
        {"pass": 1},
        1,
        "true",
    )
    assert reason in project.run("audit results", code).stdout
    assert reason in project.verify("--limit 1").stdout
    assert "no current result" in project.run(f"{CORRECT} met".replace("one", "two"), code=2).stderr
    assert project.counts() == {"pass": 1}


def test_results_that_were_published_with_a_few_of_their_runs_all_count(project):
    project.add("two")
    project.verify()
    Path("results").rename("whole")
    shutil.copytree("whole", "results", ignore=shutil.ignore_patterns(".*"))
    shutil.rmtree("runs/two")
    project.run("report results", code=2)
    assert project.counts() == {"pass": 2}


def test_renamed_rubrics_void_nothing(project):
    project.verify()
    Path("rubrics").rename("elsewhere")
    assert "the rubric of task 'one' is missing" in project.run("audit results", code=2).stderr
    assert project.counts() == {"pass": 1}


@pytest.mark.parametrize(
    ("first", "then", "reason"),
    [
        (MODEL, "--judge local", "it has judge openai:test-model, and the totals have judge local"),
        ("", "--dom-scope viewport", "it has DOM scope page, and the totals have DOM scope viewport"),
        (MODEL, f"{MODEL} --votes 3", "votes 1, and the totals have"),
    ],
)
def test_the_totals_are_of_the_latest_judge_and_scope_alone(project, model, first, then, reason):
    project.add("two")
    project.add("zero")
    project.verify(first)
    assert reason in project.verify(f"{then} --limit 1").stdout
    for command in ("audit results", "report results"):
        assert reason in project.run(command).output
        assert [row["task_id"] for row in project.read()["tasks"]] == ["one"]
    assert calibration()["without_result"] == ["two"]


def test_answers_of_two_judges_are_not_counted_together(project, model):
    project.add("two")
    project.run(f"verify runs --out results --answer-only {MODEL}")
    project.run("verify runs --out results --answer-only --judge anthropic:test-model --limit 1")
    summary = project.read("answer_only_summary.json")
    assert (summary["totals"]["plausible"], [row["name"] for row in summary["left_out"]]) == (1, ["two"])


def test_a_correction_counts_at_once_and_verify_shows_it(project):
    project.verify()
    project.run(f"{CORRECT} not_met")
    assert (project.counts(), project.read()["automatic"]["dom"]["pass"]) == ({"fail": 1}, 1)
    shown = " ".join(project.verify().stdout.split())
    assert "one (corrected) fail 0% fail 0%" in shown and "Corrected by Ada: Seen" in shown
    found = calibration()
    assert [found[which]["dom"]["outcome"]["agreement"]["value"] for which in ("arms", "corrected")] == [1, 0]


def test_a_stale_correction_does_not_hide_a_valid_one(project, model):
    project.verify(MODEL)
    project.run(f"{CORRECT} not_met")
    project.verify("--judge local")
    project.run(f"{CORRECT} unverifiable".replace("Ada", "Bo"))
    project.verify(MODEL)
    corrections = project.read()["corrections"]
    assert (corrections["applied"], [row["by"] for row in corrections["stale"]]) == (1, ["Bo"])
    assert project.counts() == {"fail": 1}


def assert_two_is_beside_every_figure(project):
    assert (
        "Runs in error, which have no findings and are in no rate: 1"
        in project.run("audit results", 1).stdout
    )
    project.run("report results", code=1)
    summary = project.read()
    assert (project.counts(), project.counts("screenshot")) == (
        {"pass": 1, "error": 1},
        {"fail": 1, "error": 1},
    )
    assert [summary["totals"][arm]["mean_process_score"] for arm in ("screenshot", "dom")] == [0, 1]
    assert summary["audit"]["automatic"]["loss"]["screenshot"]["lost"]["of"] == 1
    assert (summary["audit"]["broken"], summary["audit"]["not_audited"]) == (["two"], [])
    assert [rows()["two"][f"dom_{name}"] for name in ("status", "verdict", "finding")] == ["error", "", ""]
    assert "1 run in error" in Path("results/report.html").read_text("utf-8")
    assert calibration()["arms"]["dom"]["outcome"]["left_out"] == {"error": 1}
    assert "no verdict to correct" in project.run(f"{CORRECT} met".replace("one", "two"), code=2).stderr


@pytest.mark.parametrize("status", ["error", "interrupted"])
def test_a_broken_run_gets_no_verdict_not_even_for_an_absence(project, status):
    project.add("two", status, "HTTP 500")
    project.rubric("two", text="Payment declined", absent=True)
    assert ": HTTP 500" in project.verify(code=1).stdout
    assert_two_is_beside_every_figure(project)


def test_nor_does_a_verdict_that_was_stored_for_one_count(project):
    project.add("two")
    project.verify()
    project.run("audit results")
    project.run(f"{CORRECT} met".replace("one", "two"))
    restate("two/comparison.json", lambda stored: stored.update(run_status="error"))
    restate(
        "two/audit.json",
        lambda stored: stored.update(comparison_sha256=project.read("two/comparison.json")["sha256"]),
    )
    assert_two_is_beside_every_figure(project)


@pytest.mark.parametrize("mode", ["--rubrics rubrics", "--answer-only"])
def test_no_model_is_asked_about_a_broken_run(project, model, mode):
    project.add("one", "error", "HTTP 500")
    command = f"verify runs --out results {mode} {MODEL} --json"
    assert json.loads(project.run(f"{command} --dry-run").stdout)["usage"]["calls"] == 0
    totals = json.loads(project.run(command, code=1).stdout)["totals"]
    assert (totals.get("dom", totals)["error"], model.requests) == (1, [])


def test_a_rubric_whose_required_criteria_do_not_apply_passes_nothing(project):
    never = {"condition": "Sold out", "condition_evidence": [{"kind": "answer", "text": "Sold out"}]}
    rubric = {"id": "bag", "criterion": "Bag", "max_points": 1, "evidence": [{"kind": "text", "text": "$35"}]}
    write_rubric(Path("rubrics"), "one", [{**rubric, **never}])
    assert (
        verify_runs("runs", "rubrics", "results").arm("one", "dom")["criteria"][0]["verdict"]
        == "not_applicable"
    )
    assert (project.read("one/dom.json")["outcome"], project.counts()) == (None, {"undecided": 1})

    restate("one/comparison.json", lambda stored: stored["dom"].update(outcome=True))
    project.run("audit results")
    assert project.counts() == {"undecided": 1}


def test_nor_does_a_correction_to_not_applicable(project):
    project.verify()
    project.run(f"{CORRECT} not_applicable")
    assert project.counts() == {"undecided": 1}
