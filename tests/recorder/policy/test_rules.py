"""Where a model may go and what it may see. `site.other_url` plays the host that is not allowed."""

import gzip
import io

import pytest
from PIL import Image

from webwitness import InputError, Task, open_run
from webwitness_recorder import preview_tasks
from webwitness_recorder.actions.addresses import on_host
from webwitness_recorder.agents.protocol import ScriptAgent
from webwitness_recorder.loop import Attempt
from webwitness_recorder.policy.rules import Rules
from webwitness_recorder.policy.task_checks import checked

SECRET = "zebra&quilt"


class Persistent(ScriptAgent):
    """Held to a model's rules, and like a model goes on after a failure."""

    is_model = True

    async def choose(self, state, error):
        return await super().choose(state, None)


@pytest.fixture
def attempt(browser, tmp_path):
    async def attempt(url, *actions, **fields):
        task = checked(Task("task", "Do it.", url, script=actions, extra=fields), "task")
        await Attempt(task, Persistent(task.script), tmp_path / "run", {}).run(browser, canvas_text=True)
        return open_run(tmp_path / "run")

    return attempt


@pytest.fixture
def outside(site):
    """The requests that reached the page outside."""
    requests = []
    site["/outside"] = lambda request: (requests.append(request.path), (200, {}, "Outside"))[1]
    return requests


def click(target):
    return {"type": "click", "target": target}


def navigate(url):
    return {"type": "navigate", "url": url}


async def test_no_way_leads_off_the_allowed_hosts(attempt, site, outside):
    away = f"{site.other_url}outside"
    site["/hop"] = lambda request: (302, {"Location": away}, "")
    site["/in"] = "Inside"
    site["/"] = f"""<a href="{away}">Link</a> <a href=/hop>Redirect</a> <a href="{away}" target=_blank>Tab</a>
        <button onclick="window.open('/hop')">Popup</button>
        <button onclick="location = '{away}'">Script</button>
        <form method=post action="{away}"><button>Form</button></form><a href=/in>In</a>"""
    ways = [
        navigate(away),
        navigate("/hop"),
        *map(click, ("Link", "Redirect", "Tab", "Popup", "Script", "Form")),
    ]

    ways += [{**click("Link"), "button": "middle"}, {**navigate("/hop"), "new_tab": True}]

    run = await attempt(site.url, *ways, click("In"), allowed_hosts=["127.0.0.1"])

    assert outside == []
    assert ["allowed hosts" in (step.error or "") for step in run.steps] == [True] * len(ways) + [False]
    assert [state.url for state in run.states if state.url != site.url] == [f"{site.url}in"]


async def test_one_tasks_hosts_do_not_bind_another_task_or_the_pages_frames(attempt, site, page, outside):
    site["/"] = f'<iframe src="{site.other_url}outside"></iframe>'

    async def visit(self, state, error):
        await page.goto(f"{site.other_url}outside?other")
        return {"type": "finish"}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Persistent, "choose", visit)
        await attempt(site.url, allowed_hosts=["127.0.0.1"])
    assert outside == ["/outside", "/outside?other"]


async def test_a_model_opens_no_file_but_by_a_link_in_its_pages_folder(attempt, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "private.html").write_text("Private")
    (tmp_path / "site/two.html").write_text("Two")
    (start := tmp_path / "site/one.html").write_text(
        '<a href="../private.html">Up</a> <a href=two.html>On</a>'
    )
    typed = [(tmp_path / "private.html").as_uri(), "two.html", "about:version", "data:text/html,Private"]

    run = await attempt(start.as_uri(), *map(navigate, typed), click("Up"), click("On"))

    assert [step.error for step in run.steps] == [
        *["only http and https addresses may be opened"] * 4,
        "files outside the folder of the task's page may not be opened",
        None,
    ]
    assert not [state for state in run.states if "Private" in run.observation(state.index).text]


