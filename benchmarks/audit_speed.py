"""The time and memory of `webwitness audit` on 100 and on 1,000 runs of 7 states, with OCR cached.

    python -m benchmarks.audit_speed [--runs 1000] [--keep FOLDER]

One run is recorded in a real browser, on a shop's page of 60 cards and a table, and copied. Each copy has
its own task id and its own rubric of six criteria. The audit keeps nothing from one run for the next.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.planted.widgets import Words
from webwitness.runs.reading import Step
from webwitness.runs.writing import RunWriter
from webwitness.tasks.task import Task
from webwitness_recorder.browser.launch import open_browser
from webwitness_recorder.capture.observer import Observer
from webwitness_verifier import freeze_rubrics, verify_runs

STATES = 7

_WORDS = Words(random.Random(0))
_ITEMS = [(_WORDS.name(), f"${_WORDS.number()}") for _ in range(60)]
_FEES = [(_WORDS.name(), f"${_WORDS.number()}") for _ in range(12)]
_CARD = (
    '<div style="border:1px solid #bbb;padding:12px;height:190px"><h3><a href="/stay/{0}">{1}</a></h3>'
    "<p>A quiet place near the harbour, with breakfast and {0} reviews."
    "<p><b>{2}</b> <button>Book</button></div>"
)
_PAGE = (
    '<!doctype html><title>Stays</title><body style="font:16px sans-serif"><h1>Stays</h1>'
    '<label><input type="checkbox" checked> Free cancellation</label>'
    '<div style="display:grid;grid-template-columns:repeat(4,1fr);gap:16px">'
    + "".join(_CARD.format(index, *item) for index, item in enumerate(_ITEMS))
    + "</div><table><tr><th>Extra<th>Fee"
    + "".join(f"<tr><td>{name}<td>{fee}" for name, fee in _FEES)
    + "</table>"
)


def build(folder: Path, count: int) -> Path:
    """Make so many verified runs in `folder`, and return the folder of their results."""
    template = folder / "template"
    if not template.exists():
        asyncio.run(_record(template))
    record = json.loads((template / "run.json").read_bytes())
    (folder / "rubrics").mkdir(exist_ok=True)
    for number in range(count):
        name = f"stay-{number:04d}"
        if not (run := folder / "runs" / name).exists():
            shutil.copytree(template / "states", run / "states", copy_function=os.link)
            (run / "run.json").write_text(json.dumps({**record, "task": {**record["task"], "id": name}}))
            rubric = {"task_id": name, "criteria": _criteria(random.Random(number))}
            (folder / "rubrics" / f"{name}.json").write_text(json.dumps(rubric))
    freeze_rubrics(folder / "rubrics")
    if problems := verify_runs(folder / "runs", folder / "rubrics", folder / "results").problems:
        raise RuntimeError(problems)
    return folder / "results"


async def _record(folder: Path) -> None:
    async with open_browser() as browser:
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        observer = await Observer.attach(page)
        await page.route("**/*", lambda route: route.fulfill(body=_PAGE, content_type="text/html"))
        await page.goto("http://127.0.0.1/stays?town=Oslo")
        writer = RunWriter(folder, Task("template", "Find a stay.", page.url), "script", {})
        for state in range(STATES):
            await page.evaluate(f"scrollTo(0, {200 * state})")
            writer.add_state(await observer.capture())
            if state:
                writer.add_step(Step({"type": "scroll"}, state))
        writer.finish("finished", "I booked it.")


def _criteria(chance: random.Random) -> list[dict]:
    (seen, price), (unseen, other_price) = chance.choice(_ITEMS[:28]), chance.choice(_ITEMS[40:])
    extra, fee = chance.choice(_FEES)
    checks = [
        {"kind": "text", "text": price, "near": seen},
        {"kind": "text", "text": other_price, "near": unseen},
        {"kind": "cell", "row": extra, "column": "Fee", "text": fee}
        if chance.random() < 0.5
        else {"kind": "text", "text": "Sold out"},
        {"kind": "control", "label": "Free cancellation", "state": "checked"},
        {"kind": "url", "text": "town=Oslo"},
        {"kind": "answer", "text": "booked"},
    ]
    return [
        {"id": f"c{index}", "criterion": "A fact", "max_points": 1, "evidence": [check]}
        for index, check in enumerate(checks)
    ]


def _measure(results: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU and megabytes at the peak, of the whole command."""
    for path in results.glob("*/audit.json"):
        path.unlink()
    # A child's peak starts at its parent's size, so a small process starts the command.
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", "from webwitness.cli import main; main()", "audit", results]
    started = time.monotonic()
    cpu, peak = map(float, subprocess.check_output([sys.executable, "-c", probe, *command]).split())
    return time.monotonic() - started, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder for the runs; those already in it are used again")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        counts = (arguments.runs // 10, arguments.runs)
        built = [build(folder / str(count), count) for count in counts]
        small, large = map(_measure, built)
    print("| Runs | Seconds | CPU seconds | Peak MB |\n|--:|--:|--:|--:|")
    for name, row in (
        *zip(counts, (small, large), strict=True),
        ("Ratio", [b / a for a, b in zip(small, large, strict=True)]),
    ):
        print(f"| {name} | {' | '.join(f'{value:.1f}' for value in row)} |")


if __name__ == "__main__":
    main()
