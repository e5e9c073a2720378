"""Record and verify on a two-node Ray cluster, kill a node midway, and compare with the same work in-process.

python -m benchmarks.batch_cluster [--tasks 24]
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.batch_site import serve, start, verdicts, write_rubrics, write_tasks
from tests.support.ray_cluster import ENVIRONMENT, two_nodes


def on_cluster(words, out, done, count):
    """Kill the second node once a third of the work is done."""
    with two_nodes() as (head, other), tempfile.TemporaryFile("w+") as log:
        process = start(*words, "--out", out, "--concurrency", 2, "--ray-address", head.address, stderr=log)
        while len(list(out.glob(f"[!.]*/{done}"))) < count // 3 and process.poll() is None:
            time.sleep(0.05)
        other.kill()
        code = process.wait()
        log.seek(0)
        lost = (said := log.read()).count("its Ray worker was lost")
    print(f"{words[0]} on Ray: exit {code}, {lost} job(s) lost with the node and started again", flush=True)
    assert code == 0 and lost, said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=24)
    count = parser.parse_args().tasks
    os.environ |= ENVIRONMENT
    with tempfile.TemporaryDirectory() as name, serve() as (url, _):
        folder = Path(name)
        record = ("record", write_tasks(folder / "tasks.json", url, count))
        rubrics = write_rubrics(folder / "rubrics", count)

        def verify(place):
            return "verify", folder / place / "runs", "--rubrics", rubrics

        on_cluster(record, folder / "ray/runs", "run.json", count)
        on_cluster(verify("ray"), folder / "ray/results", "comparison.json", count)
        again = start(*verify("ray"), "--out", folder / "ray/results", stderr=subprocess.PIPE, text=True)
        reused = again.communicate()[1].count("both arms reused")
        assert start(*record, "--out", folder / "here/runs", "--concurrency", 2).wait() == 0
        assert start(*verify("here"), "--out", folder / "here/results").wait() == 0
        there, here = (verdicts(folder / place / "results") for place in ("ray", "here"))
    equal = sum(there.get(name) == found for name, found in here.items())
    print(f"{equal} of {count} runs have the same verdicts, reasons and citations in both arms")
    print(f"{reused} of Ray's results were reused by an in-process verify")
    raise SystemExit(not equal == reused == count)


if __name__ == "__main__":
    main()
