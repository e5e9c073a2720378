"""A few of the episodes that benchmarks/miniwob_tools plays."""

import pytest

from benchmarks.miniwob_tools.episodes import play
from benchmarks.miniwob_tools.policies import POLICIES
from tests.support.miniwob_pages import serving_pages


@pytest.fixture(scope="module")
def pages():
    with serving_pages() as pages:
        yield pages


@pytest.mark.parametrize(
    "kind", ["drag-items", "use-slider", "draw-line", "highlight-text", "use-autocomplete"]
)
async def test_a_policy_earns_the_pages_own_reward(browser, pages, tmp_path, kind):
    reward, _, error = await play(browser, pages, kind, POLICIES[kind], 2, tmp_path)
    assert (reward, error) == (1, None)


async def test_a_wrong_answer_earns_none(browser, pages, tmp_path):
    def hasty(view):
        yield "click_element", view.id("button", "Submit")

    assert (await play(browser, pages, "highlight-text", hasty, 2, tmp_path))[0] == -1
