"""Printing: data to stdout, progress and errors to stderr, and outside text as nothing but text."""

import logging
import re
import sys
from typing import TYPE_CHECKING

import click

from webwitness.secrets.masks import Secrets

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 200


def one_line(text: object) -> str:
    """Spell out control characters, with which a page could move the cursor or forge a line."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def console(stderr: bool = False) -> "Console":
    """A console that reads no markup in strings. Pass outside text through `one_line` too."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def _safe(message: object) -> str:
    return one_line(Secrets().redact(str(message)))


def _make_safe(record: logging.LogRecord) -> bool:
    record.msg, record.args = _safe(record.getMessage()), None
    return True


log = logging.getLogger("webwitness")
"""For the notes and warnings of library code. Whoever handles them gets one line, without secrets."""
log.addFilter(_make_safe)


def print_progress(message: object) -> None:
    click.echo(_safe(message), err=True)


def print_error(message: object) -> None:
    print_progress(f"Error: {message}")


def print_json(value: object) -> None:
    import orjson

    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))
