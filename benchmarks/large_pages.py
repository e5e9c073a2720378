"""How the observation's time and memory grow from a table of 10,000 rows to one of 100,000.

    uv run python -m benchmarks.large_pages

Memory is what the call allocates at its peak: in Python by tracemalloc, and in the renderer as the rise of
its peak resident size, which only Linux lets us reset and read.
"""

import asyncio
import re
import tracemalloc
from pathlib import Path
from statistics import median

from playwright.async_api import Browser

from benchmarks.observation import timed
from benchmarks.real_pages import LOOPBACK_ONLY
from webwitness_recorder import observe
from webwitness_recorder.browser.launch import open_browser


def table(rows: int) -> str:
    cells = (
        f"<tr><td>{n}<td><a href='/orders/{n}'>Order {n}</a><td>${n % 997}.50<td>Shipped" for n in range(rows)
    )
    return "<!doctype html><table><tr><th>No.<th>Order<th>Total<th>Status" + "".join(cells) + "</table>"


async def renderers(browser: Browser) -> list[Path]:
    processes = (await (await browser.new_browser_cdp_session()).send("SystemInfo.getProcessInfo"))[
        "processInfo"
    ]
    return [Path(f"/proc/{process['id']}") for process in processes if process["type"] == "renderer"]


def peak_mib(processes: list[Path]) -> float:
    return sum(int(re.search(r"VmHWM:\s+(\d+)", (p / "status").read_text())[1]) for p in processes) / 1024


async def measure(rows: int) -> dict[str, float]:
    async with open_browser(args=[LOOPBACK_ONLY]) as browser:
        page = await browser.new_page()
        await page.set_content(table(rows), timeout=300_000)
        await page.screenshot(timeout=300_000)
        processes = [process for process in await renderers(browser) if process.exists()]
        for process in processes:
            (process / "clear_refs").write_text("5")
        before = peak_mib(processes)
        tracemalloc.start()
        text = (await observe(page)).text
        python = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        if text.count("\n| ") != rows:
            raise SystemExit("rows are missing from the observation")
        memory = {"Python MiB": python} | (
            {"renderer MiB": peak_mib(processes) - before} if processes else {}
        )
        return {"ms": median([await timed(lambda: observe(page)) for _ in range(5)]), **memory}


async def main() -> None:
    small, large = await measure(10_000), await measure(100_000)
    for name in small:
        growth = large[name] / small[name]
        print(f"{name}: {small[name]:.0f} for 10,000 rows, {large[name]:.0f} for 100,000: {growth:.1f}×")


if __name__ == "__main__":
    asyncio.run(main())
