"""How `record` grows with the number of tasks, and its speed beside a plain Playwright loop.

    python -m benchmarks.batch_scale growth [--tasks 100]     that many tasks, then ten times as many
    python -m benchmarks.batch_scale speed [--tasks 40]       at concurrency 1, 2 and 4

Time runs from the command's start to its end. CPU time and memory (proportional set size) cover Python,
Playwright's driver and the browser. Linux only.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.batch_site import STATES_PER_TASK, family, serve, start, write_tasks
from webwitness_recorder.browser.launch import open_browser


def measure(process, out, tasks):
    """Chromium's processes are not all reaped by their parent, so their CPU time is read while they live."""
    began, peak, own_peak, cpu, loads = time.monotonic(), 0, 0, {}, []
    while process.poll() is None:
        memory = {}
        for each in family(process):
            with suppress(psutil.Error):
                cpu[each] = sum(each.cpu_times()[:2])
                if len(loads) % 5 == 0:
                    memory[each.pid] = each.memory_full_info().pss
        peak, own_peak = max(peak, sum(memory.values())), max(own_peak, memory.get(process.pid, 0))
        loads.append(os.getloadavg()[0])
        time.sleep(0.2)
    seconds, states = time.monotonic() - began, len(list(out.rglob("*.png")))
    assert (process.returncode, states) == (0, tasks * STATES_PER_TASK), (process.returncode, states)
    return {
        "seconds": seconds,
        "CPU seconds": sum(cpu.values()),
        "peak MB": peak / 2**20,
        "Python's peak MB": own_peak / 2**20,
        "states/s": states / seconds,
        "load": sum(loads) / len(loads),
    }


def run(label, url, tasks, concurrency, plain=False):
    with tempfile.TemporaryDirectory() as name:
        path, out = write_tasks(Path(name, "tasks.json"), url, tasks), Path(name, "runs")
        if plain:
            process = psutil.Popen(
                [sys.executable, "-m", __spec__.name, "plain", path, out, str(concurrency)]
            )
        else:
            process = start("record", path, "--out", out, "--concurrency", concurrency)
        figures = measure(process, out, tasks)
    show(label, figures)
    return figures


def show(label, figures):
    print(f"{label}:", ", ".join(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)


async def plain_loop(tasks, out, concurrency):
    """A context per task, and Playwright's own snapshot and screenshot per state. It waits for nothing."""
    queue = iter(json.loads(Path(tasks).read_bytes()))

    async def store(page, folder):
        folder.mkdir(parents=True)
        (folder / "snapshot.txt").write_text(await page.locator("body").aria_snapshot())
        await page.screenshot(path=folder / "screenshot.png")

    async def work(browser):
        for task in queue:
            async with await browser.new_context(viewport={"width": 1280, "height": 800}) as context:
                page = await context.new_page()
                await page.goto(task["url"])
                await store(page, Path(out, task["id"], "0"))
                await page.get_by_role("button", name="Search").click()
                await store(page, Path(out, task["id"], "1"))

    async with open_browser() as browser:
        await asyncio.gather(*(work(browser) for _ in range(int(concurrency))))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["growth", "speed"])
    parser.add_argument("--tasks", type=int)
    options = parser.parse_args()
    with serve() as (url, _):
        if options.part == "growth":
            tasks = options.tasks or 100
            small, large = (run(f"{count} tasks", url, count, 4) for count in (tasks, tasks * 10))
            show("ratio", {name: large[name] / small[name] for name in small})
            return
        for concurrency in (1, 2, 4):
            for label in ("webwitness", "plain"):
                run(f"{label} at {concurrency}", url, options.tasks or 40, concurrency, label == "plain")


if __name__ == "__main__":
    asyncio.run(plain_loop(*sys.argv[2:])) if sys.argv[1:2] == ["plain"] else main()
