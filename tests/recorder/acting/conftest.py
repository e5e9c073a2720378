import re

import pytest

from webwitness import Task
from webwitness_recorder.acting.actor import Actor
from webwitness_recorder.actions.toolsets import Toolset
from webwitness_recorder.browser.tabs import open_tabs
from webwitness_recorder.policy.rules import Rules


class Stage:
    """A page, and a model's hands on it. In a call, `@name` is the id of the element with that HTML id."""

    def __init__(self, tabs, site):
        self.tabs, self.site = tabs, site
        self.actor = Actor(tabs, lambda text, secret: None)

    async def show(self, html, **fields):
        self.site["/"] = html
        self.task = Task("task", "Do it.", self.site.url, extra=fields)
        self.tabs.rules = Rules.of(self.task, model=True)
        await self.tabs.goto(self.site.url)
        self.tabs.latest = await self.tabs.observer.observe()
        self.tabs.observer.events.clear(self.tabs.latest)

    async def do(self, toolset, calls, **options):
        for name in set(re.findall(r"@(\w+)", calls)):
            find = "name => webwitness.idOf(document.getElementById(name))"
            calls = re.sub(rf"@{name}\b", repr(await self.tabs.observer.frames[0].call(find, name)), calls)
        for action in Toolset.of(toolset, self.task, **options).read_text(calls):
            done = await self.actor.perform(action)
        return done

    async def holds(self, condition):
        await self.tabs.page.wait_for_function(condition, timeout=20_000)
        return True


@pytest.fixture(scope="session")
async def shared_tabs(browser):
    async with open_tabs(browser, "about:blank", (1000, 500), True) as tabs:
        yield tabs


@pytest.fixture
async def stage(shared_tabs, site, monkeypatch):
    monkeypatch.setattr("webwitness_recorder.acting.aim.TARGET_LIMIT", 0.0)
    first = shared_tabs.page
    yield Stage(shared_tabs, site)
    for page in first.context.pages[1:]:
        await page.close()
    await shared_tabs.follow()
