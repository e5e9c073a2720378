"""The verify command, on runs captured from a real browser."""

import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.support.cases import tick_box, write_rubric, write_run
from tests.support.results import read_stored
from webwitness.cli import main
from webwitness.files.disk import sha256
from webwitness.observation.lines import Observation
from webwitness_verifier import freeze_rubrics, verify_runs
from webwitness_verifier.judges.local import LocalJudge

PAGE = """<title>Secret title</title><body style="font: 18px sans-serif">
<label><input type="checkbox"> Nonstop</label>
<table cellpadding="8"><tr><th>Flight<th>Fare<tr><td>Flight 88<td>$412<tr><td>Flight 92<td>$380</table>
<p style="margin-top: 2000px">Bags cost $35"""
CHECKS = {
    "filter": [{"kind": "control", "label": "Nonstop", "state": "checked", "when": "final"}],
    "fare": [{"kind": "text", "text": "$412", "near": "Flight 88"}, {"kind": "answer", "text": "412"}],
    "bags": [{"kind": "text", "text": "Bags cost $35"}],
}
CRITERIA = [
    {
        "id": name,
        "criterion": f"[red]{name}\x1b[2J",
        "max_points": 2,
        "required": name != "bags",
        "evidence": rows,
    }
    for name, rows in CHECKS.items()
]


@pytest.fixture(scope="module")
async def captures(browser):
    return await tick_box(browser, PAGE, 640, 400)


@pytest.fixture
def work(tmp_path, captures, monkeypatch):
    folder = tmp_path / "work"
    for task_id, answer in (("right", "$412"), ("wrong", "$380")):
        write_run(folder / "runs" / task_id, captures, answer)
        write_rubric(folder / "rubrics", task_id, CRITERIA)
    monkeypatch.chdir(folder)
    return folder


def verify(*options, runs="runs"):
    arguments = ["verify", runs, "--rubrics", "rubrics", "--out", "results", *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def verdicts(work, arm, task_id="right"):
    comparison = read_stored(work / "results" / task_id / "comparison.json", "comparison")
    return [row[arm]["verdict"] for row in comparison["criteria"]]


def edit(path, old, new):
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_arm_judges_what_it_holds(work):
    inputs = contents(work)
    result = verify()
    assert result.exit_code == 0
    assert verdicts(work, "dom") == ["met", "met", "met"]
    assert verdicts(work, "screenshot") == ["met", "met", "not_met"]
    summary = read_stored(work / "results/summary.json", "summary")
    outcomes = [(row["screenshot"]["outcome"], row["dom"]["outcome"]) for row in summary["tasks"]]
    assert outcomes == [(True, True), (False, False)]
    assert summary["tasks"][0]["disagreements"] == ["bags"]
    assert inputs.items() <= contents(work).items()
    assert max(map(len, result.stdout.splitlines())) <= 100
    assert "The answer lacks" in result.stdout
    assert r"[red]fare\x1b[2J" in result.stdout


def test_every_verdict_cites_its_evidence(work):
    verify()
    for row in read_stored(work / "results/wrong/dom.json", "arm")["criteria"]:
        for citation in row["citations"]:
            stored = (work / f"runs/wrong/states/{citation['state']:03d}/observation.txt").read_text()
            source = "$380" if citation["source"] == "answer" else stored.split("\n")[citation["line"] - 1]
            assert citation["quote"] in source
    for row in read_stored(work / "results/wrong/screenshot.json", "arm")["criteria"]:
        assert all("box" in citation or citation["source"] == "answer" for citation in row["citations"])


def test_a_second_verify_reuses_everything(work):
    verify()
    before = contents(work / "results")
    assert verify().stderr.count("both arms reused") == 2
    assert contents(work / "results") == before


def test_a_narrower_scope_replaces_only_the_dom_arm_and_keeps_the_old_result(work):
    verify()
    old = (work / "results/right/dom.json").read_bytes()
    assert "screenshot reused; dom replaced: the scope changed" in verify("--dom-scope", "viewport").stderr
    assert verdicts(work, "dom") == ["met", "met", "not_met"]
    assert (work / "results/right/previous/dom.json").read_bytes() == old


def test_a_refrozen_rubric_is_judged_again(work):
    verify()
    edit(work / "rubrics/right.json", "Flight 88", "Flight 92")
    freeze_rubrics("rubrics")
    assert "right: both arms replaced: the rubric changed" in verify().stderr
    assert verdicts(work, "dom")[1] == verdicts(work, "screenshot")[1] == "not_met"


def test_an_edited_result_is_not_reused(work):
    verify()
    edit(work / "results/wrong/dom.json", '"not_met"', '"met"')
    assert "dom replaced: the stored result was edited" in verify().stderr
    assert verdicts(work, "dom", "wrong")[1] == "not_met"


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("rubrics/right.json", None, None, "is missing"),
        ("rubrics/right.json", '"sha256"', '"notes"', "not frozen"),
        ("rubrics/right.json", "$412", "$380", "changed since it was frozen"),
        ("runs/right/states/000/observation.txt", "$412", "$380", "does not match its hash"),
        ("runs/right/states/000/screenshot.png", None, None, "no such file"),
        ("runs/right/run.json", '"format_version": 1', '"format_version": 2', "newer"),
    ],
)
def test_a_bad_item_gets_one_line_and_loses_its_current_result(work, file, old, new, cause):
    verify()
    original = (work / file).read_bytes()
    edit(work / file, old, new) if old else (work / file).unlink()
    result = verify("--json")
    (error,) = [line for line in result.stderr.splitlines() if line.startswith("Error")]
    assert (result.exit_code, cause in error, file.rpartition("/")[2] in error) == (2, True, True)
    assert [path.name for path in (work / "results/right").glob("[!.]*")] == ["previous"]
    summary = json.loads(result.stdout)
    assert [[row["task_id"] for row in summary[key]] for key in ("tasks", "left_out")] == [
        ["wrong"],
        ["right"],
    ]
    (work / file).write_bytes(original)
    assert "right: both arms reused" in verify().stderr


