"""A package outside ours, made of the code blocks of docs/extending.md."""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.cases import write_rubric
from tests.support.manual import ROOT
from tests.verifier.formats.sources import answer_only, write
from webwitness import InputError, open_run
from webwitness_verifier import import_runs, verify_runs

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
FILES = dict(re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
TRAIL = re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1]
CRITERIA = [{"id": "placed", "criterion": "order placed", "max_points": 2}]


def install(site, name, entry_points, modules):
    """What pip leaves in site-packages."""
    groups = (
        f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in entries.items())
        for group, entries in entry_points.items()
    )
    metadata = {
        f"{name}-1.0.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        f"{name}-1.0.dist-info/entry_points.txt": "".join(groups),
    }
    write(site, modules | metadata)


@pytest.fixture
def site(tmp_path, monkeypatch):
    project = tomllib.loads(FILES["pyproject.toml"])["project"]
    install(tmp_path / "site", project["name"], project["entry-points"], FILES)
    write(tmp_path / "old", {"deep/mug.trail": TRAIL})
    write_rubric(tmp_path / "rubrics", "mug", CRITERIA)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    yield tmp_path / "site"
    sys.modules.pop("faulty", None)


def test_the_manuals_package_adds_a_judge_and_an_importer(site):
    def run(line):
        command = [sys.executable, "-c", "from webwitness.cli import main; main()", *line.split()]
        done = subprocess.run(
            command, env={**os.environ, "PYTHONPATH": str(site)}, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert max(len(text.splitlines()) for text in FILES.values()) < 40
    assert "trail" in run("import --help") and "phrase" in run("verify --help")
    assert "trail: 1" in run("import old --out runs")
    run("verify runs --rubrics rubrics --out results --judge phrase")
    result = json.loads((site.parent / "results/mug/dom.json").read_text("utf-8"))
    assert (result["outcome"], result["inputs"]["judge"]["name"]) == (True, "phrase")
    run("audit results")
    run("report results")


def test_a_single_file_is_detected_and_another_argument_is_another_judge(site):
    assert open_run(import_runs("old/deep/mug.trail", "runs")[0].folder).final_answer == "Done."
    specs = ["phrase", "phrase", "phrase:exact"]
    ends = []
    for spec in specs:
        done = verify_runs("runs", "rubrics", "results", judge=spec)
        ends.append((done.work["mug"]["dom"].partition(":")[0], done.arm("mug", "dom")["outcome"]))
    assert ends == [("judged", True), ("reused", True), ("replaced", None)]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("nobody", "the judges are anthropic, faulty, handoff, local, openai, phrase$"),
        ("faulty", "^the judge 'faulty' failed: RuntimeError: two lines$"),
        ("phrase", "both add the judge 'phrase'"),
        ("local:x", "takes no argument"),
    ],
)
def test_a_judge_that_cannot_be_had_is_one_line_and_ours_stay_ours(site, spec, cause):
    judges = dict.fromkeys(("faulty", "phrase", "local"), "faulty:Judge")
    install(site, "faulty", {"webwitness.judges": judges}, {"faulty.py": r"raise RuntimeError('two\nlines')"})
    import_runs("old", "runs")
    with pytest.raises(InputError, match=cause):
        verify_runs("runs", "rubrics", "results", judge=spec)
    assert verify_runs("runs", "rubrics", "results", judge="local").work["mug"]["dom"] == "judged"


@pytest.mark.parametrize(
    "code",
    [
        "import absent_module",
        "def detect(path, folders): return 1 / 0",
        "def detect(path, folders): return True",
        "def detect(path, folders): return path.glob('*.odd')\ndef read(path, folders): return {}['key']",
        "def detect(path, folders): return path.glob('*.odd')\ndef read(path, folders): return None",
    ],
)
def test_a_broken_importer_is_named_and_stops_no_other(site, code):
    install(site, "faulty", {"webwitness.importers": {"faulty": "faulty"}}, {"faulty.py": code})
    write(site.parent / "old", {"one.odd": "", **answer_only(task_id="fare")})
    said = []
    items = import_runs("old", "runs", progress=said.append)
    assert {item.task_id for item in items if not item.error} == {"mug", "fare"}
    assert any("the importer 'faulty' failed: " in line for line in said)
