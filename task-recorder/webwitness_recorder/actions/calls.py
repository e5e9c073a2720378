"""Finding calls such as `click('42')` in a model's reply. They are parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from webwitness_recorder.actions.table import ActionError

_THOUGHT = re.compile(r"<(think|thinking)>.*?</\1>", re.DOTALL)
_TAGGED = re.compile(r"<action>(.*?)(?:</action>|\Z)", re.DOTALL)
_FENCED = re.compile(r"```(?:[\w-]*[ \t]*\n)?(.*?)```", re.DOTALL)
_CALL = re.compile(r"(?<![\w.])([A-Za-z_][\w.]*)\(")
_LINE_START = re.compile(r"[\s>*`-]*(\d+[.)]\s*)?(actions?\W{1,4})?[\s`]*", re.IGNORECASE)
_TOKEN = re.compile(r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[()]""", re.DOTALL)
_JSON_WORDS = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def find_calls(reply: str, known: Collection[str]) -> list[Call]:
    """The calls in the last `<action>` tag, else in the last code block that has some, else in the prose.

    In prose, calls that begin a line count. Failing those the last known one does, since a model that
    thinks aloud names calls that it then decides against.
    """
    reply = _THOUGHT.sub("", reply)
    marked = _TAGGED.findall(reply)[-1:] or [part for part in _FENCED.findall(reply) if _CALL.search(part)]
    text = marked[-1] if marked else reply
    found = list(_sources(text))
    chosen = [(name, source) for name, source, leads in found if leads]
    chosen = chosen or [(name, source) for name, source, _ in found if name in known][-1:]
    return [_parse(name, source) for name, source in chosen]


def _sources(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each call's name and text, and whether it begins a line or follows a call that does."""
    position, leads = 0, False
    while start := _CALL.search(text, position):
        line = text.rfind("\n", 0, start.start()) + 1
        follows = leads and not text[position : start.start()].strip(" \t;,")
        leads = follows or (line >= position and bool(_LINE_START.fullmatch(text, line, start.start())))
        depth, position = 0, len(text)
        for token in _TOKEN.finditer(text, start.end() - 1):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0:
                position = token.end()
                break
        yield start[1], text[start.start() : position], leads


def _parse(name: str, source: str) -> Call:
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as the `\d` in 'C:\docs'.
            call = ast.parse(source, mode="eval").body
        if isinstance(call, ast.Call) and all(keyword.arg for keyword in call.keywords):
            keywords = {str(keyword.arg): _literal(keyword.value) for keyword in call.keywords}
            return Call(name, tuple(map(_literal, call.args)), keywords)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    cause = "its arguments must be plain numbers, lists, or text in matching quotes"
    raise ActionError(f"cannot read the call to {name[:40]}: {cause}", "invalid")


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Name) and node.id in _JSON_WORDS:
        return _JSON_WORDS[node.id]
    if isinstance(node, ast.List | ast.Tuple):
        return list(map(_literal, node.elts))
    return ast.literal_eval(node)
