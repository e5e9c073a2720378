"""Can MiniWoB++ be solved with what a model is shown and the tools that it is given?

    uv run python -m benchmarks.miniwob_tools [--seeds 1,2,3] [--out RUNS] [KIND ...]

A policy written for each kind of task reads the viewport view and the hints, and calls Zip's tools. The
reward is the page's own, before its discount for time. This measures the tools, and no model.
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from benchmarks.miniwob_tools.episodes import play
from benchmarks.miniwob_tools.policies import POLICIES
from tests.support.miniwob_pages import serving_pages
from webwitness_recorder.browser.launch import open_browser


async def measure(kinds, seeds, folder):
    solved = 0
    print(f"| Task | Reward on seeds {', '.join(map(str, seeds))} | Tools |\n|---|---|---|")
    async with open_browser() as browser:
        with serving_pages() as pages:
            for kind in kinds:
                episodes = [await play(browser, pages, kind, POLICIES[kind], seed, folder) for seed in seeds]
                rewards = ", ".join(error or f"{reward:.2g}" for reward, _, error in episodes)
                tools = sorted({tool for _, used, _ in episodes for tool in used})
                print(f"| {kind} | {rewards} | {', '.join(tools)} |", flush=True)
                solved += all((reward or 0) > 0 for reward, _, _ in episodes)
    print(f"\n{solved} of {len(kinds)} kinds have a positive reward on every seed")
    return solved == len(kinds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND")
    parser.add_argument("--seeds", default=[1, 2, 3], type=lambda text: list(map(int, text.split(","))))
    parser.add_argument("--out", type=Path, help="keep the runs in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = measure(options.kinds or sorted(POLICIES), options.seeds, options.out or Path(scratch))
        raise SystemExit(0 if asyncio.run(work) else 1)
