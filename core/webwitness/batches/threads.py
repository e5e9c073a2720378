"""Blocking work inside a batch. A thread cannot be killed, so it is asked to stop."""

import asyncio
import atexit
import os
import sys
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_GRACE = 2.0
# Ctrl-C can come between taking a lane and entering it, and that lane is never given back.
_EXIT_PATIENCE = 30.0

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
NATIVE_LANES = min(CORES, 4)
"""Threads that may be in `native_work` at once. More would only wait for Python's own lock."""

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)
_native = threading.Semaphore(NATIVE_LANES)


@atexit.register
def _await_native_work() -> None:
    """A thread that comes back from C++ while Python is exiting aborts the process."""
    for _ in range(NATIVE_LANES):
        _native.acquire(timeout=_EXIT_PATIENCE)


class Stopped(BaseException):
    """Not an Exception, so that no handler stores it as a failure of the judge."""


def checkpoint() -> None:
    """Call before each slow step and each write. It ends work that was given up on."""
    if (stop := _stop.get()) is not None and stop.is_set():
        raise Stopped


@contextmanager
def native_work() -> Iterator[None]:
    """Around calls into a C++ library. It does not nest. Call `checkpoint` often inside."""
    with _native:
        checkpoint()
        yield


async def in_thread(work: Callable[[], _Result]) -> _Result:
    """Run `work` in a thread. If this call is cancelled, the thread ends at its next `checkpoint`."""
    stop = threading.Event()
    result: Future[_Result] = Future()
    result.set_running_or_notify_cancel()
    ended = asyncio.Event()
    loop = asyncio.get_running_loop()

    def run() -> None:
        _stop.set(stop)
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(ended.set)

    # A daemon, or a request that hangs would keep the command from ending.
    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    try:
        await ended.wait()
    except asyncio.CancelledError:
        stop.set()
        with suppress(TimeoutError):  # Let a write that has begun finish.
            await asyncio.wait_for(ended.wait(), _GRACE)
        raise
    return result.result()


def run_blocking(work: Coroutine[Any, Any, _Result]) -> _Result:
    """`asyncio.run`, also where a loop already runs: in a notebook, or under Playwright's sync API.

    Not anyio's portal: on Ctrl-C it cancels every later await too, so no browser would be closed.
    """
    if not _loop_is_running():
        return _run(work)
    started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Task[Any] | None]] = Future()

    async def main() -> _Result:
        started.set_result((asyncio.get_running_loop(), asyncio.current_task()))
        return await work

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(_run, main())
        try:
            return result.result()
        except KeyboardInterrupt:
            loop, task = started.result()
            if task is not None and not result.done():
                loop.call_soon_threadsafe(task.cancel)
            raise


def _run(work: Coroutine[Any, Any, _Result]) -> _Result:
    factory = None
    if sys.platform == "win32":
        # Jupyter makes the default a loop that cannot start a program, such as Playwright's driver.
        factory = asyncio.ProactorEventLoop
    with asyncio.Runner(loop_factory=factory) as runner:
        return runner.run(work)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
