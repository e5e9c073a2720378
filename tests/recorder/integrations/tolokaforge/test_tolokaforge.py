"""Tolokaforge's tasks: reading them, their mock web, their grading and the lint."""

import asyncio
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from webwitness import InputError, open_run, read_tasks
from webwitness.cli import main
from webwitness_recorder import preview_tasks
from webwitness_recorder.agents.protocol import ScriptAgent
from webwitness_recorder.integrations.tolokaforge.lint import lint_task
from webwitness_recorder.integrations.tolokaforge.server import serving
from webwitness_recorder.loop import Attempt
from webwitness_recorder.mock_web.grading import grade
from webwitness_recorder.mock_web.store import Store
from webwitness_recorder.mock_web.web import MockWeb
from webwitness_recorder.policy.task_checks import checked

EXAMPLES = Path(__file__).parents[4] / "examples/tolokaforge"
ORDERS = {"orders": [{"id": 1, "pay": "Apple Pay", "tags": ["Gift"], "paid": True}, {"id": 2, "pay": "Card"}]}


@pytest.fixture
def checkout(tmp_path):
    return Path(shutil.copytree(EXAMPLES / "checkout", tmp_path / "tasks/checkout"))


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")


def task_in(folder):
    return checked(read_tasks(folder)[0], "task")


def test_a_folder_of_tasks_is_read_with_each_tools_settings():
    browser, mobile = read_tasks(EXAMPLES)
    assert (browser.id, browser.url, browser.viewport) == ("checkout", "http://mock-web:8080", (1440, 900))
    assert (browser.extra["initial_state"], browser.extra["max_steps"]) == ({"orders": []}, 10)
    assert (mobile.url, mobile.viewport) == ("http://mock-web:8080/notes/", (412, 915))
    assert mobile.extra["system_prompt"].startswith("You use the apps")
    assert read_tasks(EXAMPLES / "dark_mode/task.yaml") == [mobile]


async def test_each_attempt_has_a_store_of_its_own_that_grades_it(browser, tmp_path):
    right, phone = task_in(EXAMPLES / "checkout"), task_in(EXAMPLES / "dark_mode")
    tasks = {"right": right, "wrong": replace(right, script=right.script[::2]), "phone": phone}
    attempts = (Attempt(task, ScriptAgent(task.script), tmp_path / name, {}) for name, task in tasks.items())

    await asyncio.gather(*(attempt.run(browser, canvas_text=True) for attempt in attempts))

    runs = [open_run(tmp_path / name) for name in tasks]
    results = [(run.status, *map(run.checks["state_checks"].get, ("passed", "score"))) for run in runs]
    assert results == [("finished", True, 1), ("finished", False, 0.5), ("finished", True, 1)]
    assert json.loads(runs[1].read_file("store.json")) == {
        "orders": [{"name": "Ada Berg", "payment": "Card"}]
    }
    assert "paid by Invoice" in runs[0].observation(3).text


async def test_the_lint_sees_what_a_page_writes_as_it_loads(browser, checkout):
    assert await lint_task(browser, task_in(checkout)) == []
    edit(checkout / "mock_web/index.html", "</script>", "order.requestSubmit()</script>")
    edit(checkout / "mock_web/index.html", "required", 'value="Ada Berg"')
    (finding,) = await lint_task(browser, task_in(checkout))
    assert (finding.level, finding.message) == (
        "warning",
        "check 1 (The order is for Ada Berg) holds with no action",
    )


def test_the_lint_fails_a_task_that_passes_with_no_action(checkout):
    (checkout / "initial_state.json").write_text('{"orders": [{"name": "Ada Berg", "payment": "Invoice"}]}')
    result = CliRunner().invoke(main, ["lint", str(checkout.parent)])
    assert result.exit_code == 1
    assert result.stdout.startswith("checkout: error: passes with no action")