@pytest.mark.parametrize("file", ["right/dom.json", "right/comparison.json", "summary.json"])
def test_a_result_of_a_newer_version_is_left_alone(work, file):
    verify()
    edit(work / "results" / file, '"format_version": 1', '"format_version": 2')
    result = verify()
    assert (result.exit_code, result.stderr.count("newer than this webwitness")) == (2, 1)
    assert '"format_version": 2' in (work / "results" / file).read_text()


def test_a_copy_of_a_run_does_not_replace_its_results(work):
    shutil.copytree(work / "runs/right", work / "runs/right copy")
    result = verify()
    assert (result.exit_code, "verify them apart" in result.stderr) == (2, True)
    assert verdicts(work, "dom") == ["met"] * 3


def test_the_summary_covers_earlier_results_while_they_are_current(work):
    verify()
    assert json.loads(verify("--json", runs="runs/right").stdout)["totals"]["tasks"] == 2
    edit(work / "runs/wrong/run.json", "$380", "$412")
    summary = json.loads(verify("--json", runs="runs/right").stdout)
    assert (summary["totals"]["tasks"], summary["left_out"][0]["task_id"]) == (1, "wrong")


@pytest.mark.parametrize(
    ("rubrics", "cause"),
    [
        ("other", "has a rubric for none of the runs"),
        ("other/third.json", "none of the runs is of that task"),
        ("runs/right/run.json", "run.json: "),
    ],
)
def test_the_wrong_rubrics_are_refused_whole_and_cost_no_result(work, rubrics, cause):
    verify()
    write_rubric(work / "other", "third", CRITERIA)
    before = contents(work)
    result = verify("--rubrics", rubrics)
    (error,) = result.stderr.splitlines()
    assert (result.exit_code, cause in error) == (2, True)
    assert contents(work) == before


def test_results_may_not_be_written_among_the_runs(work):
    assert "a folder of their own" in verify("--out", "runs").stderr


