from dataclasses import dataclass

import pytest

from webwitness_verifier.results.losses import audit_totals
from webwitness_verifier.results.outcomes import Score


@dataclass
class Audited:
    """A task's results, with so many of its criteria lost by the screenshot."""

    task_id: str
    lost: int
    size: int = 10
    corrections = ()
    audit = True
    broken = False
    repeat = 1

    def __post_init__(self):
        score = {"status": "scored", "outcome": True, "process_score": 1}
        self.name = f"{self.task_id}{id(self)}"
        self.comparison = {"dom_scope": "page", "screenshot": score, "dom": score}
        self.criteria = [self._row(index < self.lost) for index in range(self.size)]

    def score(self, arm):
        return Score.of(self.comparison[arm])

    corrected_score = score

    def _row(self, lost):
        used = {"finding": "used", "cause": None}
        shot = {"finding": "lost", "cause": "clipped"} if lost else used
        sides = {
            arm: {"audit": side, "corrected": side} for arm, side in (("screenshot", shot), ("dom", used))
        }
        return {"agree": True, "dom_scopes": {"page": used, "viewport": used}, **sides}


def rate(tasks):
    return audit_totals(tasks)["automatic"]["loss"]["screenshot"]["lost"]


def test_the_interval_is_resampled_by_task_and_not_by_criterion():
    # 20 of 100 tasks lose everything: binomial quantiles of 100 draws, not of 1,000.
    lost = rate(Audited(str(index), 10 * (index < 20)) for index in range(100))
    assert (lost["count"], lost["of"], lost["rate"]) == (200, 1000, 0.2)
    assert lost["interval"] == pytest.approx([0.12, 0.28], abs=0.011)


def test_repeats_of_a_task_do_not_narrow_the_interval():
    once, thrice = (rate(Audited(str(index), index) for index in range(8) for _ in range(n)) for n in (1, 3))
    assert thrice["interval"] == once["interval"]


def test_tasks_that_are_all_alike_do_not_give_certainty():
    # Wilson's interval for none in 20.
    assert rate(Audited(str(index), 0) for index in range(20))["interval"] == pytest.approx(
        [0, 0.1611], abs=1e-4
    )
    low, high = rate(Audited(str(index), 5) for index in range(3))["interval"]
    assert low < 0.2 < 0.8 < high


def test_one_task_has_no_interval():
    assert rate([Audited("only", 3)])["interval"] is None
