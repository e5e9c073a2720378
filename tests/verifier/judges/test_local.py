import pytest

from tests.support.cases import criterion, judge, judged, observation
from webwitness_verifier.results.building import arm_result
from webwitness_verifier.rubrics.reading import Rubric

THERE = {"kind": "text", "text": "Oslo"}
MISSING = {"kind": "text", "text": "Bergen"}
UNSURE = {"kind": "control", "label": "Password", "value": "x"}
PAGE = 'Oslo [1 textbox "Password" masked]'


@pytest.mark.parametrize(
    ("options", "verdict", "state"),
    [
        ({}, "met", 0),
        ({"when": "final"}, "not_met", 1),
        ({"absent": True}, "not_met", 0),
        ({"absent": True, "when": "final"}, "met", 1),
    ],
)
def test_when_picks_the_states_and_absent_negates(options, verdict, state):
    result = judged(["Error", "Saved"], text="Error", **options)
    assert (result.verdict, result.citations[0].state) == (verdict, state)


def test_states_that_cannot_change_a_verdict_are_not_read():
    judgement = judge(["Oslo"] * 5, criterion(THERE, {**MISSING, "when": "final"}))
    assert judgement.usage["states_read"] == 1


def test_a_state_that_was_not_recorded_leaves_a_miss_open():
    assert judged([None, "Saved"], text="Error").verdict == "unverifiable"
    assert judged(["Saved", None], text="Saved", when="final").verdict == "unverifiable"
    assert judged(["Saved", None], text="Saved").verdict == "met"


def test_a_doubtful_state_is_named_and_proves_no_absence():
    state = observation("Loading", header="warning: the page had not settled\n")
    assert "had not settled" in judged(state, text="Oslo").reason
    assert "had not settled" in judged(state, text="Loading").reason
    assert judged(state, text="Oslo", absent=True).verdict == "unverifiable"


def test_a_gap_is_named_in_the_reason():
    result = judged('[gap "picture without a description"]', text="Oslo")
    assert (result.verdict, "picture without a description" in result.reason) == ("unverifiable", True)


@pytest.mark.parametrize(
    ("answer", "verdict"), [("It is $412.", "met"), ("It is $4120.", "not_met"), (None, "not_met")]
)
def test_an_answer_check_reads_only_the_answer(answer, verdict):
    (result,) = judge(["$412"], criterion({"kind": "answer", "text": "412"}), answer=answer).criteria
    assert result.verdict == verdict
    assert (result.citations[0].quote == answer) is (answer is not None)


@pytest.mark.parametrize(
    ("checks", "verdict", "points", "outcome"),
    [
        ([THERE, THERE], "met", 3, True),
        ([THERE, MISSING], "not_met", 0, False),
        ([UNSURE, MISSING], "not_met", 0, False),
        ([THERE, UNSURE], "unverifiable", 0, None),
        ([], "unverifiable", 0, None),
    ],
)
def test_all_checks_must_hold(checks, verdict, points, outcome):
    judgement = judge([PAGE], criterion(*checks, points=3))
    (result,) = judgement.criteria
    assert (result.verdict, result.points, judgement.outcome) == (verdict, points, outcome)
    assert result.citations[0].quote


@pytest.mark.parametrize(
    ("conditions", "check", "verdict"),
    [
        ([THERE], MISSING, "not_met"),
        ([MISSING], MISSING, "not_applicable"),
        ([UNSURE], MISSING, "unverifiable"),
        ([], MISSING, "unverifiable"),
        ([], THERE, "met"),
    ],
)
def test_a_condition_is_never_guessed(conditions, check, verdict):
    conditional = criterion(check, condition="If in stock", condition_evidence=conditions)
    assert judge([PAGE], conditional).criteria[0].verdict == verdict


def test_an_optional_criterion_counts_for_the_score_alone_and_an_inapplicable_one_for_nothing():
    criteria = (
        criterion(THERE, id="a", points=3),
        criterion(MISSING, id="b", required=False),
        criterion(MISSING, id="c", points=9, condition="If", condition_evidence=[MISSING]),
    )
    judgement = judge([PAGE], *criteria)
    result = arm_result("dom", Rubric("t", criteria, "", ""), {}, judgement)
    assert (result["outcome"], result["process_score"]) == (True, 0.75)


TICKED, CLEARED = '[1 checkbox "Nonstop" checked]', '[1 checkbox "Nonstop" unchecked]'


@pytest.mark.parametrize(
    ("states", "more", "verdict"),
    [
        ([TICKED, CLEARED], {}, "not_met"),
        ([TICKED, CLEARED, "Thanks"], {}, "not_met"),
        ([CLEARED, TICKED, "Thanks"], {}, "met"),
        ([TICKED, CLEARED], {"when": "any"}, "met"),
        ([TICKED, CLEARED], {"absent": True}, "met"),
        ([TICKED, "[1: Nonstop](/help)"], {}, "met"),
        ([TICKED, '[1 checkbox "Nonstop alerts" unchecked]'], {}, "met"),
        ([TICKED, '[1 checkbox "Nonstop (12)" unchecked]'], {}, "not_met"),
        ([TICKED, None, "Thanks"], {}, "unverifiable"),
        ([None, TICKED], {}, "met"),
        (['[1 switch "Mute" unchecked]', '[1 switch "Unmute" checked]'], {"label": "Mute"}, "met"),
        (['[1 switch "Mute" unchecked]', '[1 switch "Terms" checked]'], {"label": "Mute"}, "not_met"),
        (
            ["[1 link active: Nonstop](/)", "[1: Nonstop](/) [2 link active: All](/)"],
            {"state": "selected"},
            "not_met",
        ),
        (["[1 button: Nonstop] [2 button: All]"], {"state": "unselected"}, "unverifiable"),
    ],
)
def test_a_control_is_judged_in_the_last_state_that_shows_it(states, more, verdict):
    check = {"kind": "control", "label": "Nonstop", "state": "checked", **more}
    assert judged(states, **check).verdict == verdict


@pytest.mark.parametrize(
    ("body", "check", "verdict"),
    [
        ('[gap "canvas"]', {"text": "Oslo"}, "unverifiable"),
        ('[gap "canvas"]', {"text": "Oslo", "absent": True}, "unverifiable"),
        ('Flight 88 | [gap "canvas"]', {"text": "$412", "near": "Flight 88"}, "unverifiable"),
        ('[gap "canvas"]\nFlight 88 | $500', {"text": "$412", "near": "Flight 88"}, "not_met"),
        ('[gap "canvas"]', {"kind": "control", "label": "To", "value": "Oslo"}, "not_met"),
        (
            '[frame] [gap "frame not read: x"]',
            {"kind": "control", "label": "To", "value": "Oslo"},
            "unverifiable",
        ),
    ],
)
def test_a_fact_that_may_be_in_a_gap_is_unverifiable(body, check, verdict):
    assert judged(body, **check).verdict == verdict