def test_a_run_without_states_has_no_evidence_and_no_verdict(work):
    write_run(work / "runs/right", [])
    result = verify()
    assert (result.exit_code, "no evidence" in result.stdout) == (0, True)
    assert verdicts(work, "dom") == verdicts(work, "screenshot") == [None] * 3


def test_a_screenshot_that_is_no_image_is_bad_input(work, captures):
    write_run(work / "runs/right", [replace(captures[0], screenshot=b"junk")])
    result = verify()
    assert (result.exit_code, "screenshot.png: not an image" in result.stderr) == (2, True)


def test_a_failure_of_the_judge_is_an_error_that_a_rerun_redoes(work):
    class Failing(LocalJudge):
        def judge(self, case, rubric, evidence):
            if evidence.arm == "screenshot":
                raise MemoryError("out of memory")
            return super().judge(case, rubric, evidence)

    done = verify_runs("runs", "rubrics", "results", judge=Failing())
    side = done.comparison("right")["screenshot"]
    assert (done.exit_code, side["status"], side["outcome"], side["process_score"]) == (
        1,
        "error",
        None,
        None,
    )
    assert verdicts(work, "screenshot") == [None] * 3
    assert "screenshot replaced: its status was error; dom reused" in verify().stderr


def test_neither_arm_is_given_the_others_evidence(work, captures):
    given = {}

    class Spy(LocalJudge):
        def judge(self, case, rubric, evidence):
            # A pickle holds everything that can be reached from these objects.
            given[evidence.arm] = pickle.dumps(
                [case, rubric, evidence, [*map(evidence.read, evidence.hashes)]]
            )
            return super().judge(case, rubric, evidence)

    write_run(work / "runs/right", captures, "$412", error="Timed out on Flight 92")
    verify_runs("runs/right", "rubrics", "results", judge=Spy())
    for secret in (b"observation.txt", b"Secret title", b"about:blank", b"Flight 92"):
        assert (secret in given["dom"], secret in given["screenshot"]) == (True, False)
    for secret in (b"screenshot.png", b"\x89PNG", sha256(captures[0].screenshot).encode()):
        assert (secret in given["dom"], secret in given["screenshot"]) == (False, True)
    for secret in (b".gz", b"run.json", b"Timed out"):
        assert secret not in given["dom"] + given["screenshot"]


def test_changing_one_arms_evidence_leaves_the_other_arm_as_it_was(work, captures):
    emptied = Observation("url: about:blank\n\nNothing\n")
    write_run(work / "runs/right", [replace(each, observation=emptied) for each in captures], "$412")
    verify()
    assert verdicts(work, "dom") == ["not_met"] * 3
    assert verdicts(work, "screenshot") == ["met", "met", "not_met"]


def test_moved_folders_verify_with_no_browser_and_no_network(work, tmp_path, monkeypatch):
    verify()
    expected = {arm: verdicts(work, arm) for arm in ("screenshot", "dom")}
    monkeypatch.chdir(tmp_path)
    moved = work.rename(tmp_path / "moved é")
    assert not any(b"work" in data for data in contents(moved / "results").values())
    monkeypatch.chdir(moved)
    assert verify().stderr.count("both arms reused") == 2
    shutil.rmtree(moved / "results")

    def verify_alone(*missing):
        code = (
            f"import socket, sys; sys.modules.update(dict.fromkeys({missing!r}));"
            "socket.socket.connect = socket.getaddrinfo = None;"
            "from webwitness.cli import main; main()"
        )
        arguments = ["verify", "runs", "--rubrics", "rubrics", "--out", "results"]
        done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
        said = sorted(line.partition("/2] ")[2] for line in done.stderr.splitlines())
        assert said == ["right: both arms judged", "wrong: both arms judged"]
        assert {arm: verdicts(moved, arm) for arm in expected} == expected
        for path in moved.glob("results/*/*.json"):
            path.unlink()

    verify_alone("playwright", "webwitness_recorder")
    # What OCR read is with the results, so not even the OCR engine is needed.
    verify_alone("playwright", "rapidocr", "onnxruntime")
