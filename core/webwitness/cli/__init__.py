"""The `webwitness` command group. Its commands come from entry points and load only when named."""

import atexit
import gc
import io
import signal
import sys
import threading
from collections import UserDict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import click

from webwitness.environment import load_env_file
from webwitness.errors import InputError
from webwitness.terminal import print_error, print_progress


class _Commands(UserDict[str, Any]):
    """Entry points by name. click lists them, and suggests one for a misspelt name, without loading any."""

    def __getitem__(self, name: str) -> Any:
        return self.data[name].load()


class _Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _clean_ending():  # --help loads every command.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _terminate_as_interrupt(), _clean_ending():
            return super().invoke(ctx)


@contextmanager
def _clean_ending() -> Iterator[None]:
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
def _terminate_as_interrupt() -> Iterator[None]:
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


@click.group(
    cls=_Group,
    commands=_Commands({entry.name: entry for entry in entry_points(group="webwitness.commands")}),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="webwitness")
def main() -> None:
    """Record what a browser agent saw, and verify the run from screenshots and from DOM text.

    \b
      webwitness demo
      webwitness record tasks.json --out runs
      webwitness rubric freeze rubrics
      webwitness verify runs --rubrics rubrics --out results
      webwitness audit results
      webwitness report results --open

    Settings and keys may be in the environment or in ./.env.

    Exit codes: 0 done, whatever the verdicts; 1 some items ended in error or are pending; 2 bad input;
    130 interrupted.
    """
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows defaults to a code page that cannot hold most pages' text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Parsing pages makes many short-lived objects. At the default, collecting takes a quarter of an audit.
    gc.set_threshold(50_000)
    load_env_file(Path(".env"))
