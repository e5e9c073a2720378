"""A model's verdict on what it was not shown, or what a mask hides, does not stand."""

from dataclasses import replace

import pytest

from tests.support.cases import observation
from tests.support.stand_in import block
from tests.verifier.judges.model.worked import finding, outcome, score

CRITERION = {"id": "c", "criterion": "Reaches the goal", "max_points": 1}


def showing(bench, body):
    return [replace(bench.fares[0], observation=observation(body))]


@pytest.mark.parametrize(("wanted", "verdict"), [(True, "met"), (False, "not_met")])
def test_the_lean_judge_reads_everything_before_it_trusts_not_having_seen(bench, wanted, verdict):
    rows = [f"Filler line number {number} of a long page" for number in range(1500)]
    body = "\n".join(["Top", "@below", *rows[:1200], f"{rows[0]}: Zebra crossing", *rows[1200:]])
    bench.write(name="long", criteria=[CRITERION], captures=showing(bench, body))

    def scores(seen):
        if block(seen, "rubric")[0]["id"] != "c":
            return [score(row["id"], 0, basis="unknown") for row in block(seen, "rubric")]
        found = [row["id"] for row in block(seen, "findings") if "id" in row]
        return [score("c", int(bool(found) == wanted), *found, basis="page" if found else "absence")]

    bench.replies["findings"] = lambda seen: (
        [finding("Zebra crossing", "c", state=0)] * ("Zebra" in seen.text)
    )
    bench.replies["scores"] = scores
    bench.verify()
    result = bench.arm(name="long")
    assert (result["criteria"][0]["verdict"], result["left_out_lines"]) == (verdict, {})
    shown = ["Zebra" in seen.text for seen in bench.asked("findings") if "Filler" in seen.text]
    assert shown == [False, True]


@pytest.mark.parametrize(
    ("points", "said", "absent"), [(0, "failure", False), (1, "success", False), (1, "success", True)]
)
def test_what_a_mask_hides_is_unverifiable_whatever_the_model_says(bench, points, said, absent):
    row = {**CRITERION, "evidence": [{"kind": "text", "text": "Signed in as ada", "absent": absent}]}
    bench.write(name="login", criteria=[row], captures=showing(bench, "Signed in as ••••••••"))
    bench.replies["scores"] = lambda seen: [score(row["id"], points, "F1") for row in block(seen, "rubric")]
    bench.replies["outcome"] = outcome(said)
    bench.verify()
    result = bench.arm(name="login")
    assert (result["criteria"][0]["verdict"], result["outcome"]) == ("unverifiable", None)
    assert "mask" in result["criteria"][0]["reason"]
    assert not result["criteria"][0]["rejected_citations"]
