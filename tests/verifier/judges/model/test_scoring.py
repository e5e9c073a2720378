"""The scoring rules, in worked cases."""

import pytest

from tests.support.cases import criterion
from tests.verifier.judges.model.worked import condition, finding, outcome, score
from webwitness_verifier.checks.verdicts import Citation, CriterionResult, Judgement
from webwitness_verifier.evidence.arms import Case
from webwitness_verifier.judges.model.findings import Findings, ModelFinding
from webwitness_verifier.judges.model.scoring import decide_outcome, median_vote, score_criterion
from webwitness_verifier.results.building import arm_result
from webwitness_verifier.rubrics.reading import Rubric

CASE = Case("Find it.", (), "The fare is **$412** today.", "finished", 2)
HELD = {
    "quoted": ModelFinding(finding("$412", "c"), Citation(1, quote="$412", checked=True)),
    "unquoted": ModelFinding(finding("", "c"), Citation(1, "url", "url: x", checked=False)),
    "picture": ModelFinding(finding("", "c"), Citation(1, box=(0, 0, 9, 9), checked=False)),
}
CLEAN = Findings(HELD, [], HELD["unquoted"].citation)
DOUBTED = Findings(HELD, [{**finding("$1", "c"), "why": "it is not there"}], HELD["unquoted"].citation)


def scored(*rows, holds=(), findings=CLEAN, checks=(), **more):
    conditions = [[condition("c", word)] for word in holds] or [[]] * len(rows)
    votes = [{"scores": [row], "conditions": own} for row, own in zip(rows, conditions, strict=True)]
    row = criterion(*checks, points=4, condition="If so." if holds else None, **more)
    return score_criterion(row, votes, findings, CASE)


@pytest.mark.parametrize(
    ("row", "findings", "verdict", "points"),
    [
        (score("c", 4, "quoted"), CLEAN, "met", 4),
        (score("c", 1, "quoted"), CLEAN, "partial", 1),
        (score("c", 0, "quoted"), CLEAN, "not_met", 0),
        (score("c", 4, "picture"), CLEAN, "unverifiable", 0),
        (score("c", 4, "quoted"), DOUBTED, "met", 4),
        (score("c", 4), CLEAN, "unverifiable", 0),
        (score("c", 4, "unquoted"), CLEAN, "unverifiable", 0),
        (score("c", 4, "quoted", basis="unknown"), CLEAN, "unverifiable", 0),
        (score("c", 0, "quoted", basis="blocker"), CLEAN, "met", 4),
        (score("c", 4, basis="blocker"), CLEAN, "unverifiable", 0),
        (score("c", 4, basis="absence"), CLEAN, "met", 4),
        (score("c", 4, basis="absence"), DOUBTED, "unverifiable", 0),
        (score("c", 4, basis="actions"), CLEAN, "met", 4),
        (score("c", 4, basis="answer", answer_quote="is $412 today"), CLEAN, "met", 4),
        (score("c", 4, basis="answer"), CLEAN, "unverifiable", 0),
        (score("c", 4, "quoted", answer_quote="$41"), CLEAN, "unverifiable", 0),
    ],
)
def test_points_need_support(row, findings, verdict, points):
    result = scored(row, findings=findings)
    assert (result.verdict, result.points) == (verdict, points)
    assert result.citations


def test_a_criterion_that_names_a_fact_on_the_page_cannot_be_met_from_the_answer():
    row = score("c", 4, basis="answer", answer_quote="$412")
    assert scored(row, checks=[{"kind": "text", "text": "$412"}]).points == 0
    assert scored(row, checks=[{"kind": "answer", "text": "$412"}]).points == 4


def test_the_median_is_taken_of_the_points_that_passed_the_check():
    result = scored(score("c", 4, "quoted"), score("c", 4), score("c", 1, "quoted"))
    assert (result.points, result.reason, result.details["votes"]) == (1, "Worth 1.", [4, 0, 1])


@pytest.mark.parametrize(
    ("holds", "points", "findings", "verdict"),
    [
        (["no"], 4, CLEAN, "not_applicable"),
        (["no"], 0, DOUBTED, "unverifiable"),
        (["unknown"], 0, CLEAN, "unverifiable"),
        (["unknown"], 4, CLEAN, "met"),
        (["no", "yes", "no"], 4, CLEAN, "not_applicable"),
        (["yes", "no", "yes"], 0, CLEAN, "not_met"),
    ],
)
def test_conditions(holds, points, findings, verdict):
    assert (
        scored(*[score("c", points, "quoted")] * len(holds), holds=holds, findings=findings).verdict
        == verdict
    )


@pytest.mark.parametrize(
    ("votes", "row", "required", "expected"),
    [
        (["success"], score("c", 0), True, True),
        (["failure"], score("c", 4, "quoted"), True, False),
        (["failure", "success", "success"], score("c", 4, "quoted"), True, True),
        (["failure", "success", "undecided"], score("c", 4, "quoted"), True, None),
        (["success"], score("c", 4, "quoted", basis="blocker"), True, False),
        (["success"], score("c", 4, "quoted", basis="blocker"), False, True),
        (["success"], score("c", 4), True, None),
        (["failure"], score("c", 4), True, False),
    ],
)
def test_the_outcome_is_the_majoritys_and_no_threshold_on_the_points(votes, row, required, expected):
    rubric = Rubric("t", (criterion(required=required),), "", "")
    assert decide_outcome([*map(outcome, votes)], rubric, [scored(row)], CLEAN).value is expected


def test_a_side_effect_needs_most_votes():
    assert (median_vote([["a"], [], []]), median_vote([["a"], [], ["a", "b"]])) == ([], ["a"])


@pytest.mark.parametrize(("second", "passed"), [(0.1, True), (0.09, False)])
def test_the_process_passes_at_four_fifths(second, passed):
    rubric = Rubric("t", (criterion(id="a", points=0.7), criterion(id="b", points=0.3)), "", "")
    rows = (CriterionResult("a", "met", 0.7, "", ()), CriterionResult("b", "partial", second, "", ()))
    assert arm_result("dom", rubric, {}, Judgement("scored", rows))["process_passed"] is passed


@pytest.mark.parametrize(("stance", "points"), [("supports", 0), ("contradicts", 4)])
def test_a_quote_that_ocr_could_not_check_leaves_the_criterion_undecided(stance, points):
    claim = {**finding("Ошибка", "c"), "stance": stance, "why": "OCR's model lacks it", "unread": True}
    findings = Findings(HELD, [claim], HELD["unquoted"].citation)
    assert scored(score("c", points, basis="absence"), findings=findings).verdict == "unverifiable"
