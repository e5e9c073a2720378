"""How a command ends once its work is done."""

from collections.abc import Iterable

import click

from webwitness.terminal import print_error


def end(problems: Iterable[str], exit_code: int) -> None:
    for problem in problems:
        print_error(problem)
    if exit_code:
        raise click.exceptions.Exit(exit_code)
