import pytest

from webwitness_recorder import observe, watch
from webwitness_recorder.capture.observer import Observer


@pytest.fixture(scope="module")
async def shared_page(browser):
    """Opening a page costs more than most of these tests."""
    page = await browser.new_page(viewport={"width": 1280, "height": 800})
    await watch(page)
    yield page
    await page.close()


@pytest.fixture
def body_of(shared_page, site):
    """The observation of some HTML, without the header and the opening zone line."""

    async def body_of(html):
        site["/"] = html
        await shared_page.goto(site.url)
        return (await observe(shared_page)).text.partition("\n\n")[2].removeprefix("@screen\n").rstrip("\n")

    return body_of


@pytest.fixture
def load(page, site):
    """Open some HTML as a recording does, and return the page's observer."""

    async def load(html):
        site["/"] = html
        observer = await Observer.attach(page)
        await page.goto(site.url)
        return observer

    return load
