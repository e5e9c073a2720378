"""A task's mock web on a real port, for its author's browser or for an agent of one's own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from urllib.parse import urlsplit

from webwitness.errors import InputError
from webwitness_recorder.mock_web.web import STORE_URL, MockWeb

# After the doctype, which only comments may precede.
_PAGE_START = re.compile(rb"(?is)\A(\xef\xbb\xbf)?((\s|<!--.*?-->|<\?.*?>)*+<!doctype[^>]*>)?")


@contextmanager
def serving(mock: MockWeb, port: int) -> Iterator[str]:
    """Serve on this machine only, and give the address that stands for the mock's own."""
    lock = Lock()

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
            navigation = self.headers["Sec-Fetch-Mode"] == "navigate"
            with lock:
                reply = mock.respond(self.command, urlsplit(self.path).path, sent, navigation=navigation)
            body = reply.body
            if reply.content_type.startswith(("text/", "application/javascript")):
                body = body.replace(STORE_URL.encode(), url.encode()).replace(mock.url.encode(), url.encode())
            if reply.content_type.startswith("text/html"):
                body = _PAGE_START.sub(rb"\g<0><script>__JSON_DB_BASE = location.origin</script>", body, 1)
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.content_type)
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = answer

        def log_message(self, format: str, *args: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}; choose another with --port") from None
    with server:
        url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
