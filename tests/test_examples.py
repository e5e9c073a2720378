"""The manual's examples, run as a reader would run them."""

import csv
import json
import re
import shutil
import webbrowser
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.manual import ROOT, blocks, missing_lines, shell_lines
from webwitness.cli import main
from webwitness.demo.server import serve
from webwitness.files.disk import write_file

EXAMPLE = ROOT / "examples/python-docs"
SITE = Path("/usr/share/doc/python3.11/html")


def follow(examples):
    """Save the files, run the commands and the Python, and compare each `text` block with the last output."""
    printed = None
    for block in examples:
        if block.label == "not-run":
            continue
        if block.label:
            write_file(Path(block.label), block.text.encode())
        elif block.language == "sh":
            printed = "".join(map(run_line, shell_lines(block.text)))
        elif block.language == "python":
            with redirect_stdout(StringIO()) as output:
                exec(block.text, {})
            printed = output.getvalue()
        elif block.language == "text":
            assert missing_lines(block.text, printed) == [], printed
    assert printed is not None


def run_line(words):
    assert words[0] == "webwitness", f"mark the block `not-run`: {words}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(webbrowser, "open", lambda url: True)
        result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{words}: {result.output}"
    return result.output


@pytest.fixture(scope="module")
def quick_start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quick-start")
    with chdir(folder):
        follow(block for block in blocks(ROOT / "docs/making-rubrics.md") if block.heading == "By hand")
    return folder


@pytest.mark.slow
def test_the_readmes_quick_start_passes_one_attempt_and_fails_the_other(tmp_path):
    for name in ("stock.html", "right.json", "attempts.json"):
        shutil.copy(ROOT / "examples/quick-start" / name, tmp_path)
    with chdir(tmp_path):
        follow(block for block in blocks(ROOT / "README.md") if block.heading == "Quick start")
    rows = csv.DictReader((tmp_path / "results/runs.csv").read_text("utf-8-sig").splitlines())
    assert {row["task_id"]: row["outcome"] for row in rows} == {"lowest": "pass", "reorder": "fail"}


def test_the_rubric_by_hand_ends_as_the_manual_says(quick_start):
    both, audit = (
        json.loads((quick_start / "results/nonstop" / name).read_bytes())
        for name in ("comparison.json", "audit.json")
    )
    assert (both["screenshot"]["outcome"], both["dom"]["outcome"]) == (False, True)
    causes = {row["id"]: row["screenshot"]["cause"] for row in audit["criteria"]}
    assert causes == {"fare": None, "bag": "off_screen"}
    assert (quick_start / "results/report.html").is_file()


def test_the_manual_names_each_column_of_the_csv(quick_start):
    header = (quick_start / "results/criteria.csv").read_text("utf-8-sig").splitlines()[0]
    section = (
        (ROOT / "docs/report.md").read_text("utf-8").partition("## criteria.csv")[2].partition("\n## ")[0]
    )
    named = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\| (`[^|]+)", section)))
    assert {name.replace("ARM", arm) for name in named for arm in ("screenshot", "dom")} == set(
        next(csv.reader([header]))
    )


@pytest.mark.parametrize("page", ["record", "verify", "audit", "review", "report", "python"])
def test_a_pages_examples_run_after_the_quick_start(page, quick_start, tmp_path):
    shutil.copytree(quick_start, tmp_path, dirs_exist_ok=True)
    with chdir(tmp_path):
        follow(blocks(ROOT / f"docs/{page}.md"))


@pytest.mark.slow
@pytest.mark.skipif(not SITE.is_dir(), reason="needs Debian's python3.11-doc")
def test_on_the_python_docs_right_attempts_pass_and_wrong_ones_fail(tmp_path):
    def run(*words):
        run_line(["webwitness", *map(str, words)])

    runs, results = tmp_path / "runs", tmp_path / "results"
    with serve(SITE) as url:
        lists = ((EXAMPLE / name).read_text("utf-8") for name in ("tasks.json", "wrong-attempts.json"))
        tasks = [task for text in lists for task in json.loads(text.replace("http://127.0.0.1:8000/", url))]
        (tmp_path / "tasks.json").write_text(json.dumps(tasks), "utf-8")
        run("record", tmp_path / "tasks.json", "--out", runs, "--concurrency", 2)
    run("verify", runs, "--rubrics", EXAMPLE / "rubrics", "--out", results, "--arms", "dom")

    verdicts = {}
    for path in results.glob("*/comparison.json"):
        both = json.loads(path.read_bytes())
        unmet = [row["id"] for row in both["criteria"] if row["dom"]["verdict"] != "met"]
        verdicts[both["task_id"]] = both["dom"]["outcome"], unmet
    assert verdicts == {
        **dict.fromkeys(
            ("search-tomllib", "lru-cache", "json-none", "http-418", "pickle-protocol"), (True, [])
        ),
        "wrong-page": (False, ["page", "protocol"]),
        "wrong-answer": (False, ["default"]),
        "never-seen": (False, ["page", "name"]),
    }
