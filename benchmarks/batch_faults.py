"""Kill `record` and `verify` at random moments, crash the browser, and count what was lost or done twice.

    python -m benchmarks.batch_faults [--kills 50] [--crashes 10] [--interrupts 5] [--verify-kills 10]

The site counts visits, so work done twice shows even if it leaves no file.
"""

import argparse
import json
import os
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.batch_site import STATES_PER_TASK, family, serve, start, verdicts, write_rubrics, write_tasks
from webwitness import InputError, open_run

COUNTS = ("lost or changed", "done twice", "damaged", "attempts destroyed", "processes left behind")


class Ledger:
    """What must never change again, checked after every fault."""

    def __init__(self, runs, visits):
        self.runs, self.visits = runs, visits
        self.finished = {}
        self.attempts = set()
        self.wrong = Counter(dict.fromkeys(COUNTS, 0))

    def check(self):
        stored = set()
        for path in [*self.runs.glob("*/run.json"), *self.runs.glob(".earlier/*/*/run.json")]:
            stored.add(path.read_bytes())
            try:
                run = open_run(path.parent)
                for name in run.files:
                    run.read_file(name)
            except InputError:
                self.wrong["damaged"] += 1
                continue
            if run.status == "finished":
                self.wrong["damaged"] += len(run.states) != STATES_PER_TASK
                self.wrong["done twice"] += ".earlier" in path.parts
                self.finished.setdefault(run.task.id, (path.read_bytes(), self.visits[run.task.id]))
        self.wrong["attempts destroyed"] += len(self.attempts - stored)
        self.attempts = stored
        for name, (content, visits) in self.finished.items():
            path = self.runs / name / "run.json"
            self.wrong["lost or changed"] += not path.exists() or path.read_bytes() != content
            self.wrong["done twice"] += self.visits[name] != visits


def wait_until(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.01)


def survivors(processes, patience):
    """How many outlive the command. They are then killed."""
    deadline = time.monotonic() + patience
    while (alive := [*filter(running, processes)]) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in alive:
        with suppress(psutil.Error):
            process.kill()
    return len(alive)


def running(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def crash_browser(process):
    for child in family(process):
        with suppress(psutil.Error):
            words = " ".join(child.cmdline())
            if "--remote-debugging-pipe" in words and "--type=" not in words:
                child.kill()
                return True
    return False


def disturb_record(folder, url, visits, faults, chance):
    ledger, landed = Ledger(folder / "runs", visits), Counter()
    words = ("record", folder / "tasks.json", "--out", ledger.runs, "--concurrency", 2)
    pace = 1.0
    for fault in faults:
        # Always more to do than one round can finish.
        write_tasks(folder / "tasks.json", url, count := len(ledger.finished) + 8)
        before = visits.total()
        process = start(*words, start_new_session=True, preexec_fn=hear_ctrl_c)
        began = time.monotonic()
        if fault != "crash" and chance.random() < 0.2:
            time.sleep(chance.uniform(0.3, pace))  # While it plans, or starts the browser.
        else:
            goal = before + chance.randint(1, 4)
            wait_until(lambda goal=goal: visits.total() >= goal, process)
            pace = time.monotonic() - began
            time.sleep(chance.uniform(0, pace / 4))
        processes = family(process)
        if process.poll() is None:
            if fault == "crash":
                landed[fault] += crash_browser(process)
            else:
                os.killpg(process.pid, signal.SIGINT) if fault == "Ctrl-C" else process.kill()
                landed[fault] += 1
        process.wait()
        ledger.wrong["processes left behind"] += survivors(processes, 30 if fault == "kill" else 2)
        ledger.check()
    assert start(*words).wait() == 0
    ledger.check()
    ledger.wrong["lost or changed"] += count - len(ledger.finished)
    earlier = len(list(ledger.runs.glob(".earlier/*/*")))
    print(f"record: {count} tasks, {earlier} earlier attempts kept, faults {dict(landed)}")
    return count, ledger.wrong


def disturb_verify(folder, count, kills, chance):
    results = folder / "results"
    words = ("verify", folder / "runs", "--rubrics", write_rubrics(folder / "rubrics", count))
    wrong, kept, landed = Counter({"lost or judged twice": 0, "damaged": 0}), {}, 0
    for kill in [*[True] * kills, False]:
        process = start(*words, "--out", results, "--concurrency", 2)
        if kill:
            goal = len(list(results.glob("*/comparison.json"))) + chance.randint(1, 3)
            wait_until(lambda goal=goal: len(list(results.glob("*/comparison.json"))) >= goal, process)
            time.sleep(chance.uniform(0, 0.3))
            if process.poll() is None:
                process.kill()
                landed += 1
        process.wait()
        now = {path: (path.stat().st_ino, path.read_bytes()) for path in results.glob("*/*.json")}
        wrong["lost or judged twice"] += sum(now.get(path) != file for path, file in kept.items())
        for _, content in now.values():
            try:
                json.loads(content)
            except ValueError:
                wrong["damaged"] += 1
        kept = now
    found = verdicts(results)
    wrong["wrong or missing verdicts"] = sum(
        found.get(str(number), [None])[0] != [("scored", number % 3 == 2)] * 2 for number in range(count)
    )
    print(f"verify: {count} runs, {landed} kills")
    return wrong


def hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"kills": 50, "crashes": 10, "interrupts": 5, "verify-kills": 10, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    faults = ["kill"] * options.kills + ["crash"] * options.crashes + ["Ctrl-C"] * options.interrupts
    chance.shuffle(faults)
    with tempfile.TemporaryDirectory() as name, serve() as (url, visits):
        # A browser that is killed cannot clear its profile away.
        os.environ["TMPDIR"] = name
        count, wrong = disturb_record(Path(name), url, visits, faults, chance)
        print(dict(wrong), flush=True)
        also = disturb_verify(Path(name), count, options.verify_kills, chance)
        print(dict(also))
    raise SystemExit(bool(wrong.total() + also.total()))


if __name__ == "__main__":
    main()
