"""The command-line options of a batch. Importing this loads nothing heavy."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from webwitness.batches.settings import Batch

_COUNT = click.IntRange(min=1)
_OPTIONS: dict[str, dict[str, Any]] = {
    "concurrency": {"type": _COUNT, "default": 1, "metavar": "N", "help": "Tasks at a time (default 1)."},
    "limit": {"type": _COUNT, "metavar": "N", "help": "Only the first N tasks."},
    "task-ids-file": {
        "type": click.Path(path_type=Path, readable=False),
        "metavar": "FILE",
        "help": "Only the tasks whose ids this file lists.",
    },
    "repeats": {"type": _COUNT, "metavar": "N", "help": "N attempts at each task, named ID, ID@2, ID@3, …"},
    "time-limit": {
        "type": click.FloatRange(min=0, min_open=True),
        "metavar": "SECONDS",
        "help": "End a task as an error after this long.",
    },
    "ray-address": {"metavar": "ADDRESS", "help": "Run the tasks on this Ray cluster."},
}


def batch_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the batch's options, as one argument `batch`."""

    @functools.wraps(command)
    def with_batch(**options: Any) -> None:
        values = {name: options.pop(name) for name in (option.replace("-", "_") for option in _OPTIONS)}
        ids_file = values.pop("task_ids_file")
        batch = Batch(**values, task_ids=ids_file and _read_ids(ids_file), progress_bar=True)
        command(batch=batch, **options)

    decorated: Callable[..., None] = with_batch
    for name, settings in reversed(_OPTIONS.items()):
        variable = f"WEBWITNESS_{name.replace('-', '_').upper()}"
        decorated = click.option(f"--{name}", envvar=variable, **settings)(decorated)
    return decorated


def _read_ids(path: Path) -> list[str]:
    from webwitness.tasks.readers.ids import read_ids

    return read_ids(path)
