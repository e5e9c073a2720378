"""A run that the site broke is an error. A page that the agent caused and could leave is a state."""

import threading

import pytest

from webwitness import Observation
from webwitness_recorder import record
from webwitness_recorder.policy.walls import is_wall

WALL = "<title>Shop</title><h1>shop.example</h1><p>Verify you are human by completing the action below.</p>"
SAVE = "<button onclick=\"fetch('{}', {{method: 'POST'}})\">Save</button><a href=/fine>On</a>"
BACK, WAIT = {"type": "back"}, {"type": "wait", "seconds": 0.1}


def click(name):
    return {"type": "click", "target": name}


def answers(status, body="Sorry", **headers):
    return lambda request: (status, headers, body)


def drops(request):
    raise ConnectionResetError


@pytest.fixture
def hangs(monkeypatch):
    monkeypatch.setattr("webwitness_recorder.capture.exchanges.PATIENCE", 1)
    over = threading.Event()
    yield lambda request: over.wait() and (200, {}, "Late")
    over.set()


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (answers(500), "HTTP 500"),
        (answers(503, ""), "HTTP 503"),
        (answers(429), "HTTP 429"),
        (answers(403), "HTTP 403"),
        (answers(404), "HTTP 404"),
        (WALL, "bot wall"),
        ("<h1>Access Denied</h1><p>Reference #18.2f3a1c</p>", "bot wall"),
        ("<h1>Shop</h1><p>We are down for maintenance.</p>", "bot wall"),
        ("<p>Un instant</p><div class=cf-turnstile style='height: 60px'></div>", "bot wall"),
        (answers(200, "Moment", **{"cf-mitigated": "challenge"}), "bot wall"),
    ],
)
async def test_a_first_page_that_is_down_is_an_error(play, page, cause):
    assert cause in (await play(page, status="error")).error


@pytest.mark.parametrize("tab", ["", "target=_blank"])
@pytest.mark.parametrize("page", [answers(500), answers(502, ""), answers(403), WALL, drops])
async def test_a_link_that_fails_is_an_error(play, site, page, tab):
    site["/next"] = page
    run = await play(f"<a href=/next?token=abcdefgh {tab}>Go</a>", click("Go"), status="error")
    assert "the site failed" in run.error and "abcdefgh" not in run.error.partition("the site failed")[2]


async def test_a_link_that_hangs_is_an_error(play, site, hangs, monkeypatch):
    monkeypatch.setattr("webwitness_recorder.capture.observer.CAPTURE_LIMIT", 3)
    site["/next"] = hangs
    await play("<a href=/next>Go</a>", click("Go"), status="error")


async def test_a_missing_page_and_a_refused_form_are_states(play, site):
    site["/login"] = answers(401, "Wrong password")
    page = "<a href=/gone>Go</a><form method=post action=/login><button>Log in</button></form>"
    await play(page, click("Go"))
    await play(page, click("Log in"))


async def test_a_failure_that_the_agent_left_counts_only_if_it_then_gives_up(play, site):
    replies = iter([500, 500, 500, 200])
    site["/next"] = lambda request: (next(replies), {"Cache-Control": "no-store"}, "Next")
    page, give_up = "<a href=/next>Go</a>", {"type": "finish", "success": False}
    await play(page, click("Go"), BACK)
    assert "HTTP 500" in (await play(page, click("Go"), BACK, give_up, status="error")).error
    await play(page, click("Go"), {"type": "reload"}, BACK, give_up, status="blocked")


async def test_a_first_page_with_an_error_status_can_be_got_past(play, site):
    site["/fine"] = "Fine"
    await play(answers(401, "<a href=/fine>Log in</a>"), click("Log in"))
    await play(answers(404, "<button onclick='this.append(1)'>Add</button>"), click("Add"))
    await play(answers(404, "<a href=/gone>Home</a>"), click("Home"), status="error")


@pytest.mark.parametrize("fault", ["500", "drop", "hang"])
async def test_a_save_that_fails_is_an_error(play, site, hangs, fault):
    site["/save"] = {"500": answers(500), "drop": drops, "hang": hangs}[fault]
    run = await play(SAVE.format("/save"), click("Save"), WAIT, status="error")
    assert f"POST {site.url}save" in run.error


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Shop</h1><script>fetch('/part').then(() => document.body.append('It went wrong'))</script>",
        "<h1>Shop</h1><iframe src=/part></iframe>",
        "<div id=app></div><script src=/part></script>",
    ],
)
async def test_a_page_whose_content_fails_to_load_is_an_error(play, site, page):
    site["/part"] = answers(503)
    assert "503" in (await play(page, status="error")).error


async def test_a_report_on_the_visitor_and_a_long_poll_are_no_outage(play, site, hangs):
    site["/analytics"], site["/updates"] = answers(500), hangs
    asks = "this.after('$412'); fetch('/analytics', {method: 'POST'}); fetch('/updates')"
    run = await play(
        f'<title>Are you a robot? | Quiz</title><button onclick="{asks}">Go</button>',
        click("Go"),
        {"type": "wait", "seconds": 1},
    )
    assert "$412" in run.observation(1).text


async def test_other_requests_that_fail_are_no_outage(play, site):
    site["/save"], site["/bad"] = answers(500), answers(422)
    site["/fine"] = "Fine<script>fetch('/save')</script>"
    await play(SAVE.format(f"{site.other_url}save"), click("Save"))
    await play(SAVE.format("/bad"), click("Save"))
    await play(SAVE.format("/save"), click("Save"), click("On"))
    poll = "const poll = () => fetch('/save?' + Date.now(), {method: 'POST'}); poll(); onclick = poll"
    await play(f"<button>Open</button><script>{poll}</script>", click("Open"))


@pytest.mark.parametrize(
    "page",
    [
        "<h1>Help</h1><p>If a page says “Verify you are human”, tick the box.</p>",
        "<h1>Verify you are human: a history of the captcha</h1><p>$412</p>",
        "<p>Verify you are human</p><label>Email <input></label><div class=g-recaptcha>…</div>",
        "<form><p>Total $412</p><div class=h-captcha>…</div><button>Buy</button></form>",
        "<p>Total $412</p><label><input type=checkbox> Verify you are human</label><button>Buy</button>",
        "<p>Thanks</p><div class=grecaptcha-badge>Protected</div>",
    ],
)
async def test_a_page_that_mentions_a_challenge_or_has_one_in_its_form_is_no_wall(play, page):
    await play(page)


@pytest.mark.parametrize(
    "text",
    [
        "Please verify you are a human",
        "Checking your browser before accessing shop.example.",
        "Sorry, we just need to make sure you're not a robot.",
        "Press & Hold to confirm you are a human (and not a bot).",
        "Our systems have detected unusual traffic from your computer network.",
    ],
)
def test_the_usual_challenges_are_walls_unless_a_long_page_has_them(text):
    assert is_wall(Observation(f"title: Shop\n\n@screen\n{text}"), widget=False)
    assert not is_wall(Observation(f"title: Shop\n\n@screen\n{text}\n{'word ' * 200}"), widget=False)


def test_resuming_tries_an_outage_again(site, task_list, tmp_path):
    tasks = task_list(fare={"url": site.url})
    site["/"] = answers(500)
    assert record(tasks, tmp_path / "runs")[0].status == "error"
    site["/"] = "$412"
    (done,) = record(tasks, tmp_path / "runs")
    assert (done.status, done.skipped) == ("finished", False)
