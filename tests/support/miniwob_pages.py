"""MiniWoB++'s pages, served on loopback."""

import re
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

# The pages' own 10 s are for people on an idle machine. Nothing else about them is changed.
START = """<script>addEventListener("load", () => {
  Math.seedrandom("%d");
  core.EPISODE_MAX_TIME = 600000;
  core.startEpisodeReal();
})</script>"""


@contextmanager
def serving_pages():
    """The pages of the `miniwob` package. `?7` starts an episode with that seed."""
    root = Path(find_spec("miniwob").origin).parent / "html"

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not (episode := re.fullmatch(r"/(miniwob/[\w-]+\.html)\?(\d+)", self.path)):
                super().do_GET()
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write((root / episode[1]).read_bytes() + (START % int(episode[2])).encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/miniwob/"
        server.shutdown()