@pytest.mark.parametrize(
    ("url", "allowed", "inside"),
    [
        ("https://www.shop.example/a", "Shop.example", True),
        ("https://pay.shop.example/", "shop.example", False),
        ("https://pay.shop.example/", "*.shop.example", True),
        ("https://shop.example./", "*.shop.example", True),
        ("https://myshop.example/", "*.shop.example", False),
        ("https://shop.example.other.example/", "shop.example", False),
        ("https://shop.example@other.example/", "shop.example", False),
        ("https://shop.example/", "https://shop.example:443/", True),
        ("http://localhost:81/", "localhost:80", False),
        ("https://xn--bcher-kva.example/", "bücher.example", True),
    ],
)
def test_a_host_is_matched_whole(url, allowed, inside):
    assert on_host(url, allowed) == inside


async def test_a_secret_is_filled_in_at_the_keyboard_and_reaches_no_file(attempt, site, monkeypatch):
    monkeypatch.setenv("WEBWITNESS_SECRET_WORD", SECRET)
    sent = []
    site["/"] = (
        "<form action=/echo><input name=a aria-label=A><input name=b aria-label=B><button>Go</button></form>"
    )
    site["/echo"] = lambda request: (sent.append(request.path), (200, {}, "<h1>Hello zebra&amp;quilt</h1>"))[
        1
    ]
    typing = [
        {"type": "type", "target": name, "text": text} for name, text in (("A", "{{word}}"), ("B", "{{pin}}"))
    ]

    run = await attempt(
        site.url, *typing, click("Go"), secrets={"word": {"env": "WEBWITNESS_SECRET_WORD"}, "pin": "917"}
    )

    assert sent == ["/echo?a=zebra%26quilt&b=917"]
    assert [step.action.get("text") for step in run.steps] == ["{{word}}", "{{pin}}", None]
    assert run.task.extra["secrets"] == {"word": {"env": "WEBWITNESS_SECRET_WORD"}, "pin": "•" * 8}
    assert run.observation(2).text.count("masked") == 2
    for file in filter(lambda path: path.is_file(), run.folder.rglob("*")):
        assert b"quilt" not in (gzip.decompress if file.suffix == ".gz" else bytes)(file.read_bytes())
    row = Image.open(io.BytesIO(run.read(3, "screenshot.png"))).convert("L").crop((0, 40, 300, 41)).tobytes()
    assert bytes(100) in row[80:], "the echoed word is painted over"
    assert bytes(30) not in row[:80], "and the word before it is not"


def test_a_model_sees_placeholders_and_app_names():
    apps = {"Shop": "http://mock-web:8080", "Settings": "http://mock-web:8080/settings"}
    rules = Rules(model=True, apps=apps, secrets={"word": SECRET})
    page = (
        "url: http://mock-web:8080/settings/wifi\n[1: Home](/shop) ••••••••••• zebra%26quilt mock-web:8080/x"
    )
    assert rules.for_model(page) == "url: the Settings app\n[1: Home] ••••••••••• {{word}} the app"
    mail = Rules(apps={"Mail": "https://mail.example/"})
    assert mail.for_model("ada@mail.example at https://mail.example/1") == "ada@mail.example at the Mail app"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"allowed_actions": ["clik_at"]}, "did you mean 'click_at'"),
        (
            {"allowed_actions": ["click_at"], "script": [{"type": "go_back"}]},
            "action 1: go_back is not allowed",
        ),
        ({"allowed_hosts": ["shop.example/cart"]}, "must be a host"),
        ({"allowed_hosts": ["shop.example:99999"]}, "allowed_hosts"),
        ({"apps": {"A": "localhost:1"}, "initial_app": "B"}, "no app 'B'; the apps are A"),
        ({"script": [{"type": "open_app", "app_name": "A"}]}, "has no `apps`"),
        ({"script": [{"actions": [{"type": "click_at", "x": 5, "y": 1200}]}]}, "off the grid"),
        ({"secrets": {"a": {"env": "WEBWITNESS_SECRET_UNSET"}}}, "WEBWITNESS_SECRET_UNSET is not set"),
        ({"secrets": {"a": ["zebra42"]}}, "must be the secret in quotes"),
        ({"secrets": {"a": "zebra42"}, "script": [{"type": "type", "text": "{{b}}"}]}, "no secret 'b'"),
    ],
)
def test_bad_rules_are_refused_before_a_browser_starts(task_list, fields, cause):
    with pytest.raises(InputError, match=cause) as error:
        preview_tasks(task_list(a={"url": "http://127.0.0.1/", **fields}))
    assert "zebra" not in str(error.value)
