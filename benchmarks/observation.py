"""Measure the observation beside Playwright's AI snapshot, and beside other tools that are installed.

    uv run python -m benchmarks.observation
    uv run python -m benchmarks.observation --browser-use ENV/bin/python --browsergym ENV/bin/python

It needs npm, pip and Debian's python3.11-doc and postgresql-doc-15. agent-browser is used if it is on the
path. Times are medians, and totals are geometric means of the pages' ratios.
"""

import asyncio
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

import click
from playwright.async_api import Browser, Page

from benchmarks import real_pages
from benchmarks.peers import Peer, installed_peers
from webwitness import Observation, Task, viewport_view
from webwitness.runs.writing import RunWriter
from webwitness_recorder import observe, watch
from webwitness_recorder.browser.launch import open_browser
from webwitness_recorder.capture.observer import Observer

VIEWPORT = {"width": 1440, "height": 900}
TRAPS = json.loads((real_pages.ROOTS["traps"] / "cases.json").read_text("utf-8"))


async def timed(work: Callable[[], Awaitable[Any]]) -> float:
    start = time.perf_counter()
    await work()
    return (time.perf_counter() - start) * 1000


async def medians(repeats: int, *works: Callable[[], Awaitable[Any]]) -> list[float]:
    """In turns, so that a busy moment of the machine falls on all alike."""
    rounds = [[await timed(work) for work in works] for _ in range(repeats)]
    return [median(times) for times in zip(*rounds, strict=True)]


async def open_page(browser: Browser, url: str) -> Page:
    page = await browser.new_page(viewport=VIEWPORT)
    await page.goto(url, wait_until="networkidle")
    await page.wait_for_timeout(500)
    return page


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.casefold()))


async def measure_page(browser: Browser, url: str, repeats: int) -> dict[str, float]:
    page = await open_page(browser, url)

    async def snapshot() -> str:
        return await page.aria_snapshot(mode="ai")

    first, their_first = await timed(lambda: observe(page)), await timed(snapshot)
    ours, theirs = await medians(repeats, lambda: observe(page), snapshot)
    observation = await observe(page)
    shown = words(await page.evaluate("document.body.innerText"))
    # Marks may stand inside a word, so read the lines both with and without them.
    held = words(observation.text) | words(" ".join(line.text for line in observation.lines))
    row = {
        "ms": ours,
        "their ms": theirs,
        "first ms": first,
        "their first ms": their_first,
        "bytes": len(observation.text.encode()),
        "their bytes": len((await snapshot()).encode()),
        "view bytes": len(viewport_view(observation).text.encode()),
        "words": shown.total(),
        "words lost": (shown - held).total(),
        **await measure_state(page, repeats),
    }
    await page.close()
    return row


async def measure_state(page: Page, repeats: int) -> dict[str, float]:
    """Both sides write their files, and neither waits for the page to settle."""
    observer = await Observer.of(page)
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours"), Path(scratch, "theirs")
        theirs.mkdir()

        async def store() -> None:
            RunWriter(ours, Task("page", "", page.url), "script", {}).add_state(await observer.take())

        async def store_theirs() -> None:
            (theirs / "snapshot.txt").write_text(await page.aria_snapshot(mode="ai"), "utf-8")
            await page.screenshot(path=theirs / "screenshot.png")

        times = await medians(repeats, store, store_theirs)
        sizes = [sum(f.stat().st_size for f in side.rglob("*") if f.is_file()) for side in (ours, theirs)]
    names = ("state ms", "their state ms", "state bytes", "their state bytes")
    return dict(zip(names, [*times, *sizes], strict=True))


def passes(trap: dict[str, Any], text: str) -> bool:
    def found(pattern: str) -> bool:
        return re.search(pattern, text, re.IGNORECASE) is not None

    return all(map(found, trap["must"])) and not any(map(found, trap["must_not"]))


