import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.cases import tick_box, write_rubric, write_run
from tests.support.model_server import model_server  # noqa: F401
from tests.support.results import read_stored
from tests.support.stand_in import fields, stand_in
from webwitness.cli import main

PAGE = """<title>Secret title</title><body style="font: 18px sans-serif">
<label><input type="checkbox"> Nonstop</label>
<table cellpadding="8"><tr><th>Flight<th>Fare<tr><td>Flight 88<td><s>$499</s> $412
<tr><td>Flight 92<td>$380</table>
<p>Seats are assigned at the gate<p style="margin-top: 2000px">Bags cost $35"""
CRITERIA = [
    {"id": "filter", "criterion": "Applies the Nonstop filter", "max_points": 2},
    {"id": "fare", "criterion": "Reports the fare of the flight", "max_points": 3},
]


@pytest.fixture(scope="session")
async def fares(browser):
    return await tick_box(browser, PAGE, 480, 260)


@dataclass
class Bench:
    """One run, its rubric, and a server whose replies are the stand-in's unless `replies` has the field."""

    server: object
    fares: tuple
    replies: dict = field(default_factory=dict)

    def write(self, states=3, answer="It is **$412**.", criteria=CRITERIA, name="fare", captures=None):
        write_run(Path("runs", name), captures or [self.fares[0], *[self.fares[1]] * (states - 1)], answer)
        write_rubric(Path("rubrics"), name, criteria)

    def respond(self, seen):
        reply = stand_in(seen)
        for name in set(fields(seen)) & set(self.replies):
            given = self.replies[name]
            reply[name] = given(seen) if callable(given) else given
        return reply

    def verify(self, *options, judge="openai:test-model", rubrics=("--rubrics", "rubrics")):
        self.server.requests.clear()
        arguments = ["verify", "runs", *rubrics, "--out", "results", "--judge", judge, *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def summary(self, *options, **more):
        return json.loads(self.verify("--json", *options, **more).stdout)

    def arm(self, arm="dom", name="fare"):
        return read_stored(Path("results", name, f"{arm}.json"), "arm")

    def asked(self, name):
        return [seen for seen in self.server.requests if name in fields(seen)]


@pytest.fixture
def bench(model_server, fares, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    bench = Bench(model_server, fares)
    model_server.respond = bench.respond
    bench.write()
    return bench
