"""Speed and size beside an earlier release, or beside Tesseract. Run it on an idle machine.

    python -m benchmarks.against_release ocr
    python -m benchmarks.against_release rows
    python -m benchmarks.against_release bytes --earlier OLD/bin/webwitness
    python -m benchmarks.against_release verify --earlier OLD/bin/webwitness --runs RUNS --rubrics RUBRICS

`ocr` reads the five stored screenshots that have the most lines, with the models loaded and nothing cached.
`rows` verifies, audits and greps a table with a tick box, a field and a button in each row. Start-up counts.
`bytes` records 100 states of two screens, and counts a file once however many names it has, as `du` does.
`verify` times the first `verify` of some runs, from the command's start to its end.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from PIL import Image

from webwitness_verifier.evidence.ocr import drawing, engine

ROOT = Path(__file__).parent.parent
OURS = Path(sys.executable).with_name("webwitness")


def timed(*command, **variables):
    """Seconds on the clock and of CPU."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(command, check=True, capture_output=True, env={**os.environ, **variables})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.monotonic() - began, sum(after[:2]) - sum(before[:2])


def ocr(options, folder):
    def read(path):
        engine._read.cache_clear()
        began, image = time.process_time(), Image.open(path).convert("RGB")
        screen = engine.recognise(image)
        drawing.find_drawing(image, screen)
        return len(screen.lines), time.process_time() - began

    lines = {path: read(path)[0] for path in (ROOT / "runs").rglob("screenshot.png")}
    ours = theirs = 0
    for path in sorted(lines, key=lines.get)[-5:]:
        ours += median(read(path)[1] for _ in range(3))
        theirs += median(timed("tesseract", path, "-", OMP_THREAD_LIMIT="1")[1] for _ in range(3))
    print(f"CPU seconds a screenshot: {ours / 5:.2f}, Tesseract {theirs / 5:.2f}: {ours / theirs:.1f} times")


def record(command, folder, page, script):
    folder.mkdir(exist_ok=True)
    (folder / "page.html").write_text(f"<!doctype html><title>Orders</title>{page}", "utf-8")
    task = {"id": "orders", "instruction": "Look at the orders.", "url": "page.html", "script": script}
    (folder / "tasks.json").write_text(json.dumps([task]), "utf-8")
    timed(command, "record", folder / "tasks.json", "--out", folder / "runs")
    return folder / "runs"


def table(rows):
    row = (
        '<tr><td><input type="checkbox" aria-label="Pick {0}"><td><a href="/order/{0}">Order {0}</a><td>${1}'
        '<td><input aria-label="Note {0}" value="Box {0}"><td><button>Ship</button>'
    )
    body = "".join(row.format(index, 7 * index + 3) for index in range(rows))
    return f"<table><tr><th>Pick<th>Order<th>Total<th>Note<th>Action{body}</table>"


def rows(options, folder):
    cost = {}
    for count in (100, 1000, 500, 5000):
        here, last = folder / str(count), count - 1
        script = [{"type": "click", "target": {"role": "checkbox", "name": f"Pick {n}"}} for n in (1, 2, 3)]
        runs = record(OURS, here, table(count), script)
        checks = [
            {"kind": "cell", "row": f"Order {last}", "column": "Total", "text": f"${7 * last + 3}"},
            {"kind": "text", "text": "Ship", "near": f"Order {last}"},
            {"kind": "control", "label": f"Pick {last}", "state": "checked"},
        ]
        criteria = [
            {"id": f"c{index}", "criterion": "A fact", "max_points": 1, "evidence": [check]}
            for index, check in enumerate(checks)
        ]
        rubric = here / "rubrics/orders.json"
        rubric.parent.mkdir()
        rubric.write_text(json.dumps({"task_id": "orders", "criteria": criteria}), "utf-8")
        timed(OURS, "rubric", "freeze", rubric.parent)
        paths = runs, "--rubrics", rubric.parent, "--out", here / "results"
        verifying = timed(OURS, "verify", *paths, "--arms", "dom")[1]
        timed(OURS, "verify", *paths)
        (here / "results/orders/audit.json").unlink(missing_ok=True)
        cost[count] = (
            verifying,
            timed(OURS, "audit", here / "results")[1],
            timed(OURS, "grep", "Ship", runs)[1],
        )
    for small in (100, 500):
        for name, one, ten in zip(("verify", "audit", "grep"), cost[small], cost[small * 10], strict=True):
            print(
                f"{name}, {small} to {small * 10} rows: {one:.2f} to {ten:.2f} CPU s, {ten / one:.1f} times"
            )


def stored_bytes(options, folder):
    page = f'<button onclick="list.hidden = !list.hidden">Orders</button><div id="list">{table(25)}</div>'
    script = [{"type": "click", "target": {"role": "button", "name": "Orders"}}] * 99
    sizes = []
    for name, command in (("ours", OURS), ("earlier", options.earlier)):
        files = [path.stat() for path in record(command, folder / name, page, script).rglob("*.*")]
        sizes.append(sum({file.st_ino: file.st_size for file in files}.values()))
    print(f"{sizes[0]:,} bytes, earlier {sizes[1]:,}: {sizes[0] / sizes[1]:.2f}")


def verify(options, folder):
    def first(name, command, *flags):
        paths = options.runs, "--rubrics", options.rubrics, "--out", folder / name
        return timed(command, "verify", *paths, *flags, XDG_CACHE_HOME=str(folder / f"{name}-cache"))

    earlier = first("earlier", options.earlier)
    print(f"earlier: {earlier[0]:.1f} s, {earlier[1]:.1f} CPU s")
    for arms in ("both", "auto"):
        seconds, cpu = first(arms, OURS, "--arms", arms)
        print(f"--arms {arms}: {seconds:.1f} s, {cpu:.1f} CPU s: {earlier[0] / seconds:.1f} times as fast")


def main():
    parts = {"ocr": ocr, "rows": rows, "bytes": stored_bytes, "verify": verify}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    for name in ("earlier", "runs", "rubrics"):
        parser.add_argument(f"--{name}", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](options, Path(folder))


if __name__ == "__main__":
    main()
