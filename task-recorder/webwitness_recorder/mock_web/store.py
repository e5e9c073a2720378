"""The JSON store that a task's pages read and write, with the calls of Tolokaforge's JSON DB."""

import copy
import re
from functools import lru_cache
from typing import Any

from jsonpath_ng import Fields, Index
from jsonpath_ng.ext.parser import parse

# Checks are written against Tolokaforge's whole environment, which holds the store under these names.
WRAPPERS = ("db", "agent")

_ADD_PATH = re.compile(
    r"""(?P<parent>.+)(?:\.-|\[-\]|\[(?P<quote>['"])(?P<quoted>[^'"]+)(?P=quote)\])"""
    r"""|(?:(?P<before>.+)\.)?(?P<key>[^.\[\]/$*'"]+)"""
)


class Store:
    def __init__(self, initial: dict[str, Any]) -> None:
        self.data = copy.deepcopy(initial)
        self.version = 0

    def call(self, method: str, name: str, body: Any) -> Any:
        """The reply to a page's request, or None if there is no such call. Raises ValueError."""
        if method == "GET":
            return {"state": self.data, "dump": {"data": self.data, "version": self.version}}.get(name)
        if method not in ("POST", "PUT", "PATCH") or name not in ("state", "query", "update", "reset"):
            return None
        if not isinstance(body, dict):
            raise ValueError("the body must be a JSON object")
        if name == "query":
            results = [match.value for match in find(body.get("jsonpath"), self.data)]
            return {"results": results, "count": len(results)}
        if name == "update":
            self.data = _updated(self.data, body.get("ops"))
        else:
            self.data = body if name == "reset" or method == "PUT" else self.data | body
        self.version += 1
        return {"status": "ok", "version": self.version}


def find(path: object, data: object) -> list[Any]:
    """The matches of a JSONPath. Raises ValueError if it is none."""
    if not isinstance(path, str):
        raise ValueError("the path must be text, such as $.orders[0].total")
    expression = _parsed(path)
    try:
        return list(expression.find(data))
    except (TypeError, KeyError, IndexError, AttributeError):
        return []  # The library trips where the data has another shape than the path expects.


@lru_cache(maxsize=1024)
def _parsed(path: str) -> Any:
    try:
        return parse(path)
    except Exception:  # Its lexer and its extensions raise several unrelated kinds.
        raise ValueError(f"{path!r} is not a JSONPath, such as $.orders[0].total") from None


def _updated(data: dict[str, Any], operations: object) -> dict[str, Any]:
    """All of the operations, or none."""
    if not isinstance(operations, list) or not all(isinstance(each, dict) for each in operations):
        raise ValueError("'ops' must be a list of objects with 'op', 'path' and 'value'")
    data = copy.deepcopy(data)
    for operation in operations:
        kind, path, value = operation.get("op"), operation.get("path"), operation.get("value")
        if kind in ("add", "replace") and "value" not in operation:
            raise ValueError(f"{kind} needs a 'value'")
        if kind == "add":
            _add(data, path, value)
        elif kind in ("replace", "remove"):
            matches = find(path, data)
            if not matches and kind == "replace":
                raise ValueError(f"nothing is at {path}")
            # From the end, so that a removal does not move the items still to go.
            for match in reversed(matches):
                holder, key = _place(match)
                if kind == "replace":
                    holder[key] = copy.deepcopy(value)
                else:
                    del holder[key]
        else:
            raise ValueError("'op' must be add, replace or remove")
    return data


def _add(data: dict[str, Any], path: object, value: object) -> None:
    """Set a key of an object, or append to a list: `$.orders.-`."""
    parts = _ADD_PATH.fullmatch(path) if isinstance(path, str) else None
    if parts is None:
        raise ValueError("the path of an add must end in a key, as $.cart.total, or append, as $.orders.-")
    parent, key = parts["parent"] or parts["before"] or "$", parts["quoted"] or parts["key"]
    kinds = (dict, list) if key else (list,)
    holders: list[Any] = [match.value for match in find(parent, data) if isinstance(match.value, kinds)]
    if not holders:
        raise ValueError(f"no {'object or list' if key else 'list'} is at {parent}")
    for holder in holders:
        if isinstance(holder, list):
            holder.append(copy.deepcopy(value))
        else:
            holder[key] = copy.deepcopy(value)


def _place(match: Any) -> tuple[Any, Any]:
    step, holder = match.path, match.context and match.context.value
    if isinstance(step, Fields) and isinstance(holder, dict):
        return holder, step.fields[0]
    if isinstance(step, Index) and isinstance(holder, list):
        return holder, step.indices[0]
    raise ValueError("the path must lead to a key of an object or an item of a list")
