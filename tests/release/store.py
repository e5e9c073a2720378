"""Store what this version writes, for all later ones to read. Once per release:

uv run python -m tests.release.store
"""

import shutil
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path
from threading import Thread

from webwitness_recorder import record
from webwitness_verifier import add_correction, audit_results, freeze_rubrics, verify_runs

SCENE = Path(__file__).parent / "scene"
STORED = Path(__file__).parent / "stored"


def store(folder):
    # Served, since a file's address would hold a path of this machine.
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SCENE)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        record(SCENE / "task.json", folder / "runs", url=f"http://127.0.0.1:{server.server_port}/fares.html")
        server.shutdown()
    (folder / "rubrics").mkdir()
    shutil.copyfile(SCENE / "rubric.json", folder / "rubrics/fare.json")
    freeze_rubrics(folder / "rubrics")
    verify_runs(folder / "runs", folder / "rubrics", folder / "results")
    audit_results(folder / "results")
    # The criterion has no checks, so no later OCR or judge changes its verdict and makes this stale.
    add_correction(
        folder / "results", "fare", "brief", "dom", verdict="met", by="Ada", reason="It is four words long."
    )


if __name__ == "__main__":
    folder = STORED / version("webwitness")
    if folder.exists():
        sys.exit(f"{folder} exists, and what a release stored is never made again")
    store(folder)
