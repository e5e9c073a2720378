"""Finding the product's commands and public names, for the tests of the manual and of the promises."""

import dataclasses
import inspect
import re
from functools import cache
from importlib import import_module
from typing import get_args

import click

from tests.support.manual import ROOT
from webwitness.cli import main

PACKAGES = ["webwitness", "webwitness_recorder", "webwitness_verifier"]


def contexts(command=main, name="webwitness", parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from contexts(command.get_command(context, child), child, context)


@cache
def public_names():
    modules = map(import_module, PACKAGES)
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def reachable_classes(others=()):
    """The public classes, and those that the public names or `others` return or hold."""
    found, waiting = set(), [*public_names().values(), *others]
    while waiting:
        item = waiting.pop()
        waiting += get_args(item)
        if inspect.isfunction(item):
            waiting.append(inspect.signature(item).return_annotation)
        elif dataclasses.is_dataclass(item) and item not in found:
            found.add(item)
            waiting += (field.type for field in dataclasses.fields(item))
    return found | set(filter(inspect.isclass, public_names().values()))


def python_page_rows(section):
    """The names in the first two cells of each row of a table in docs/python.md."""
    page = (ROOT / "docs/python.md").read_text("utf-8")
    text = dict(re.findall(r"(?s)## ([^\n]+)\n(.*?)(?=\n## |$)", page))[section]
    cells = (line.split("|")[1:3] for line in text.splitlines() if line.startswith("| `"))
    return [[re.findall(r"`(\w+)", cell) for cell in row] for row in cells]
