"""Recording an agent that is not ours: around its page, or through its browser's CDP URL."""

import asyncio
import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

from webwitness import InputError, open_run
from webwitness_recorder import is_recorded, record_page

TASK = {"id": "fare", "instruction": "Find the fare."}
SEARCH = """<title>Search</title><a href="/fares?slow" target=_blank>Fares</a>
<form action=/in method=post><input aria-label=User><input type=password aria-label=Word>
<button>Go</button></form>
<button onclick="document.title = confirm('Sure?')">Ask</button>"""


@pytest.fixture
def shop(site):
    site["/"] = SEARCH
    site["/in"] = "<title>In</title>Welcome"
    site["/fares"] = f"<title>Fares</title>$412<iframe src={site.other_url}in></iframe>"
    return site


def stored_bytes(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return b"".join(gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files)


def titles(run):
    return [state.title for state in run.states]


def in_thread(work):
    """Playwright's sync API refuses a thread that has an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


async def test_an_async_page_gives_a_state_per_step_and_new_tabs_are_followed(page, shop, tmp_path):
    await page.goto(shop.url)
    async with record_page(page, tmp_path, TASK, agent="mine") as run:
        await page.click("text=Fares")
        seen = await run.step("click Fares", details={"thought": object})
        await page.context.pages[-1].close()
        await run.step({"type": "close_tab"}, error="it was slow")
        run.finish({"fare": 412})

    stored = open_run(tmp_path / "fare")
    assert titles(stored) == ["Search", "Fares", "Search"]
    assert (stored.status, stored.final_answer, stored.task.url) == ("finished", '{"fare":412}', shop.url)
    assert [(step.action["type"], step.state, step.error) for step in stored.steps] == [
        ("other", 1, None),
        ("close_tab", 2, "it was slow"),
    ]
    assert seen.observation == stored.observation(1)
    assert [path.name for path in tmp_path.iterdir()] == ["fare"]
    assert is_recorded(tmp_path, TASK, agent="mine")
    assert not is_recorded(tmp_path, {**TASK, "instruction": "Other."}, agent="mine")
    assert not is_recorded(tmp_path, TASK, agent="mine", repeat=2)


def test_a_sync_page_and_a_cdp_url_give_the_same_run(shop, tmp_path, debuggable_browser):
    def agent():
        with sync_playwright() as playwright:
            page = playwright.chromium.connect_over_cdp(debuggable_browser).contexts[0].new_page()
            for name, source in (("page", page), ("cdp", debuggable_browser)):
                page.goto(shop.url)
                with record_page(source, tmp_path / name, TASK) as run:
                    page.once("dialog", lambda dialog: (page.context.cookies(), dialog.accept()))
                    page.click("text=Ask")
                    run.step("ask")
                    page.click("text=Fares")
                    run.step("open")
                    run.finish("$412")
                while page.context.pages[-1] is page:
                    page.wait_for_timeout(20)
                page.context.pages[-1].close()
            page.close()

    in_thread(agent)
    runs = [open_run(tmp_path / name / "fare") for name in ("page", "cdp")]
    assert titles(runs[0]) == titles(runs[1]) == ["Search", "true", "Fares"]
    assert runs[0].observation(2).text == runs[1].observation(2).text
    assert "Welcome" in runs[0].observation(2).text


async def test_the_page_cannot_tell_that_it_is_recorded(page, site, tmp_path):
    site["/"] = """<input autofocus><canvas></canvas><p style="margin-top:3000px">Foot<script>
      var seen = [];
      new MutationObserver(() => seen.push("mutation")).observe(document, {attributes: true, subtree: true});
      for (const name of ["scroll", "resize", "blur", "mousemove", "visibilitychange"])
        addEventListener(name, () => seen.push(name), true);
    </script>"""
    facts = """[seen, Object.getOwnPropertyNames(window).length, document.documentElement.outerHTML,
      document.activeElement.tagName, String(CanvasRenderingContext2D.prototype.fillText)]"""
    await page.goto(site.url)
    await page.focus("input")
    alone = await page.evaluate(facts)
    async with record_page(page, tmp_path, TASK) as run:
        await page.reload()
        await page.focus("input")
        await run.step("reload")
        assert await page.evaluate(facts) == alone


async def test_a_password_that_is_typed_and_sent_in_one_step_reaches_no_file(page, shop, tmp_path):
    await page.goto(shop.url)
    task = {"id": "fare", "instruction": "Log in as anna with hunter2 and key K-998877."}
    async with record_page(page, tmp_path, task, secrets=["K-998877"]) as run:
        await page.fill("[aria-label=User]", "anna")
        await page.locator("[type=password]").press_sequentially("hunter2")
        await page.click("text=Go")
        await run.step("typed anna and hunter2")
    stored = open_run(tmp_path / "fare")
    assert stored.steps[0].action["description"] == "typed anna and ••••••••"
    assert b"hunter2" not in stored_bytes(tmp_path) and b"998877" not in stored_bytes(tmp_path)
    assert is_recorded(tmp_path, task)


async def test_a_page_that_cannot_be_captured_never_stops_the_agent(page, shop, tmp_path):
    await page.goto(shop.url)
    async with record_page(page, tmp_path, TASK) as run:
        async with page.expect_event("dialog") as opened:
            page.on("dialog", lambda dialog: None)
            await page.evaluate("setTimeout(() => alert('Wait'))")
        await asyncio.sleep(0.1)
        assert await run.step("open a dialog") is None
        await (await opened.value).accept()
        await page.close()
        await run.step("close")
    assert [state.warnings for state in open_run(tmp_path / "fare").states] == [
        (),
        ('not captured: the page is blocked by an open dialog: alert "Wait"',),
        ("not captured: the page was closed",),
    ]


@pytest.mark.parametrize(
    ("failure", "status", "error"),
    [(KeyError("fare"), "error", "KeyError: 'fare'"), (asyncio.CancelledError(), "interrupted", None)],
)
async def test_the_agents_failure_is_stored_and_raised(page, tmp_path, failure, status, error):
    async with record_page(page, tmp_path, TASK) as run:
        run.finish("first")
    with pytest.raises(type(failure)):
        async with record_page(page, tmp_path, TASK):
            raise failure
    stored = open_run(tmp_path / "fare")
    assert (stored.status, stored.error, stored.final_answer) == (status, error, None)
    assert open_run(tmp_path / ".earlier/fare/1").final_answer == "first"
    assert not is_recorded(tmp_path, TASK)


async def test_runs_may_be_written_side_by_side_but_not_one_twice(page, tmp_path):
    async with record_page(page, tmp_path, TASK), record_page(page, tmp_path, TASK, repeat=2):
        with pytest.raises(InputError, match="fare: another webwitness is writing here"):
            await record_page(page, tmp_path, TASK).__aenter__()
    assert open_run(tmp_path / "fare@2").repeat == 2


async def test_a_mistake_in_the_call_is_named(page, tmp_path, dead_url):
    with pytest.raises(InputError, match="use `async with`"), record_page(page, tmp_path, TASK):
        pass
    with pytest.raises(InputError, match="not BrowserContext"):
        record_page(page.context, tmp_path, TASK)
    with pytest.raises(InputError, match="'instruction' is missing"):
        record_page(page, tmp_path, {"id": "a"})
    with pytest.raises(InputError, match=r"cannot attach to a browser at 127\.0\.0\.1") as refusal:
        await record_page(f"{dead_url}?apiKey=zebra42", tmp_path, TASK).__aenter__()
    assert "zebra42" not in str(refusal.value)
    assert not any(tmp_path.iterdir())
