import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.cases import tick_box, write_rubric, write_run
from tests.support.model_server import model_server  # noqa: F401
from tests.support.stand_in import stand_in
from webwitness.cli import main

PAGE = """<body style="font: 18px sans-serif"><p><label><input type="checkbox"> Nonstop</label>
<p>Fare $412<p style="margin-top: 2000px">Bags cost $35"""


class Project:
    """A working folder. Its task `one` passes in the DOM arm, and fails in the screenshot's."""

    def __init__(self, states):
        self.states = states

    def add(self, name, status="finished", error=None, answer="$412"):
        write_run(Path("runs", name), self.states, answer, status, error)
        self.rubric(name)

    def rubric(self, name, **check):
        evidence = [{"kind": "text", "text": "Bags cost $35", **check}]
        write_rubric(
            Path("rubrics"),
            name,
            [{"id": "bag", "criterion": "Bags cost", "max_points": 1, "evidence": evidence}],
        )

    def run(self, line, code=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def verify(self, options="", code=0):
        return self.run(f"verify runs --rubrics rubrics --out results {options}", code)

    def read(self, name="summary.json"):
        return json.loads(Path("results", name).read_bytes())

    def counts(self, arm="dom"):
        totals = self.read()["totals"][arm]
        return {word: count for word, count in totals.items() if count and word != "mean_process_score"}

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(scope="session")
async def bag_states(browser):
    return await tick_box(browser, PAGE, 320, 140)


@pytest.fixture
def project(bag_states, tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    project = Project(bag_states)
    project.add("one")
    return project


@pytest.fixture
def model(model_server):  # noqa: F811
    model_server.respond = stand_in
    return model_server
