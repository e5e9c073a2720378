import pytest

from tests.support.cases import GivenEvidence, criterion, judged, observation
from webwitness_verifier.evidence.arms import Action, Case
from webwitness_verifier.judges.local import LocalJudge
from webwitness_verifier.rubrics.reading import Rubric

EMPTY, FILLED = 'Owner | [1 textbox "Add"]', 'Owner | [1 textbox "Add" = "Sam Lee"]'
TYPE, CLICK = {"type": "type", "text": "Sam Lee"}, {"type": "click"}


def after(start, *steps, **check):
    """Each step is an action and the page that it led to."""
    states = [observation(body) for body in (start, *(body for _, body in steps))]
    actions = tuple(Action(action, index, False) for index, (action, _) in enumerate(steps, 1))
    rubric = Rubric("t", (criterion({"kind": "text", "text": "Sam Lee", **check}),), "", "")
    case = Case("Add Sam.", actions, None, "finished", len(states))
    return LocalJudge().judge(case, rubric, GivenEvidence("dom", states)).criteria[0]


@pytest.mark.parametrize("check", [{}, {"near": "Owner"}, {"text": None, "regex": "Owner.*Sam"}])
@pytest.mark.parametrize(
    ("start", "steps", "verdict"),
    [
        (FILLED, [], "met"),
        (EMPTY, [(CLICK, FILLED)], "met"),
        (EMPTY, [(TYPE, FILLED)], "not_met"),
        (EMPTY, [(TYPE, FILLED), ({"type": "scroll"}, FILLED)], "not_met"),
        (EMPTY, [({"type": "press"}, FILLED.replace('"]', '" focused]'))], "unverifiable"),
        (EMPTY, [(TYPE, FILLED), (CLICK, FILLED.replace("[1", "[7"))], "unverifiable"),
        (EMPTY, [(TYPE, FILLED), (CLICK, "Thanks")], "unverifiable"),
        (EMPTY, [(TYPE, FILLED), (CLICK, "Owner | Sam Lee")], "met"),
        (EMPTY, [(TYPE, FILLED), (CLICK, "Thanks"), (CLICK, FILLED)], "met"),
    ],
)
def test_the_agents_typing_is_not_what_the_page_shows(start, steps, verdict, check):
    result = after(start, *steps, **check)
    assert (result.verdict, result.settled_by_pixels) == (verdict, verdict != "unverifiable")


def test_what_a_document_held_before_the_typing_is_the_pages_own():
    steps = '[1 textbox = "Buy milk"]', (TYPE, r'[1 textbox = "Buy milk\nSam Lee"]')
    assert after(*steps, text="Buy milk", when="final").verdict == "met"
    assert after(*steps, when="final").verdict == "not_met"


def test_typing_in_a_cell_is_not_the_cells_text():
    table = "[table]\n|= Job | Owner\n| alpha | [1 textbox{}]"
    steps = table.format(""), (TYPE, table.format(' = "Sam Lee"'))
    assert after(*steps, kind="cell", row="alpha", column="Owner").verdict == "not_met"


@pytest.mark.parametrize(("when", "verdict"), [("any", "met"), ("final", "not_met")])
def test_a_message_that_has_gone_is_not_in_the_final_state(when, verdict):
    assert judged(observation("x", 'event: toast "Saved"\n'), text="Saved", when=when).verdict == verdict


@pytest.mark.parametrize(
    ("event", "verdict"),
    [
        ('"503 Service Unavailable" "GET" "http://api.shop.test/orders"', "unverifiable"),
        ('"net::ERR_CONNECTION_RESET" "GET" "http://shop.test/orders"', "unverifiable"),
        ('"503 Service Unavailable" "GET" "http://ads.example/pixel"', "met"),
        ('"404 Not Found" "GET" "http://shop.test/logo"', "met"),
    ],
)
def test_a_page_that_its_site_failed_to_load_proves_no_absence(event, verdict):
    broken = observation("Orders", f"event: http {event}\n")
    for states in ([broken], [broken, "Orders"]):
        result = judged(states, text="Overdue", absent=True, when="final")
        assert (result.verdict, result.settled_by_pixels) == (verdict, verdict == "met")
    assert judged([broken, "Orders\nPaid"], text="Overdue", absent=True, when="final").verdict == "met"


@pytest.mark.parametrize(
    ("body", "by_pixels"), [('[gap "canvas"]', True), ('[img "Oslo"]', True), ("••••••••", False)]
)
def test_pixels_may_settle_a_picture_but_not_a_mask(body, by_pixels):
    result = judged(body, text="Oslo")
    assert (result.verdict, result.settled_by_pixels) == ("unverifiable", by_pixels)


def test_a_logo_in_the_top_bar_hides_nothing_but_another_picture_may():
    bar = '[gap "picture without a description"] | [1 button: Menu] | [2 textbox] | [3 button: Go]'
    assert judged(f"{bar}\nInbox", text="Oslo").verdict == "not_met"
    assert judged(f"Inbox\n{bar}", text="Oslo").verdict == "unverifiable"
