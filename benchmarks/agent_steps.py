"""The harness's own time for a step, and how the prompt grows over 50 steps.

    python -m benchmarks.agent_steps [--modes text,som] [--rows 300]

A loopback server plays the model and answers at once. A step's time runs from one request's arrival there to
the next one's: it holds the SDK, the click, settling, storing the state and the logs, and the next prompt.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests.support.model_server import Calls, ModelServer
from webwitness.demo.server import serve
from webwitness.files.disk import write_json
from webwitness_recorder import AgentSettings, read_metrics, record

STEPS = 50
PAGE = """<!doctype html><title>Shop</title><h1>Shop</h1>
<button style="position:fixed;top:10px;right:10px;width:120px;height:40px"
  onclick="cart.textContent = `${++cart.dataset.n} items in the cart`">Add one</button>
<p id=cart data-n=0>The cart is empty</p><table><tr><th>Item<th>Price<th>Stock%s</table>"""
ROW = "<tr><td><a href=/item/{0}>Item {0}</a><td>${0}.99<td><label><input type=checkbox> Compare</label>"
THOUGHT = "The cart does not yet hold enough items, so I add another one."
REPLIES = {
    "text": Calls(("click_element", {"element_id": "1"}), text=THOUGHT),
    "tolokaforge": Calls(("browser", {"actions": [{"type": "click_at", "x": 945, "y": 37}]}), text=THOUGHT),
    "ax_tree": f"{THOUGHT} <action>click('1')</action>",
    "som": f"{THOUGHT} <action>click('1')</action>",
    "pixel": f"{THOUGHT} <action>mouse_click(1210, 30)</action>",
    "pixel_grid": f"{THOUGHT} <action>mouse_click(1210, 30)</action>",
    "browser_use": {"thinking": THOUGHT, "action": [{"click_element": {"index": 1}}]},
}


def measure(mode, rows, folder):
    (folder / "index.html").write_text(PAGE % "".join(map(ROW.format, range(rows))))
    arrivals = []
    with ModelServer() as server, serve(folder) as url:
        os.environ.update(server.environment)
        server.respond = lambda seen: arrivals.append(time.perf_counter()) or REPLIES[mode]
        write_json(
            folder / "tasks.json", [{"id": mode, "instruction": "Put 50 items in the cart.", "url": url}]
        )
        agent = AgentSettings(model="openai:test-model", mode=mode, max_steps=STEPS)
        [recording] = record(folder / "tasks.json", folder / "runs", agent=agent)
    assert re.search(rf"\b{STEPS} items in the cart", recording.run.observation(STEPS).text), recording
    steps = sorted(later - earlier for earlier, later in pairwise(arrivals))
    early, late = (len(server.requests[n - 1].system + server.requests[n - 1].text) for n in (5, STEPS))
    stages = read_metrics(recording.folder)["time"]
    parts = " | ".join(f"{stages[key] / STEPS:.3f}" for key in ("tool", "snapshot", "view"))
    times = f"{statistics.median(steps):.3f} | {steps[int(0.9 * len(steps))]:.3f}"
    return f"| `{mode}` | {rows} | {times} | {parts} | {early:,} | {late / early:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", default=",".join(REPLIES))
    parser.add_argument("--rows", default="10,300")
    options = parser.parse_args()
    print(
        "| Mode | Rows | Median s | 90th | Acting | State | View | Characters at step 5 | Step 50 / step 5 |"
    )
    print("|---" * 9 + "|")
    for rows in map(int, options.rows.split(",")):
        for mode in options.modes.split(","):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(mode, rows, Path(folder)), flush=True)
    if hasattr(os, "getloadavg"):
        print(f"\nLoad average over the last minute: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
