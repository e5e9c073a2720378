"""Runs, rubrics and results stored by a release open, whole, in every later release.

stored/ has a folder for each release, which store.py made from scene/. A later judge or OCR may judge anew,
so nothing here depends on what OCR reads today.
"""

import csv
import io
import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from tests.release.store import STORED
from webwitness import open_run
from webwitness.cli import main
from webwitness_verifier import read_rubric

ANSWER = "$412 on Flight 88"
ARMS = ("screenshot", "dom")
DOM_VERDICTS = {
    "search": "met",
    "fare": "met",
    "bag": "met",
    "waitlist": "not_applicable",
    "brief": "unverifiable",
}


@pytest.fixture(params=sorted(path.name for path in STORED.iterdir() if path.is_dir()))
def release(request, tmp_path, monkeypatch):
    """Work in a copy of a release's folder, and give the original."""
    monkeypatch.chdir(shutil.copytree(STORED / request.param, tmp_path / "copy"))
    yield STORED / request.param
    for name in ("runs", "rubrics"):
        assert files(Path(name)) == files(STORED / request.param / name), "a command changed its input"


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def load(path):
    return json.loads(Path(path).read_bytes())


def command(line):
    result = CliRunner().invoke(main, [*line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def assert_the_correction_is_applied(release):
    assert load("results/corrections.json") == load(release / "results/corrections.json")
    audit = load("results/summary.json")["audit"]
    assert (audit["corrections"]["applied"], audit["corrections"]["stale"]) == (1, [])
    assert [audit[which]["outcomes"]["dom"]["pass"] for which in ("automatic", "corrected")] == [0, 1]


def test_this_version_has_stored_its_files():
    assert (STORED / version("webwitness")).is_dir(), "run: uv run python -m tests.release.store"


def test_the_run_opens(release):
    run = open_run("runs/fare")
    assert (run.task.id, run.task.instruction) == ("fare", "Find the cheapest nonstop fare to Tromsø.")
    assert (run.task.viewport, run.task.extra, len(run.task.script)) == ((480, 200), {"level": "easy"}, 3)
    assert (run.status, run.final_answer, run.agent) == ("finished", ANSWER, "script")
    assert run.versions["webwitness"] == release.name
    assert [(step.action["type"], step.state) for step in run.steps] == [("type", 1), ("click", 2)]
    assert run.steps[0].action["text"] == "Tromsø"
    assert [state.url.rpartition("/")[2] for state in run.states] == [
        *["fares.html"] * 2,
        "fares.html#nonstop",
    ]


def test_each_states_files_open(release):
    run = open_run("runs/fare")
    for state in range(3):
        assert run.observation(state).title == "Fares"
        assert ("Flight 88 | $412 | 7" in run.observation(state).text) == (state == 2)
        assert Image.open(io.BytesIO(run.read(state, "screenshot.png"))).convert("RGB").size == (480, 200)
        assert json.loads(run.read(state, "layout.json.gz"))["viewport"] == [480, 200]
        assert b"Checked bag: $35" in run.read(state, "reference.html.gz")


def test_the_rubric_is_still_frozen_and_has_every_check(release):
    stored, rubric = load("rubrics/fare.json"), read_rubric("rubrics/fare.json")
    assert rubric.sha256 == rubric.frozen_as == stored["sha256"]
    points = [(each.max_points, each.required) for each in rubric.criteria]
    assert points == [(2, True), (3, True), (1.5, False), (1, True), (1, True)]
    assert rubric.criteria[3].condition == "The flight is sold out."
    for criterion, row in zip(rubric.criteria, stored["criteria"], strict=True):
        for name in ("evidence", "condition_evidence"):
            for check, fields in zip(getattr(criterion, name), row.get(name, []), strict=True):
                assert fields.items() <= check.to_json().items()


def test_the_report_shows_the_stored_verdicts_findings_and_correction(release):
    report = command("report results --no-audit")
    assert (report["tasks"], report["problems"]) == (1, [])
    rows = list(csv.DictReader(io.StringIO(Path(report["csv"]).read_text("utf-8-sig"))))
    assert {row["criterion_id"]: row["dom_verdict"] for row in rows} == DOM_VERDICTS
    verdicts, findings = (load(release / f"results/fare/{name}.json") for name in ("comparison", "audit"))
    for row, judged, found in zip(rows, verdicts["criteria"], findings["criteria"], strict=True):
        for arm in ARMS:
            shown = [row[f"{arm}_{name}"] for name in ("verdict", "reason", "finding", "audit_reason")]
            assert shown == [
                judged[arm]["verdict"],
                judged[arm]["reason"],
                found[arm]["finding"],
                found[arm]["reason"],
            ]
    assert (rows[2]["screenshot_finding"], rows[2]["screenshot_cause"]) == ("lost", "off_screen")
    assert rows[4]["dom_corrected_verdict"] == "met"
    page = Path(report["path"]).read_text("utf-8")
    assert ANSWER in page and "It is four words long." in page


@pytest.mark.slow
def test_a_new_audit_reads_the_stored_verdicts_and_aids(release):
    Path("results/fare/audit.json").unlink()
    command("audit results")
    audit = load("results/fare/audit.json")
    bag = audit["criteria"][2]
    assert [(bag[arm]["finding"], bag[arm]["cause"]) for arm in ARMS] == [
        ("lost", "off_screen"),
        ("used", None),
    ]
    assert audit["warnings"] == []
    assert load("results/fare/comparison.json") == load(release / "results/fare/comparison.json")
    assert_the_correction_is_applied(release)


@pytest.mark.parametrize("later_judge", [False, True])
def test_verifying_again_loses_no_verdict_and_no_correction(release, later_judge, monkeypatch):
    if later_judge:
        monkeypatch.setattr("webwitness_verifier.judges.local._RULES_VERSION", 10**6)
    command("verify runs --rubrics rubrics --out results")
    command("audit results")
    comparison = load("results/fare/comparison.json")
    assert {row["id"]: row["dom"]["verdict"] for row in comparison["criteria"]} == DOM_VERDICTS
    for arm in ARMS:
        stored, now = load(release / f"results/fare/{arm}.json"), load(f"results/fare/{arm}.json")
        assert now["status"] == "scored"
        # Only another judge is a reason to judge anew, and what it replaces is kept.
        assert {**now["inputs"], "judge": None} == {**stored["inputs"], "judge": None}
        replaced = now["inputs"]["judge"] != stored["inputs"]["judge"]
        assert replaced or not later_judge
        assert (load(f"results/fare/previous/{arm}.json") if replaced else now) == stored
    assert_the_correction_is_applied(release)


def test_grep_finds_what_was_on_and_off_the_screen(release):
    def found(text):
        matches = command(f"grep -F {text} runs --ocr never")["matches"]
        return [(match["state"], match["sight"]) for match in matches]

    assert found("$35") == [(0, "off_screen"), (1, "off_screen"), (2, "off_screen")]
    assert found("$530") == [(2, "visible")]


def test_an_export_has_the_answer_the_steps_and_the_screenshots(release):
    command("export runs --format online-mind2web-v1 --out exported")
    result = load("exported/fare/result.json")
    assert (result["final_result_response"], len(result["action_history"])) == (ANSWER, 2)
    pictures = sorted(Path("exported/fare/trajectory").iterdir())
    stored = sorted(release.glob("runs/fare/states/*/screenshot.png"))
    assert len(pictures) == 3
    assert [path.read_bytes() for path in pictures] == [path.read_bytes() for path in stored]
