import asyncio

from webwitness_recorder.browser.launch import open_browser
from webwitness_recorder.browser.shared import SharedBrowser


async def test_an_old_browser_finishes_its_tasks_and_closes_before_the_next_starts(monkeypatch):
    monkeypatch.setattr("webwitness_recorder.browser.shared.TASKS_PER_BROWSER", 2)
    monkeypatch.setattr("webwitness_recorder.browser.shared.DRAIN_LIMIT", 60)
    shared, browsers = SharedBrowser(open_browser), []

    async def work(browser):
        browsers.append(browser)
        alive = len({each for each in browsers if each.is_connected()})
        await asyncio.sleep(3)
        return alive

    try:
        assert await asyncio.gather(*(shared.use(work) for _ in range(3))) == [1, 1, 1]
        assert browsers[0] is browsers[1] is not browsers[2]
    finally:
        await shared.close()
