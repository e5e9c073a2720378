import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from webwitness_recorder.browser.launch import open_browser

pytest_plugins = ["tests.support.slow"]

# Every browser that a test starts, in this process or in a command, stays on loopback.
os.environ["WEBWITNESS_BROWSER_ARGS"] = (
    '"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"'
)


class Site(dict):
    """Path to HTML, or to a function of the request that returns a status, headers and a body.

    A request that ends in `?slow` is answered late. `other_url` is the same site under another origin.
    """

    url = ""
    other_url = ""


@pytest.fixture
def site():
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = site.get(self.path.partition("?")[0], lambda request: (404, {}, "No such page"))
            status, headers, body = page(self) if callable(page) else (200, {}, f"<!doctype html>{page}")
            time.sleep(0.7 * self.path.endswith("?slow"))
            self.send_response(status)
            for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

        do_POST = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}/"
        site.other_url = f"http://localhost:{server.server_port}/"
        yield site
        server.shutdown()


@pytest.fixture(scope="session")
async def browser():
    async with open_browser() as browser:
        yield browser


@pytest.fixture
async def page(browser):
    context = await browser.new_context(viewport={"width": 1280, "height": 800})
    yield await context.new_page()
    await context.close()