def test_grading_that_is_not_supported_is_named_and_never_passes(checkout):
    (checkout / "grading.yaml").write_text(
        "llm_judge: {rubric: Be nice}\nstate_checks:\n  hash: {enabled: true}\n  jsonpaths:\n"
        "    - {path_glob: /files/*, contains: a}\n    - {path: $.db.orders, equals: []}\n"
    )
    task = task_in(checkout)
    result = grade(task.extra["state_checks"], {"orders": []})
    assert (result["passed"], [check["passed"] for check in result["checks"]]) == (None, [None, True, None])
    assert task.extra["not_supported"] == ["llm_judge"]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("task.yaml", "[browser]", "[read_file]", "neither the browser nor the mobile tool"),
        ("task.yaml", "initial_user_message", "message", "'initial_user_message' is missing"),
        ("task.yaml", "8080", "8080/shop", "/shop has no page"),
        ("task.yaml", "max_turns: 10", "max_turns: many", "max_turns: must be a whole number"),
        ("task.yaml", ": grading.yaml", ": lost.yaml", "lost.yaml: no such file"),
        ("task.yaml", ": initial_state.json", ": ../../keys.json", "lies outside the folder"),
        ("task.yaml", "type_text_at, select", "select", "type_text_at is not allowed"),
        ("grading.yaml", "equals: Invoice", "equal: Invoice", "unknown field 'equal'"),
        ("grading.yaml", "      equals: Invoice\n", "", "check 2: needs exactly one of"),
        ("grading.yaml", "equals: Invoice", "reason: It is paid", "check 2: needs exactly one of"),
        ("grading.yaml", "[0].name", "[0.name", "is not a JSONPath"),
        ("initial_state.json", '{"orders": []}', "[]", "initial_state: must be an object"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(checkout, file, old, new, cause):
    edit(checkout / file, old, new)
    with pytest.raises(InputError, match=cause):
        preview_tasks(checkout / "task.yaml")


@pytest.mark.parametrize(
    ("check", "passed"),
    [
        ({"path": "$.db.orders[*].pay", "equals": "Card"}, True),
        ({"path": "$.orders[?(@.id == 1)].pay", "equals": "Card"}, False),
        ({"path": "$.orders[0].pay", "equals": "apple pay"}, False),
        ({"path": "$.orders[0].pay", "equals_ci": "apple pay"}, True),
        ({"path": "$.orders", "contains": "gift"}, False),
        ({"path": "$.orders", "contains_ci": "gif"}, True),
        ({"path": "$.orders[0].paid", "equals": 1}, False),
        ({"path": "$.orders[7].pay", "equals": None}, False),
        ({"path": "$.orders[0].id[0]", "equals": 1}, False),
    ],
)
def test_a_check_passes_if_any_match_does(check, passed):
    assert grade([check], ORDERS)["passed"] is passed


def test_an_update_is_applied_whole_or_not_at_all():
    store = Store(ORDERS)
    good = [
        {"op": "remove", "path": "$.orders[?(@.id == 1)]"},
        {"op": "replace", "path": "$.orders[0].pay", "value": "Cash"},
        {"op": "add", "path": "$.note", "value": "Hi"},
    ]
    with pytest.raises(ValueError, match=r"nothing is at \$.cart"):
        store.call("POST", "update", {"ops": [*good, {"op": "replace", "path": "$.cart", "value": 1}]})
    assert store.data == ORDERS
    store.call("POST", "update", {"ops": good})
    assert store.call("GET", "state", None) == {"orders": [{"id": 2, "pay": "Cash"}], "note": "Hi"}


@pytest.mark.parametrize(
    ("path", "added"),
    [
        ("$.cart.note", {"cart": {"note": 1}}),
        ("$.cart['a.b c']", {"cart": {"a.b c": 1}}),
        ("note", {"note": 1}),
        ("$.orders.-", {"orders": [1]}),
        ("$.orders[-]", {"orders": [1]}),
    ],
)
def test_adding_sets_a_key_or_appends(path, added):
    store = Store({"cart": {}, "orders": []})
    store.call("POST", "update", {"ops": [{"op": "add", "path": path, "value": 1}]})
    assert store.data == {"cart": {}, "orders": [], **added}


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"op": "add", "path": "$.orders[0]", "value": 1}, "must end in a key"),
        ({"op": "add", "path": "/orders/-", "value": 1}, "must end in a key"),
        ({"op": "add", "value": 1}, "must end in a key"),
        ({"op": "add", "path": "$.cart.-", "value": 1}, r"no list is at \$.cart"),
        ({"op": "replace", "path": "$.cart", "val": 1}, "needs a 'value'"),
    ],
)
def test_an_update_that_would_write_something_else_is_refused(operation, cause):
    with pytest.raises(ValueError, match=cause):
        Store({"cart": {}, "orders": []}).call("POST", "update", {"ops": [operation]})