async def read_traps(browser: Browser, urls: list[str]) -> tuple[list[Observation], list[str]]:
    ours, theirs = [], []
    for url in urls:
        page = await browser.new_page(viewport=VIEWPORT)
        await watch(page)
        await page.goto(url)
        await (await Observer.of(page)).settle()
        ours.append(await observe(page))
        theirs.append(await page.aria_snapshot(mode="ai"))
        await page.close()
    return ours, theirs


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def print_pages(rows: dict[str, dict[str, float]]) -> None:
    titles = ("Page", "ms", "Playwright ms", "KiB", "Playwright KiB", "View KiB", "Words kept")
    print_row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))
    for name, row in rows.items():
        sizes = (f"{row[key] / 1024:.1f}" for key in ("bytes", "their bytes", "view bytes"))
        kept = f"{row['words'] - row['words lost']} of {row['words']}"
        print_row(name, f"{row['ms']:.1f}", f"{row['their ms']:.1f}", *sizes, kept)

    def ratio(key: str) -> float:
        return geometric_mean(row[key] / row[f"their {key}"] for row in rows.values())

    def typical(key: str) -> float:
        return geometric_mean(row[key] for row in rows.values())

    least = min(1 - row["words lost"] / row["words"] for row in rows.values())
    print(f"\nSpeed: {1 / ratio('ms'):.2f}× Playwright's; first call on a page: {1 / ratio('first ms'):.2f}×")
    print(f"Size: {ratio('bytes'):.3f} of Playwright's")
    print(f"Mean viewport view: {mean(row['view bytes'] for row in rows.values()) / 1024:.2f} KiB")
    print(f"Words kept on the worst page: {least:.3%}")
    for key, unit, scale in (("state ms", "ms", 1), ("state bytes", "KiB", 1024)):
        ours, theirs = typical(key) / scale, typical(f"their {key}") / scale
        print(f"A stored state: {ours:.0f} {unit} against {theirs:.0f} {unit} ({ratio(key):.2f})")


def print_peer(
    peer: Peer, rows: list[dict[str, float]], pages: list[str], traps: list[str], repeats: int
) -> None:
    readings = peer.read(pages, repeats)
    pairs = list(zip(readings, rows, strict=True))
    slowness = geometric_mean(reading.ms / row["their ms"] for reading, row in pairs)
    size = geometric_mean(len(reading.text.encode()) / row["their bytes"] for reading, row in pairs)
    passed = sum(map(passes, TRAPS, (reading.text for reading in peer.read(traps, 1))))
    print(f"{peer.name}: time {slowness:.2f} and size {size:.2f} of Playwright's; {passed} traps passed")


async def measure(base: str, repeats: int, with_traps: bool) -> dict[str, dict[str, float]]:
    async with open_browser(args=[real_pages.LOOPBACK_ONLY]) as browser:
        print(f"Chromium {browser.version}, 1440×900, medians of {repeats}\n")
        rows = {
            name: await measure_page(browser, base + path, repeats) for name, path in real_pages.PAGES.items()
        }
        print_pages(rows)
        if with_traps:
            ours, theirs = await read_traps(browser, trap_urls(base))
            passed = [sum(map(passes, TRAPS, map(str, texts))) for texts in (ours, theirs)]
            print(f"Traps: {passed[0]} of {len(TRAPS)}; Playwright {passed[1]}")
    return rows


def trap_urls(base: str) -> list[str]:
    return [f"{base}traps/{trap['page']}" for trap in TRAPS]


@click.command(help=__doc__)
@click.option("--repeats", default=7, show_default=True)
@click.option("--browser-use", "browser_use", help="The Python of an environment that has browser-use.")
@click.option("--browsergym", help="The Python of an environment that has browsergym-core.")
@click.option("--pages-only", is_flag=True, help="Leave out the traps and the other tools.")
def main(repeats: int, browser_use: str | None, browsergym: str | None, pages_only: bool) -> None:
    real_pages.fetch()
    with real_pages.serve() as base:
        rows = asyncio.run(measure(base, repeats, not pages_only))
        pages = [base + path for path in real_pages.PAGES.values()]
        for peer in [] if pages_only else installed_peers(browser_use, browsergym):
            print_peer(peer, list(rows.values()), pages, trap_urls(base), min(repeats, 3))


if __name__ == "__main__":
    main()
