"""How a command ends when its input is bad or it is stopped."""

import atexit
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from webwitness.errors import InputError
from webwitness.terminal import print_error, print_progress


@contextmanager
def clean_ending() -> Iterator[None]:
    """One line and an exit code, in place of a traceback."""
    try:
        yield
    except BaseException as error:
        if _is_interrupt(error):
            # Python waits for OCR before it exits, and another signal then would abort it.
            for number in (signal.SIGINT, signal.SIGTERM):
                atexit.register(signal.signal, number, signal.SIG_IGN)
            print_progress("Interrupted. What was done is kept, and the same command resumes.")
            raise click.exceptions.Exit(130) from None
        # click ends quietly when a pager closes the pipe.
        if isinstance(error, BrokenPipeError) or not isinstance(error, InputError | OSError):
            raise
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        print_error(named or error)
        raise click.exceptions.Exit(2) from None


def _is_interrupt(error: BaseException | None) -> bool:
    """A library that is interrupted, as while it is imported, may raise an error of its own."""
    seen: set[int] = set()
    while error is not None and id(error) not in seen and not isinstance(error, click.exceptions.Exit):
        seen.add(id(error))
        if isinstance(error, KeyboardInterrupt) or (
            isinstance(error, BaseExceptionGroup) and error.subgroup(KeyboardInterrupt)
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


@contextmanager
def terminate_as_interrupt() -> Iterator[None]:
    """Schedulers and `timeout` stop a command with SIGTERM."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(number: int, frame: Any) -> None:
        # Under asyncio, SIGINT's handler cancels the work in good order.
        handler = signal.getsignal(signal.SIGINT)
        (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)

    before = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
