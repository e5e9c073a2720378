"""Nothing of the user's is lost, and no summary or report outlasts its results."""

import shutil
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.support.cases import write_run

VERIFY = "verify runs --rubrics rubrics --out results"
MODEL = "--judge openai:test-model"
CORRECT = "correct results one bag --arm dom --verdict not_met --by Ada --reason No"
DERIVED = ("summary.json", "report.html", "criteria.csv")


def plant(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text('{"mine": 1}')


def derived():
    return [name for name in DERIVED if Path("results", name).exists()]


@pytest.mark.parametrize(
    "command", [VERIFY, f"{VERIFY} --dry-run", f"verify runs --out results --answer-only {MODEL}"]
)
@pytest.mark.parametrize(
    "name",
    ["summary.json", "answer_only_summary.json", "one", "one/dom.json", "one/audit.json", "one/notes.txt"],
)
def test_a_users_file_in_the_way_stops_verify_before_it_touches_anything(project, command, name):
    plant(f"results/{name}")
    before = project.files()
    assert "webwitness did not make it" in project.run(command, code=2).stderr
    assert project.files() == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("report results", name) for name in (*DERIVED, "one/report.js", "one/audit.json")),
        *(("audit results", name) for name in ("summary.json", "one/audit.json")),
        (CORRECT, "summary.json"),
        (CORRECT, "corrections.json"),
        *((f"report results --bundle results/{name}", name) for name in ("index.html", "send.zip")),
    ],
)
def test_it_stops_the_later_commands_too(project, command, name):
    project.verify()
    plant(f"results/{name}")
    before = project.files()
    assert name in project.run(command, code=2).stderr
    assert project.files() == before


def test_the_users_other_files_are_left_alone_and_are_no_tasks(project):
    names = (
        "report.html",
        "criteria.csv",
        "report.stale.html",
        "q3/audit.json",
        "q4/comparison.json",
        "q5/previous/dom.json",
    )
    for name in names:
        plant(f"results/{name}")
    before = project.files()
    project.verify()
    for command in ("audit results", CORRECT, "report results --bundle send.html"):
        project.run(command)
    assert before.items() <= project.files().items()
    assert (project.read()["totals"]["tasks"], project.read()["left_out"]) == (1, [])


def test_a_bundle_replaces_an_earlier_one_unless_the_user_added_to_it(project):
    project.verify()
    for name in ("send.html", "send.zip") * 2:
        project.run(f"report results --bundle {name}")
    with zipfile.ZipFile("send.zip", "a") as archive:
        archive.writestr("notes.txt", "Mine")
    project.run("report results --bundle send.zip", code=2)


@pytest.mark.parametrize(
    "out", ["runs/one", "runs/new/deep", "other", "other/one", "other/one/states/new", "other/new"]
)
def test_results_are_not_written_at_or_inside_any_runs(project, out):
    shutil.copytree("runs", "other")
    before = project.files()
    assert "a folder of their own" in project.verify(f"--out {out}", code=2).stderr
    assert project.files() == before


def test_a_lone_run_in_the_project_does_not_make_it_a_folder_of_runs(project):
    Path("runs/one").rename("one")
    project.run("verify one --rubrics rubrics --out results")


@pytest.mark.parametrize("options", ["", "--dom-scope viewport", "--dry-run"])
def test_a_forgotten_judge_is_refused(project, model, options, monkeypatch):
    project.verify(MODEL)
    monkeypatch.setenv("WEBWITNESS_JUDGE", "local" if options else "")
    before = project.files()
    assert f"add {MODEL} to go on" in project.verify(options, code=2).stderr
    assert project.files() == before


def test_it_is_refused_also_while_the_models_verdicts_are_set_aside(project, model):
    project.verify(MODEL)
    rubric = Path("rubrics/one.json")
    rubric.write_text(rubric.read_text().replace("$35", "$36"))
    project.verify(MODEL, code=2)
    project.run("rubric freeze rubrics")
    assert "--judge local to replace" in project.verify(code=2).stderr


