"""How fast the reports of 100 and of 1,000 runs of 7 states are written, and open from disk.

    python -m benchmarks.report_speed [--runs 1000] [--keep FOLDER]

The runs are those of `audit_speed`. Each opening is in a new browser context, and is timed in the page: from
the start of navigation to the frame that shows the rows, or a link's task with its screenshot decoded.
The CPU time is that of the page's whole process, which other work on the machine hardly changes.
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.async_api import Browser

from benchmarks.audit_speed import build
from benchmarks.real_pages import LOOPBACK_ONLY
from webwitness_recorder.browser.launch import open_browser
from webwitness_verifier import audit_results, write_report

OPENINGS = 5

_WATCH = """selector => {
  const frame = () => new Promise(requestAnimationFrame);
  window.shown = (async () => {
    while (!document.querySelector(selector)?.checkVisibility()) await frame();
    await document.querySelector(selector).decode?.();
    await frame();
    await frame();
    return performance.now() / 1000;
  })();
}"""


async def _open(browser: Browser, address: str, selector: str) -> tuple[float, float]:
    page = await browser.new_page(viewport={"width": 1440, "height": 900})
    await page.add_init_script(f"({_WATCH})({selector!r})")
    session = await page.context.new_cdp_session(page)
    await session.send("Performance.enable")
    await page.goto(address)
    seconds = await page.evaluate("shown")
    metrics = {row["name"]: row["value"] for row in (await session.send("Performance.getMetrics"))["metrics"]}
    await page.close()
    return seconds, metrics["ProcessTime"]


async def _openings(report: Path, last: str) -> list[list[tuple[float, float]]]:
    views = {"": "#tasks tbody tr", f"#task={last}&criterion=c1": ".stage .shot img"}
    async with open_browser(args=[LOOPBACK_ONLY]) as browser:
        return [
            [await _open(browser, report.resolve().as_uri() + place, selector) for _ in range(OPENINGS)]
            for place, selector in views.items()
        ]


def _figures(openings: list[tuple[float, float]]) -> str:
    seconds, cpu = zip(*openings, strict=True)
    return f"{median(seconds):.2f} (at most {max(seconds):.2f}; CPU {median(cpu):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="a folder for the runs; those already in it are used again")
    arguments = parser.parse_args()
    print("| Runs | Writing, CPU s | report.html, MB | Summary opens, s | A task's link opens, s |")
    print("|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for count in (arguments.runs // 10, arguments.runs):
            results = build((arguments.keep or Path(scratch)) / str(count), count)
            last = audit_results(results).summary["tasks"][-1]["task_id"]
            started = time.process_time()
            report = write_report(results).path
            writing = time.process_time() - started
            opened = asyncio.run(_openings(report, last))
            times = " | ".join(map(_figures, opened))
            print(f"| {count:,} | {writing:.1f} | {report.stat().st_size / 1e6:.1f} | {times} |", flush=True)


if __name__ == "__main__":
    main()
