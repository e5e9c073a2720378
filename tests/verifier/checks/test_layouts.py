from collections import Counter

import pytest

from benchmarks.layouts.cases import layout_names
from benchmarks.layouts.scoring import score_dom

pytestmark = pytest.mark.slow


def test_no_generated_page_is_judged_sure_and_wrong_and_most_are_decided(tmp_path):
    scored = score_dom(tmp_path, seed=7, pages=len(layout_names()))
    assert [(one.case.id, one.pair) for one in scored if one.grade.startswith("false")] == []
    assert Counter(one.grade for one in scored)["right"] >= 0.9 * len(scored)


def test_no_transformation_makes_a_false_check_hold(tmp_path):
    scored = score_dom(tmp_path, seed=7, pages=2, layouts=("bold-list", "basket"), transform=True)
    assert [(one.case.id, one.pair) for one in scored if one.grade == "false pass"] == []
