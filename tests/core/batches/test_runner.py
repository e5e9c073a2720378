import asyncio
import errno
import io
import threading

import pytest

from webwitness import Batch, InputError
from webwitness.batches.jobs import BatchError, Job, Outcome, Worker
from webwitness.batches.runner import run_batch
from webwitness.batches.threads import checkpoint, in_thread


class Calls(Worker):
    """Each job's data is the coroutine function to call."""

    def __init__(self):
        self.log = []

    async def open(self):
        self.log.append("open")

    async def close(self):
        self.log.append("close")

    async def run(self, job):
        self.log.append(job.name)
        return Outcome("done", (job.name,), cost=0.25, value=await job.data())


def jobs(**functions):
    return [Job(name, None, data=function) for name, function in functions.items()]


async def fine():
    return 1


def raising(error):
    async def work():
        raise error

    return work


async def test_no_more_jobs_run_at_once_than_asked_and_outcomes_keep_their_order():
    running, counts = set(), []
    both = asyncio.Barrier(2)

    def job(number):
        async def work():
            running.add(number)
            await both.wait()
            counts.append(len(running))
            running.remove(number)
            return number

        return Job(str(number), None, data=work)

    outcomes = await run_batch([*map(job, range(6))], Calls(), Batch(concurrency=2))
    assert ([outcome.value for outcome in outcomes], max(counts)) == ([*range(6)], 2)


@pytest.mark.parametrize(
    ("batch", "most"), [(Batch(), 3), (Batch(concurrency=2), 2), (Batch(time_limit=60), 1)]
)
async def test_a_workers_own_concurrency_gives_way_to_the_users_and_to_a_time_limit(batch, most):
    worker, running, counts = Calls(), [], []
    worker.concurrency = 3

    async def work():
        running.append(None)
        await asyncio.sleep(0)
        counts.append(len(running))
        running.pop()

    await run_batch(jobs(a=work, b=work, c=work, d=work), worker, batch)
    assert max(counts) == most


async def test_one_bad_item_never_stops_the_rest():
    def prepare(job):
        if job.name == "locked":
            raise PermissionError(errno.EACCES, "Permission denied", "runs/locked")

    said = []
    work = jobs(
        bug=raising(KeyError("x")),
        own=raising(TimeoutError()),
        hung=asyncio.Event().wait,
        locked=fine,
        last=fine,
    )
    await run_batch(work, Calls(), Batch(time_limit=0.05), said.append, prepare=prepare)
    assert said == [
        "[1/5] bug: error: KeyError: 'x'",
        "[2/5] own: error: TimeoutError",
        "[3/5] hung: error: it reached the time limit of 0.05 s",
        "[4/5] locked: error: runs/locked: Permission denied",
        "[5/5] last",
    ]


@pytest.mark.parametrize("error", [BatchError("wrong key"), OSError(errno.ENOSPC, "No space left on device")])
async def test_what_would_fail_every_item_stops_the_batch_in_good_order(error):
    worker = Calls()
    with pytest.raises(type(error)):
        await run_batch(
            jobs(slow=asyncio.Event().wait, bad=raising(error), never=fine), worker, Batch(concurrency=2)
        )
    assert worker.log == ["open", "slow", "bad", "close"]


async def test_nothing_is_started_for_no_jobs():
    worker = Calls()
    assert (await run_batch([], worker, Batch()), worker.log) == ([], [])


async def test_a_thread_that_was_given_up_on_ends_at_its_checkpoint():
    ended = threading.Event()

    def work():
        try:
            while not ended.wait(0.005):
                checkpoint()
        finally:
            ended.set()

    (outcome,) = await run_batch(jobs(a=lambda: in_thread(work)), Calls(), Batch(time_limit=0.05))
    assert (outcome.status, ended.wait(10)) == ("error", True)


async def test_a_terminal_gets_a_bar_with_counts_and_cost(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    await run_batch(jobs(a=fine, b=fine, c=raising(KeyError())), Calls(), Batch(progress_bar=True), skipped=4)
    assert "7/7" in terminal.getvalue()
    assert "4 skipped, 2 done, 1 error, $0.50" in terminal.getvalue()


def test_ids_are_chosen_before_the_limit_in_the_lists_own_order():
    assert Batch(task_ids=["d", "B", "c"], limit=2).select("abbcd", str, "list") == ["b", "b", "c"]
    with pytest.raises(InputError, match="list: no task has the id 'x'"):
        Batch(task_ids=["x"]).select("abc", str, "list")


@pytest.mark.parametrize(
    "settings", [{"concurrency": 0}, {"limit": 1.5}, {"time_limit": float("nan")}, {"task_ids": "abc"}]
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Batch(**settings)
