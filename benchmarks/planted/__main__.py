"""How often the audit gives planted facts the right finding and cause.

    python -m benchmarks.planted [--pages 16] [--seed 0] [--keep FOLDER]

Each page is recorded in a real browser, given right and wrong verdicts in each arm, and audited.
"""

import argparse
import asyncio
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.planted.scoring import Scored, record_pages, score
from webwitness_recorder.browser.launch import open_browser


async def _record(folder: Path, seeds: range) -> None:
    async with open_browser() as browser:
        await record_pages(browser, folder, seeds)


def _print(scored: list[Scored]) -> None:
    print("| Format | Verdict | Planted | Findings | Right | Found instead |\n|---|---|---|--:|--:|---|")
    rows: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for one in scored:
        rows[one.arm, one.verdict, one.planted][one.found] += 1
    for (arm, verdict, planted), row in sorted(rows.items()):
        others = ", ".join(f"{count} `{found}`" for found, count in row.items() if found != planted)
        print(f"| {arm} | {verdict} | `{planted}` | {row.total()} | {row[planted]} | {others} |")
    wrong = [one for one in scored if one.planted != one.found]
    for one in {(one.name, one.arm): one for one in wrong}.values():
        print(one.name, one.made_by, one.arm, one.planted, one.found, one.reason, sep=" | ")
    right, facts = len(scored) - len(wrong), len({one.name for one in scored})
    print(f"\n{right} of {len(scored)} findings on {facts} facts right ({right / len(scored):.1%})")
    print(f"Invented losses: {sum(one.invents_loss for one in scored)}")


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
