import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.cases import write_rubric, write_run
from webwitness.cli import main
from webwitness.files.disk import sha256
from webwitness_recorder.capture.observer import Observer
from webwitness_verifier import verify_runs

PAGE = """<!doctype html><title>Fares</title><body style="font: 18px sans-serif">
<p><label><input type="checkbox"> Nonstop</label>
<table cellpadding="8"><tr><th>Flight<th>Fare<tr><td>Flight 88<td><s>$499</s> $412
<tr><td>Flight 92<td>$380</table>
<p>Seats are given at the gate<div style="margin-top: 2000px">Bags cost $35</div>"""
CHECKS = {
    "fare": [{"kind": "text", "text": "$412", "near": "Flight 88"}, {"kind": "answer", "text": "412"}],
    "filter": [{"kind": "control", "label": "Nonstop", "state": "checked", "when": "final"}],
    "bags": [{"kind": "text", "text": "Bags cost $35"}],
    "page": [{"kind": "url", "text": "to=Oslo"}],
    "meal": [{"kind": "text", "text": "Meal included"}],
    "answer": [{"kind": "answer", "text": "412"}],
}


@pytest.fixture(scope="session")
async def fare_states(browser):
    """The page before and after its box is ticked."""
    page = await browser.new_page(viewport={"width": 480, "height": 280})
    observer = await Observer.attach(page)
    await page.route("**/*", lambda route: route.fulfill(body=PAGE, content_type="text/html"))
    await page.goto("http://127.0.0.1/fares?to=Oslo")
    before = await observer.capture(settle_limit=30)
    await page.check("input")
    after = await observer.capture(settle_limit=30)
    await page.close()
    return before, after


@dataclass
class Desk:
    """A working folder with runs, rubrics and results."""

    states: tuple

    def add(self, name, checks=CHECKS, states=None, answer="It is $412.", **fields):
        write_run(Path("runs", name), states or self.states, answer)
        self.rubric(name, checks, **fields)

    def rubric(self, name, checks, **fields):
        rows = [
            {"id": id, "criterion": id, "max_points": 2, "evidence": checks[id], **fields} for id in checks
        ]
        write_rubric(Path("rubrics"), name, rows)

    def command(self, *words, code=0):
        result = CliRunner().invoke(main, list(words), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def verify(self, **options):
        assert not verify_runs("runs", "rubrics", "results", **options).problems

    def audit(self, name="one", **options):
        """Verify and audit. Returns `finding/cause` in both arms, by criterion."""
        self.verify(**options)
        self.command("audit", "results")
        return {
            id: tuple(label(row[arm]) for arm in ("screenshot", "dom")) for id, row in self.rows(name).items()
        }

    def rows(self, name="one"):
        return {row["id"]: row for row in self.read(f"results/{name}/audit.json")["criteria"]}

    def read(self, path):
        return json.loads(Path(path).read_bytes())

    def totals(self):
        return self.read("results/summary.json").get("audit")

    def rewrite(self, name, change, run="one", states=(0, 1)):
        """Change a file of each state, or drop it where `change` gives None, and redo the hashes."""
        record = self.read(f"runs/{run}/run.json")
        for key in (f"states/{state:03d}/{name}" for state in states):
            path = Path("runs", run, key)
            data = change(path.read_bytes())
            path.unlink()
            del record["files"][key]
            if data is not None:
                path.write_bytes(data)
                record["files"][key] = sha256(data)
        Path("runs", run, "run.json").write_text(json.dumps(record))


def label(side):
    return "/".join(filter(None, (side["finding"], side["cause"])))


@pytest.fixture
def empty_desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(())


@pytest.fixture
def desk(fare_states, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    desk = Desk(fare_states)
    desk.add("one")
    return desk
