"""Can the recorder set and read the widgets of real component libraries?

    uv run python -m benchmarks.widgets [--library mui] [--widget slider] [--verbose]

Each page shows one widget. A script sets it, aiming by its visible label, and the page's own state says
whether it did. Then a rule reads the value from the observation, and the same rule from Playwright's AI
snapshot. If the script missed, the page sets the widget itself first. The first run needs npm.
"""

import argparse
import asyncio
import json
from textwrap import indent

from benchmarks.widgets.building import LIBRARIES, built
from benchmarks.widgets.cases import CASES, case_of
from benchmarks.widgets.trials import try_widget
from webwitness_recorder.browser.launch import open_browser

# Most of a trial is waiting for the page to settle.
AT_ONCE = 2


async def widgets_of(browser, url):
    async with await browser.new_page() as page:
        await page.goto(url)
        return await page.evaluate("widgets")


def tell(name, url, case, trial, verbose):
    faults = {"QUIETLY WRONG": trial.quiet, "not set": not trial.set, "not read": not trial.read}
    if not any(faults.values()):
        return
    print(f"{name}: {', '.join(fault for fault, found in faults.items() if found)}", flush=True)
    if not verbose:
        return
    parts = [f"page: {url}", f"script: {json.dumps(case.script)}", *(f"error: {e}" for e in trial.errors)]
    sights = {}
    if not trial.set:
        parts.append(f"state: {json.dumps(trial.after_script.state)}, wanted {json.dumps(case.state)}")
        sights["observation after the script"] = trial.after_script.observation
    if not trial.read:
        sights[f"observation with the state {json.dumps(case.state)}"] = trial.when_right.observation
    for title, observation in sights.items():
        lines = [*(f"event: {event}" for event in observation.events), *(x.raw for x in observation.lines)]
        parts += [f"{title}:", indent("\n".join(lines), "    ")]
    print(indent("\n".join(parts), "    "), end="\n\n", flush=True)


def print_table(trials):
    print("\n| Library | Widgets | Quietly wrong | Set | Read | Read from Playwright's snapshot |")
    print("|---|--:|--:|--:|--:|--:|")
    every = [trial for own in trials.values() for trial in own]
    for library, own in {**trials, "All": every}.items():
        counts = [sum(getattr(trial, key) for trial in own) for key in ("set", "read", "in_snapshot")]
        shares = " | ".join(f"{count} ({count / len(own):.0%})" for count in counts)
        print(f"| {library} | {len(own)} | {sum(trial.quiet for trial in own)} | {shares} |")


async def measure(pages, widgets, verbose):
    turns = asyncio.Semaphore(AT_ONCE)

    async def one(library, widget):
        url, case = f"{pages[library]}?{widget}", case_of(library, widget)
        async with turns:
            trial = await try_widget(browser, url, case)
        tell(f"{library} {widget}", url, case, trial, verbose)
        return trial

    trials = {}
    async with open_browser() as browser:
        for library, url in pages.items():
            if own := [widget for widget in await widgets_of(browser, url) if widget in widgets]:
                trials[library] = await asyncio.gather(*(one(library, widget) for widget in own))
    return trials


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--library", action="append", choices=LIBRARIES, help="may be repeated")
    parser.add_argument("--widget", action="append", choices=CASES, metavar="KIND", help="may be repeated")
    parser.add_argument("--verbose", action="store_true", help="print each miss's error and observation")
    options = parser.parse_args()
    pages = {library: built(library) for library in options.library or LIBRARIES}
    if not (trials := asyncio.run(measure(pages, options.widget or CASES, options.verbose))):
        parser.error("none of these libraries has such a widget")
    print_table(trials)
    raise SystemExit(0 if all(trial.set and trial.read for own in trials.values() for trial in own) else 1)
