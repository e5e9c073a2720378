"""How often the audit gives planted facts the right finding and cause.

    python -m benchmarks.planted [--pages 16] [--seed 0] [--keep FOLDER]

Each page is recorded in a real browser, verified by the local judge with real OCR, and audited.
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.planted.scoring import Scored, record_pages, score
from webwitness_recorder.browser.launch import open_browser


async def _record(folder: Path, seeds: range) -> None:
    async with open_browser() as browser:
        await record_pages(browser, folder, seeds)


def _print(scored: list[Scored]) -> None:
    print("| Format | Planted | Facts | Right | Found instead |\n|---|---|--:|--:|---|")
    for arm in ("screenshot", "dom"):
        pairs = Counter((one.planted[arm], one.found[arm]) for one in scored)
        for planted in sorted({planted for planted, _ in pairs}):
            row = {found: count for (truth, found), count in pairs.items() if truth == planted}
            others = ", ".join(f"{count} `{found}`" for found, count in row.items() if found != planted)
            print(f"| {arm} | `{planted}` | {sum(row.values())} | {row.get(planted, 0)} | {others} |")
    wrong = [one for one in scored if one.planted != one.found]
    right = len(scored) - len(wrong)
    for one in wrong:
        print(one.name, one.made_by, one.planted, one.found, *one.reasons, sep=" | ")
    print(f"\n{right} of {len(scored)} facts right in both formats ({right / len(scored):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0, help="of the first page")
    parser.add_argument("--keep", type=Path, help="a folder for the runs; those already in it are used again")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.pages)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        asyncio.run(_record(folder, seeds))
        _print(score(folder, seeds))


main()