def test_every_earlier_result_is_kept_and_a_models_come_back_for_free(project, model):
    project.verify(MODEL)
    paid = {path.read_bytes() for path in Path("results/one").glob("*.json")}
    project.verify("--judge local")
    project.verify("--dom-scope viewport")
    project.rubric("one", text="Fare")
    project.verify()
    assert paid <= {path.read_bytes() for path in Path("results/one/previous").rglob("*.json")}
    project.rubric("one")
    assert "both arms reused" in project.verify(f"{MODEL} --no-cache").stderr
    assert paid == {path.read_bytes() for path in Path("results/one").glob("*.json")}


def test_a_copied_project_keeps_its_results_and_corrections(project, monkeypatch):
    project.verify()
    project.run(CORRECT)
    monkeypatch.chdir(shutil.copytree(Path.cwd(), Path.cwd().with_name("copy")))
    before = project.files()
    assert "both arms reused" in project.verify().stderr
    assert (project.files(), project.counts()) == (before, {"fail": 1})


@pytest.mark.parametrize("change", [f"{VERIFY} --dom-scope viewport", "audit results", CORRECT])
def test_a_change_removes_the_report(project, change):
    project.verify()
    project.run("report results --no-audit")
    assert "the report was removed" in project.run(change).stderr
    assert derived() == ["summary.json"]


def test_work_that_changes_nothing_leaves_every_file(project):
    project.add("broken", "error", "HTTP 500")
    project.verify(code=1)
    project.run("report results", code=1)
    before = project.files()
    for command in (VERIFY, "audit results"):
        project.run(command, code=1)
    assert project.files() == before


def test_a_kill_leaves_no_old_figures_under_a_current_name(project):
    project.add("two")
    project.verify()
    project.run("report results")
    code = (
        "import os, webwitness, webwitness_verifier as v;"
        "v.verify_runs('runs', 'rubrics', 'results', dom_scope='viewport',"
        "batch=webwitness.Batch(concurrency=1), progress=lambda line: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert derived() == []

    assert (
        "one: it has DOM scope viewport, and the totals have DOM scope page"
        in project.run("audit results").stdout
    )
    assert project.counts() == {"pass": 1}
    assert not list(Path("results").glob(".*.held"))


def test_what_ocr_read_is_kept_only_with_the_results_and_in_no_bundle(project, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME", "WEBWITNESS_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    project.run("grep Fare runs --ocr always")
    project.verify()
    project.run("report results --bundle send.zip")
    holders = [path for path in tmp_path.rglob("*.json") if b'"panels"' in path.read_bytes()]
    assert holders and all(path.is_relative_to(Path("results/one").resolve()) for path in holders)
    with zipfile.ZipFile("send.zip") as archive:
        assert not any(b'"panels"' in archive.read(name) for name in archive.namelist())


@pytest.mark.skipif(sys.platform == "win32", reason="It has no such signals.")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_ocr_ends_cleanly(project, number):
    def picture(state):
        image, file = Image.new("RGB", (900, 900) if state else (200, 60), "white"), BytesIO()
        for row in range(100):
            ImageDraw.Draw(image).text((10, 15 * row), f"Line {row} of state {state}, " * 9, "black")
        image.save(file, "PNG")
        return replace(project.states[0], screenshot=file.getvalue())

    # The latest state is read first, and loads the engine.
    write_run(Path("runs/one"), [picture(state) for state in (3, 2, 1, 0)])
    code = "import signal as s, webwitness.cli as c; s.signal(s.SIGINT, s.default_int_handler); c.main()"
    with subprocess.Popen(
        [sys.executable, "-c", code, *VERIFY.split()], stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not any(Path("results/one/.ocr").glob("*/*.json")):
            time.sleep(0.05)
        time.sleep(1)
        process.send_signal(number)
        (line,) = process.communicate()[1].splitlines()
    assert (process.returncode, line.startswith("Interrupted")) == (130, True)
