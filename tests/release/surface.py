"""What programs can rely on today, in the words of promised.txt: each name with its traits."""

import ast
import dataclasses
import inspect
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import click

from tests.support.public import PACKAGES, contexts, python_page_rows, reachable_classes
from webwitness_recorder.integrations.own_agents.runs import OwnRun, SyncOwnRun

# Attributes that other pages of the manual name. Those of docs/python.md are read from it.
ON_OTHER_PAGES = {
    "Task": ["id", "instruction", "url", "script", "viewport", "extra"],
    "Observation": ["text", "url", "title", "events", "warnings", "lines", "controls"],
    "Changes": ["text"],
    "StepRuntime": ["step", "close"],
    "OwnRun": ["step", "finish"],
    "SyncOwnRun": ["step"],
    "Capture": ["observation", "screenshot"],
}
# Public for annotations and isinstance. Their constructors are not promised, so they can gain fields.
ONLY_RETURNED = ("Run", "Recording", "Verification", "Audit", "Report", "Conversion")


def surface():
    return dict([*_names(), *_agentlab(), *_attributes(), *_commands()])


def _names():
    for module in map(import_module, [*PACKAGES, "webwitness.models"]):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name, None)
            if inspect.isclass(value) and issubclass(value, Exception):
                yield path, ["exception"]
            elif value is not None and name in ONLY_RETURNED:
                yield path, ["class"]
            elif value is not None:
                kind = "class" if inspect.isclass(value) else "function"
                yield from _callable(path, kind, value)


def _callable(path, kind, value):
    parameters = [each for each in inspect.signature(value).parameters.values() if each.name != "self"]
    needs = [f"needs {each.name}" for each in parameters if _is_required(each)]
    yield path, [f"async {kind}" if inspect.iscoroutinefunction(value) else kind, *needs]
    for position, each in enumerate(parameters, 1):
        traits = {
            each.POSITIONAL_ONLY: [f"position {position}", "only by position"],
            each.POSITIONAL_OR_KEYWORD: [f"position {position}"],
            each.KEYWORD_ONLY: ["only by keyword"],
        }
        if not each.name.startswith("_"):
            yield f"{path}({each.name})", traits.get(each.kind, [each.kind.description])


def _is_required(parameter):
    variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not variadic


def _agentlab():
    """From its source, since AgentLab cannot be installed beside the tests' packages.

    Only our own fields are seen. AgentLab's come before them, so they have no position to promise.
    """
    module = "webwitness_recorder.agentlab"
    body = ast.parse(Path(find_spec(module).origin).read_text("utf-8")).body
    (names,) = (node.value for node in body if ast.unparse(node).startswith("__all__ ="))
    for node in body:
        if isinstance(node, ast.ClassDef) and node.name in ast.literal_eval(names):
            fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
            fields = [each for each in fields if "ClassVar" not in ast.unparse(each.annotation)]
            needs = [f"needs {each.target.id}" for each in fields if each.value is None]
            yield f"{module}.{node.name}", ["class", *needs]
            for each in fields:
                yield f"{module}.{node.name}({each.target.id})", ["only by keyword"]


def _attributes():
    classes = {kind.__name__: kind for kind in reachable_classes([OwnRun.step]) | {OwnRun, SyncOwnRun}}
    rows = [(name, attributes) for (name,), attributes in python_page_rows("What the functions return")]
    for name, attributes in [*rows, *ON_OTHER_PAGES.items()]:
        kind = classes.get(name, object)
        fields = [each.name for each in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
        for attribute in attributes:
            if inspect.isfunction(method := getattr(kind, attribute, None)):
                yield from _callable(f"{name}.{attribute}", "method", method)
            elif attribute in (*dir(kind), *fields):
                yield f"{name}.{attribute}", ["attribute"]


def _commands():
    for context in contexts():
        path, parameters = context.command_path, context.command.get_params(context)
        arguments = [each for each in parameters if isinstance(each, click.Argument)]
        # No caller types an argument's name, so it goes by its place.
        names = {each: [f"argument {place}"] for place, each in enumerate(arguments, 1)}
        names |= {each: each.opts + each.secondary_opts for each in parameters if each not in arguments}
        yield path, ["command", *(f"needs {names[each][0]}" for each in names if each.required)]
        for parameter, spellings in names.items():
            for name in spellings:
                yield f"{path} {name}", _traits(parameter)


def _traits(parameter):
    traits = ["flag" if getattr(parameter, "is_flag", False) else "value"]
    if parameter.multiple or parameter.nargs == -1:
        traits.append("repeatable")
    if parameter.envvar:
        traits.append(f"from {parameter.envvar}")
    if isinstance(parameter.type, click.Choice):
        traits += ["only a choice", *(f"takes {choice}" for choice in parameter.type.choices)]
    return traits
