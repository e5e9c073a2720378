"""Findings for a judge that, like a model, is shown only part of a run and answers with quotes."""

from dataclasses import dataclass

import pytest

from tests.support.model_server import model_server  # noqa: F401
from tests.support.stand_in import stand_in
from webwitness_verifier.checks.verdicts import Citation, CriterionResult, Judgement


@dataclass
class Said:
    verdict: str
    quote: str | None = None
    left_out_states: tuple = ()
    left_out_words: str | None = None


@dataclass
class ScriptedJudge:
    screenshot: Said | None
    dom: Said

    def identity(self, arm):
        return {"name": "scripted"}

    def judge(self, case, rubric, evidence):
        said = getattr(self, evidence.arm)
        if said is None:
            return Judgement("pending", reason="No reply yet.")
        citation = Citation(1, quote=said.quote or "x", checked=bool(said.quote), claimed=said.quote)
        details = {"left_out_states": list(said.left_out_states)}
        result = CriterionResult(
            "c", said.verdict, 2 * (said.verdict == "met"), "So.", (citation,), details=details
        )
        left_out = {
            str(state): [
                [line.number] * 2 for line in evidence.read(state).lines if said.left_out_words in line.raw
            ]
            for state in (evidence.hashes if said.left_out_words else ())
        }
        return Judgement("scored", (result,), True, details={"left_out_lines": left_out})


FARE = [{"kind": "text", "text": "$412", "near": "Flight 88"}]
TICK = [{"kind": "control", "label": "Nonstop", "state": "checked"}]
MET, UNSURE = Said("met"), Said("unverifiable")


@pytest.mark.parametrize(
    ("checks", "screenshot", "dom", "found"),
    [
        (FARE, MET, Said("partial"), ("used", "missed/misjudged")),
        (FARE, Said("not_met", left_out_states=(1,)), MET, ("missed/misjudged", "used")),
        (TICK, Said("not_met", left_out_states=(1,)), MET, ("missed/not_selected", "used")),
        (
            TICK,
            UNSURE,
            Said("not_met", left_out_words="Nonstop"),
            ("missed/misjudged", "missed/not_selected"),
        ),
        (FARE, MET, Said("not_met", left_out_words="Nonstop"), ("used", "missed/misjudged")),
        ([], UNSURE, Said("met", "Bags cost $35"), ("lost/off_screen", "used")),
        ([], UNSURE, Said("met", "| Flight 88 | [struck: $499] $412"), ("missed/misjudged", "used")),
        (
            [],
            Said("not_met", left_out_states=(1,)),
            Said("met", '[1 checkbox "Nonstop" checked]'),
            ("missed/not_selected", "used"),
        ),
        ([], Said("met", "Flight 88 $412"), Said("met", "Bags cost $35"), ("used", "used")),
        (
            [],
            Said("met", "Flight 88 $412"),
            Said("not_met", "Flight 88 | $412"),
            ("undetermined", "undetermined"),
        ),
        ([], MET, MET, ("undetermined", "undetermined")),
    ],
)
def test_a_verdict_is_set_against_what_the_judge_was_shown(desk, checks, screenshot, dom, found):
    desk.rubric("one", {"c": checks})
    assert desk.audit(judge=ScriptedJudge(screenshot, dom))["c"] == found


def test_a_quote_from_the_screenshot_can_convict_the_observation(desk):
    desk.rubric("one", {"c": []})
    desk.rewrite("observation.txt", lambda data: data.replace(b"Seats are given at the gate", b"Seats"))
    assert desk.audit(judge=ScriptedJudge(Said("met", "given at the gate"), UNSURE))["c"] == (
        "used",
        "lost/compaction",
    )
    assert desk.rows()["c"]["basis"] == "quotes"


def test_an_arm_without_a_verdict_can_lose_evidence_but_not_use_it(desk):
    desk.rubric("one", {"c": FARE})
    desk.add("two", {"c": [{"kind": "text", "text": "$35"}]})
    desk.verify(judge=ScriptedJudge(None, MET))
    desk.command("audit", "results", code=1)
    assert [desk.rows(name)["c"]["screenshot"]["finding"] for name in ("one", "two")] == [
        "undetermined",
        "lost",
    ]


def test_the_model_judges_own_quotes_are_audited(desk, model_server):  # noqa: F811
    model_server.respond = stand_in
    desk.rubric("one", {"Reports what bags cost": []})
    assert list(desk.audit(judge="openai:test-model").values()) == [("lost/off_screen", "used")]
