import base64

import pytest


def click(name):
    return {"type": "click", "target": name}


async def test_navigation_is_relative_and_has_a_history(play, site):
    site["/a/one"], site["/a/two"] = "<title>One</title>1", "<title>Two</title>2"
    run = await play(
        "Start",
        {"type": "navigate", "url": "/a/one"},
        {"type": "navigate", "url": "two"},
        {"type": "back"},
        {"type": "forward"},
        {"type": "finish", "answer": 412},
    )
    assert [state.title for state in run.states[1:]] == ["One", "Two", "One", "Two"]
    assert ([step.state for step in run.steps], run.final_answer) == ([1, 2, 3, 4], "412")


async def test_the_state_after_a_slow_link_is_the_new_page(play, site):
    site["/next"] = "<title>Next</title>Here"
    assert (await play('<a href="/next?slow">Go</a>', click("Go"))).states[1].title == "Next"


@pytest.mark.parametrize("leave", [click("Close"), {"type": "back"}])
@pytest.mark.parametrize(
    "opener",
    ['<a href="/tab?slow" target=_blank>Open</a>', "<button onclick=\"window.open('/tab')\">Open</button>"],
)
async def test_a_new_tab_is_followed_there_and_back(play, site, opener, leave):
    site["/tab"] = '<title>Tab</title><button onclick="window.close()">Close</button>'
    run = await play(f"<title>First</title>{opener}", click("Open"), leave)
    assert [state.title for state in run.states] == ["First", "Tab", "First"]
    assert run.observation(1).events[-1].startswith('tab "opened"')
    assert run.observation(2).events[-1].startswith('tab "closed"')


@pytest.mark.parametrize("action", [click("Get"), {"type": "navigate", "url": "/file"}])
async def test_a_download_leaves_the_page_where_it_was(play, site, action):
    site["/file"] = lambda request: (200, {"Content-Disposition": "attachment; filename=a.csv"}, "1,2")
    run = await play('<a href="/file" target=_blank>Get</a>', action)
    assert run.states[1].url == site.url


@pytest.mark.parametrize("body", ["Sorry", ""])
async def test_an_http_error_is_stored_as_a_state(play, body):
    run = await play(lambda request: (503, {}, body), status="error")
    assert any("503" in event for event in run.observation(0).events)


async def test_a_link_to_a_dead_server_ends_the_run_as_an_error(play, dead_url):
    run = await play(f'<a href="{dead_url}">Go</a>', click("Go"), status="error")
    assert f"cannot open {dead_url}: net::ERR_CONNECTION_REFUSED" in run.error


async def test_a_page_that_hangs_on_a_click_ends_the_run(play, monkeypatch):
    monkeypatch.setattr("webwitness_recorder.acting.actor.ACTION_LIMIT", 1.5)
    run = await play('<button onclick="for (;;);">Go</button>', click("Go"), status="error")
    assert "did not respond" in run.error


@pytest.mark.parametrize("password", ["p%40ss-word", "pw"])
async def test_a_login_in_the_url_is_used_and_not_stored(play, site, password):
    login = "Basic " + base64.b64encode(f"ann:{password}".replace("%40", "@").encode()).decode()

    def guarded(request):
        if request.headers["Authorization"] == login:
            return 200, {}, "<title>In</title>Welcome"
        return 401, {"WWW-Authenticate": "Basic"}, ""

    run = await play(guarded, url=site.url.replace("//", f"//ann:{password}@"))
    assert run.states[0].title == "In"
    assert password not in (run.folder / "run.json").read_text("utf-8")