def test_a_form_keeps_each_ticked_box_and_only_a_write_changes_the_store(checkout):
    mock = MockWeb.of(task_in(checkout))
    mock.respond("POST", "/state", b"name=Ada+Berg&extra=Bag&extra=Meal")
    assert [mock.respond(method, "/reset", b"").status for method in ("HEAD", "DELETE")] == [404, 404]
    assert mock.store.data == {"orders": [], "name": "Ada Berg", "extra": ["Bag", "Meal"]}


async def test_a_tab_cannot_read_the_store_but_a_page_can(page, checkout):
    mock = MockWeb.of(task_in(checkout))
    await mock.attach(page.context)
    with serving(mock, 0) as served:
        for url in ("http://json-db:8000/dump", "http://mock-web:8080/api/state", f"{served}/dump"):
            assert (await page.goto(url)).status == 403 and "orders" not in await page.content()
            assert "orders" in await page.evaluate("fetch(location).then((reply) => reply.text())")
    await page.goto(mock.url)
    await page.set_content("<form method=post action=/state><input name=note value=Hi><button>Send</button>")
    async with page.expect_navigation():
        await page.click("button")
    assert mock.store.data["note"] == "Hi" and "orders" not in await page.content()


@pytest.mark.parametrize("path", ["task/12/edit.html", "icons.ttf", "photo.avif"])
def test_a_file_is_served_under_its_own_path(checkout, path):
    (checkout / path).parent.mkdir(parents=True, exist_ok=True)
    (checkout / path).write_text("Mine")
    assert MockWeb.of(task_in(checkout)).respond("GET", f"/{path}", b"").body == b"Mine"


async def test_a_site_opened_without_its_last_slash_gets_its_own_files(browser, checkout, tmp_path):
    for site in ("bank", "shop"):
        (checkout / "www" / site).mkdir(parents=True)
        (checkout / "www" / site / "index.html").write_text("<script src=app.js></script>")
        (checkout / "www" / site / "app.js").write_text(f"document.title = '{site}'")
    task = replace(task_in(checkout), url="http://mock-web:8080/shop?page=2", script=())
    await Attempt(task, ScriptAgent(()), tmp_path / "run", {}).run(browser, canvas_text=True)
    (state,) = open_run(tmp_path / "run").states
    assert (state.title, state.url) == ("shop", "http://mock-web:8080/shop/?page=2")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/task/browser/checkout/index.html", 200),
        ("/cart.html", 200),
        ("/shop/cart.html", 200),
        ("/grading.yaml", 404),
        ("/task/browser/checkout/initial_state.json", 404),
        ("/%2e%2e/grading.yaml", 404),
        ("/link.html", 404),
    ],
)
def test_the_mock_web_serves_pages_and_nothing_else(checkout, tmp_path, path, status):
    (checkout / "www/shop").mkdir(parents=True)
    (checkout / "www/shop/cart.html").write_text("Cart")
    (tmp_path / "private.html").write_text("Private")
    (checkout / "www/link.html").symlink_to(tmp_path / "private.html")
    assert MockWeb.of(task_in(checkout)).respond("GET", path, b"").status == status


async def test_a_served_task_works_in_any_browser(page, checkout):
    mock, home = MockWeb.of(task_in(checkout)), checkout / "mock_web/index.html"
    home.write_bytes(b"<!-- A licence -->\n" + home.read_bytes())
    with serving(mock, 0) as url:
        await page.goto(url)
        assert await page.evaluate("document.compatMode") == "CSS1Compat"
        await page.fill("input", "Ada")
        await page.click("button")
        await page.wait_for_selector("text=Ordered for Ada")
    assert mock.store.data == {"orders": [{"name": "Ada", "payment": "Card"}]}
