"""A state or a clear error, whatever the page does."""

import pytest

from webwitness_recorder import CaptureError, observe


async def test_a_lone_surrogate_is_replaced(load):
    observer = await load(
        "<p id=p></p><input id=i aria-label=Word>"
        "<script>document.title = p.textContent = i.value = 'a\\ud800b'</script>"
    )
    state = await observer.capture()
    assert state.observation.text.encode().count("a\ufffdb".encode()) == 3
    assert "a\ufffdb".encode() in state.reference.encode()


@pytest.mark.parametrize("tag", ["div", "span"])
async def test_a_very_deep_tree_is_read_to_its_end(load, tag):
    grow = f"for (let n = 0; n < 1500; n++) e = e.appendChild(document.createElement('{tag}'))"
    observer = await load(f"<p>Top</p><script>e = document.body; {grow}; e.append('Bottom')</script>")
    state = await observer.capture()
    assert "Bottom" in state.observation.text and "Bottom" in state.reference


async def test_a_page_that_keeps_navigating_gives_one_of_its_states(load, site, page):
    site["/b"] = "<p>Page B</p><script>setTimeout(() => location = '/', 150)</script>"
    await load("<p>Page A</p><script>setTimeout(() => location = '/b', 150)</script>")
    for _ in range(12):
        observation = await observe(page)
        expected = "Page B" if observation.url.endswith("/b") else "Page A"
        assert [line.text for line in observation.lines] == [expected] or observation.warnings


async def test_a_shared_worker_does_not_keep_a_page_from_settling(load, site):
    site["/worker.js"] = lambda request: (200, {"Content-Type": "text/javascript"}, "onconnect = () => {}")
    observer = await load("<p>Inbox<script>worker = new SharedWorker('/worker.js')</script>")
    assert (await observer.capture(settle_limit=15)).settled


async def test_a_page_that_never_settles_is_stored_with_a_warning(load):
    observer = await load("<p id=p></p><script>n = 0; setInterval(() => p.textContent = ++n, 5)</script>")
    state = await observer.capture(settle_limit=0.4)
    assert not state.settled
    assert "had not settled after 0.4 s" in state.observation.warnings[0]


async def test_a_page_that_hangs_is_an_error(load, page, monkeypatch):
    await load("<p>Shop</p>")
    monkeypatch.setattr("webwitness_recorder.capture.observer.CAPTURE_LIMIT", 0.5)
    async with page.expect_console_message():
        await page.evaluate("setTimeout(() => { console.log('now'); for (;;); })")
    with pytest.raises(CaptureError, match=r"did not answer within 0\.5 s"):
        await observe(page)


async def test_a_dialog_that_the_owner_leaves_open_is_named(page, monkeypatch):
    await observe(page)
    monkeypatch.setattr("webwitness_recorder.capture.observer.CAPTURE_LIMIT", 1)
    page.on("dialog", lambda dialog: None)
    async with page.expect_event("dialog"):
        await page.evaluate("setTimeout(() => alert('Sure?'), 50)")
    with pytest.raises(CaptureError, match=r'open dialog: alert "Sure\?"'):
        await observe(page)


async def test_a_closed_page_is_an_error(page):
    await page.close()
    with pytest.raises(CaptureError, match="closed"):
        await observe(page)


async def test_an_empty_page_has_a_warning(load):
    observer = await load('<p style="opacity:0">Loading</p>')
    assert "shows no text" in (await observer.observe()).warnings[0]


async def test_a_page_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr("webwitness_recorder.capture.reading.MAX_ELEMENTS", 50)
    observer = await load("<p>x</p>" * 60)
    with pytest.raises(CaptureError, match="the page has 63 elements; the limit is 50"):
        await observer.observe()


async def test_an_id_stays_with_its_element(load, page):
    observer = await load("<button>Old</button>")
    assert "[1 button: Old]" in (await observer.observe()).text
    await page.evaluate("document.body.insertAdjacentHTML('afterbegin', '<button>New</button>')")
    assert "[2 button: New] [1 button: Old]" in (await observer.observe()).text


async def test_a_password_that_is_revealed_stays_masked_in_every_file(load, page):
    observer = await load("<input type=password id=i value=hunter22>")
    await page.evaluate("i.type = 'text'")
    state = await observer.capture()
    assert "masked" in state.observation.text
    assert "hunter22" not in state.observation.text + state.reference + state.layout.decode()
