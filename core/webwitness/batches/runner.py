"""Working through a batch's jobs."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from webwitness.batches.jobs import Job, Outcome, Slot, Worker, reason_for, run_job
from webwitness.batches.progress import progress_bar
from webwitness.batches.settings import Batch
from webwitness.errors import InputError


async def run_batch(
    jobs: Sequence[Job],
    worker: Worker,
    batch: Batch,
    progress: Callable[[str], object] = lambda line: None,
    *,
    skipped: int = 0,
    prepare: Callable[[Job], None] = lambda job: None,
) -> list[Outcome]:
    """Return an outcome for each job, in their order. Only a BatchError or a full disk stops the rest.

    `skipped` is the number of items that needed no job, for the progress bar. `prepare` is called just before
    each job, and always on this machine.
    """
    if not jobs:
        return []
    outcomes: dict[int, Outcome] = {}
    queue = enumerate(jobs)

    async def work(slot: Slot, advance: Callable[[Outcome], None]) -> None:
        for index, job in queue:
            try:
                prepare(job)
            except (InputError, OSError) as error:
                # Not `worker.fail`: the folder may still hold earlier work, which is not this job's to mark.
                outcome = Worker.fail(worker, job, reason_for(error))
            else:
                outcome = await slot(job)
            outcomes[index] = outcome
            for line in outcome.lines:
                progress(f"[{len(outcomes)}/{len(jobs)}] {line}")
            advance(outcome)

    # Jobs that share the cores would each take longer against their limit.
    count = batch.concurrency or (1 if batch.ray_address or batch.time_limit else worker.concurrency)
    async with _slots(worker, batch, min(count, len(jobs)), progress) as slots:
        with progress_bar(len(jobs), skipped, wanted=batch.progress_bar) as advance:
            try:
                async with asyncio.TaskGroup() as group:
                    for slot in slots:
                        group.create_task(work(slot, advance))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None
    return [outcomes[index] for index in range(len(jobs))]


def _slots(
    worker: Worker, batch: Batch, count: int, progress: Callable[[str], object]
) -> AbstractAsyncContextManager[list[Slot]]:
    if batch.ray_address is None:
        return _local_slots(worker, batch.time_limit, count)
    from webwitness.batches.cluster import cluster_slots

    return cluster_slots(batch.ray_address, worker, batch.time_limit, count, progress)


@asynccontextmanager
async def _local_slots(worker: Worker, time_limit: float | None, count: int) -> AsyncIterator[list[Slot]]:
    try:
        await worker.open()
        yield [lambda job: run_job(worker, job, time_limit)] * count
    finally:
        await worker.close()
