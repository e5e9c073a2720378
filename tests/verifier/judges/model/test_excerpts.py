"""What the lean profile shows of page text, and how evidence is split."""

import io
from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.support.cases import criterion, observation
from webwitness.models import estimate_tokens
from webwitness_verifier.evidence.arms import Case, Screenshot
from webwitness_verifier.judges.model.excerpts import Excerpts
from webwitness_verifier.judges.model.exhibits import Exhibit, pack, pictures
from webwitness_verifier.rubrics.reading import Rubric

ROWS = [f"| Flight {number} | ${number + 300}" for number in range(400)]
TABLE = "\n".join(["# Fares", "@below", "[table]", "|= Flight | Fare", *ROWS])


def shown(bodies, words="", budget=300, checks=()):
    excerpts = Excerpts(dict(enumerate(map(observation, bodies))))
    rubric = Rubric("t", (replace(criterion(*checks), criterion=words),), "", "")
    return excerpts.relevant(Case("", (), None, "finished", len(bodies)), rubric, budget), excerpts.left_out()


def test_a_row_comes_with_its_header_and_the_gaps_are_marked():
    texts, _ = shown([TABLE], "The price of flight 250")
    assert all(part in texts[0] for part in ("| Flight 250 | $550", "|= Flight | Fare", "lines left out]"))
    assert estimate_tokens(texts[0]) < 450


def test_a_fact_that_a_check_names_is_shown_whatever_the_prose_says():
    assert "$633" not in shown([TABLE], "Anything")[0][0]
    assert (
        "| Flight 333 | $633" in shown([TABLE], "Anything", checks=[{"kind": "text", "text": "$633"}])[0][0]
    )


def test_words_are_found_in_a_script_without_spaces_and_inside_a_very_long_line():
    line = " ".join(["filler"] * 3000 + ["送料は五百円です"] + ["filler"] * 3000)
    texts, left_out = shown([f"{TABLE}\n{line}"], "送料を調べる", budget=600)
    assert "送料は五百円です" in texts[0]
    assert left_out[0][-1][1] == observation(f"{TABLE}\n{line}").lines[-1].number


def test_a_repeated_page_gives_only_its_changes():
    box = '[1 checkbox "Nonstop" {}]\n' + TABLE
    texts, left_out = shown(
        [box.format("unchecked"), box.format("checked"), box.format("checked")], budget=9999
    )
    assert '[gone] [1 checkbox "Nonstop" unchecked]' in texts[1]
    assert '\n[1 checkbox "Nonstop" checked]' in texts[1]
    assert "[the page of state 1 again, with no line changed]" in texts[2]
    assert ("| Flight 7 |" in texts[1] + texts[2], left_out) == (False, {})


def test_a_table_that_was_sorted_is_shown_again_in_its_new_order():
    texts, _ = shown(["\n".join(ROWS[:20]), "\n".join([ROWS[19], *ROWS[:19]])], budget=9999)
    assert texts[1].endswith("\n".join([ROWS[19], *ROWS[:19]]))


LINES = st.lists(
    st.integers(0, 40).map(lambda n: f"{['', '- ', '  ', '| ', '## '][n % 5]}item {n}."), max_size=30
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(LINES, LINES, st.integers(0, 200))
def test_every_line_is_either_shown_or_recorded_as_left_out(common, extra, budget):
    bodies = ["\n".join(lines) for lines in (common, [*common, *extra[:2]], extra, common[1:])]
    texts, left_out = shown(bodies, "item 7", budget)
    for state, body in enumerate(bodies):
        so_far = "\n".join(texts[earlier] for earlier in range(state + 1))
        for line in observation(body).lines:
            assert line.content in so_far or any(a <= line.number <= b for a, b in left_out[state])


def test_a_split_table_keeps_its_header_and_a_long_line_loses_no_character():
    packs = pack([Exhibit(0, TABLE), Exhibit(1, "语" * 3000)], room=600)
    assert all(sum(part.tokens for part in each) <= 600 for each in packs)
    parts = [part for each in packs for part in each]
    assert all("|= Flight | Fare" in part.text for part in parts if part.state == 0)
    assert sum(part.text.count("语") for part in parts) == 3000


def test_a_tall_screenshot_is_sliced_and_a_request_has_at_most_twenty_pictures():
    Image.new("RGB", (400, 33_000), "white").save(file := io.BytesIO(), "PNG")
    slices = pictures(0, Screenshot(Path("screenshot.png"), file.getvalue(), ""))
    assert {each.size[0] for each in slices} == {400}
    assert sum(each.size[1] for each in slices) >= 33_000
    assert [len(each) for each in pack(slices, room=100_000)] == [20, 2]
