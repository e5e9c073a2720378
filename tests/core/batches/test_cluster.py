"""A real cluster of two nodes. benchmarks/cluster.py does the same with `record` and `verify`."""

import asyncio
import os
import socket

import pytest

from tests.support.ray_cluster import ENVIRONMENT, two_nodes
from webwitness import Batch, InputError
from webwitness.batches.jobs import Job, Outcome, Worker
from webwitness.batches.runner import run_batch
from webwitness.files.disk import write_file

os.environ |= ENVIRONMENT
pytest.importorskip("ray")


class Shouter(Worker):
    """On the node that is not the head, it says where it is and then hangs."""

    async def run(self, job):
        text = job.inputs["text"].read_bytes()
        if os.environ["TEST_NODE"] != "head":
            write_file(job.folder / "half", b"")
            job.data.touch()
            await asyncio.Event().wait()
        while not job.data.exists():
            await asyncio.sleep(0.05)
        write_file(job.folder / "loud/text", text.upper())
        return Outcome("done")


async def test_the_job_of_a_lost_node_is_done_on_another(tmp_path):
    hanging = tmp_path / "hanging"
    jobs = [Job(name, tmp_path / "out" / name, {"text": tmp_path / name}, hanging) for name in "abcd"]
    for name in "abc":
        (tmp_path / name).write_text(name)
    said = []
    with two_nodes() as (head, other):
        batch = Batch(concurrency=2, ray_address=head.address)
        running = asyncio.create_task(run_batch(jobs, Shouter(), batch, said.append))
        while not hanging.exists() and not running.done():
            await asyncio.sleep(0.05)
        other.kill()
        outcomes = await running

    assert [outcome.error for outcome in outcomes] == [None] * 3 + [
        f"{tmp_path / 'd'}: No such file or directory"
    ]
    assert sum("its Ray worker was lost" in line for line in said) == 1
    files = sorted(path for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert [path.read_text() for path in files] == ["A", "B", "C"]


async def test_a_dead_address_is_refused_at_once(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        batch = Batch(ray_address=f"127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(InputError, match=r"cannot reach a Ray cluster at .*refused"):
            await run_batch([Job("a", tmp_path)], Shouter(), batch)
