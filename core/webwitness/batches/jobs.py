"""One item of a batch, what became of it, and what does the work."""

import asyncio
import errno
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webwitness.errors import InputError

_NOTHING_CAN_BE_WRITTEN = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class BatchError(InputError):
    """No other item could succeed either, so the batch stops: there is no browser, say, or a wrong key."""


@dataclass(frozen=True)
class Job:
    """A worker touches no path but `folder` and `inputs`: on another machine, they point at copies."""

    name: str
    folder: Path
    """Where the work is written. It need not exist."""
    inputs: Mapping[str, Path] = field(default_factory=dict)
    """The files and folders that the work reads."""
    data: Any = None


@dataclass(frozen=True)
class Outcome:
    status: str
    """The word under which the progress bar counts it."""
    lines: tuple[str, ...] = ()
    """What to tell the user."""
    cost: float | None = None
    """US dollars spent just now, if known."""
    value: Any = None
    error: str | None = None


Slot = Callable[[Job], Awaitable[Outcome]]
"""Does one job at a time."""


class Worker(ABC):
    """Does jobs, several at a time. Until `open` it holds only settings, so that it can be sent elsewhere."""

    concurrency = 1
    """Jobs at a time on this machine, unless the batch says otherwise."""

    async def open(self) -> None:  # noqa: B027
        """Start what the jobs share. It is called where they run, and only if there are any."""

    async def close(self) -> None:  # noqa: B027
        """Called last, also after Ctrl-C and after a failure of `open`."""

    @abstractmethod
    async def run(self, job: Job) -> Outcome:
        """Do one job. It is cancelled at the time limit and by Ctrl-C."""

    def fail(self, job: Job, reason: str) -> Outcome:
        """`run` raised, ran out of time or was lost with its machine. Store that, if there is a place."""
        return Outcome("error", (f"{job.name}: error: {reason}",), error=reason)


async def run_job(worker: Worker, job: Job, time_limit: float | None) -> Outcome:
    """One job within its time limit, with whatever goes wrong turned into its outcome."""
    timer = asyncio.timeout(time_limit)
    try:
        async with timer:
            return await worker.run(job)
    except Exception as error:
        reason = f"it reached the time limit of {time_limit:g} s" if timer.expired() else reason_for(error)
    return worker.fail(job, reason)


def reason_for(error: BaseException) -> str:
    """One line on why an item failed. Raises the error again if it stops the whole batch."""
    if isinstance(error, BatchError) or (
        isinstance(error, OSError) and error.errno in _NOTHING_CAN_BE_WRITTEN
    ):
        raise error
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    text = str(error).strip().partition("\n")[0]
    return text if isinstance(error, InputError) else ": ".join(filter(None, (type(error).__name__, text)))
