"""JSON, JSON Lines and YAML that people wrote."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
import yaml

from webwitness.errors import InputError
from webwitness.files.disk import check_depth, parse_user_json
from webwitness.files.limits import MAX_DEPTH, MAX_VALUES

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+]?[0-9]+)?")
_YAML_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


def parse_json_values(text: str, path: Path) -> list[tuple[int, Any]]:
    """The one value of a JSON file or each value of JSON Lines, with its line. The content decides which."""
    # Not splitlines: JSON may hold U+2028 and its like unescaped.
    lines = [(number, line) for number, line in enumerate(re.split(r"\r\n?|\n", text), 1) if line.strip()]
    if len(lines) > 1 and _is_json(lines[0][1]):
        return [(number, parse_user_json(line, path, number)) for number, line in lines]
    return [(1, parse_user_json(text, path))]


def parse_foreign_json(text: str, path: Path, first_line: int = 1) -> Any:
    """JSON as other programs write it: Python's may hold NaN, and half of an emoji that was cut off."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        try:
            value = json.loads(text, parse_constant=lambda name: None)
            value = orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            return parse_user_json(text, path, first_line)
    check_depth(value, path)
    return value


def parse_yaml(
    text: str, path: Path, is_text: Callable[[str], bool] = lambda key: False, top_is_text: bool = False
) -> list[Any]:
    """Each document of a YAML file, as JSON values. Plain values under a key that `is_text` stay as typed.

    YAML 1.1 would read `007` as 7, `no` as false and `12:30` as 750. Here they are text.
    """
    try:
        _check_events(text, path)
        nodes = yaml.compose_all(text, yaml.CSafeLoader)
        values = [_value(node, path, is_text, top_is_text, 0) for node in nodes]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        tabbed = mark and re.match(r" *\t", _YAML_BREAK.split(text)[: mark.line + 1][-1])
        cause = "it is indented with a tab; use spaces" if tabbed else error.problem
        raise InputError(f"{path}: not valid YAML{place}: {cause}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    return [value for value in values if value is not None]


def _is_json(text: str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True


def _check_events(text: str, path: Path) -> None:
    """Work from events: building the tree first would recurse in C, and aliases can multiply a small file."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    total = 0
    lines = _YAML_BREAK.split(text)
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent) and not event.style and (end := event.end_mark):
            rest = lines[min(end.line, len(lines) - 1)][end.column : end.column + 3]
            if re.match(" #[0-9]", rest):
                raise InputError(
                    f"{path}: line {end.line + 1}: YAML would drop the text from the # on, as a comment; "
                    "put the value in quotes"
                )
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise InputError(f"{path}: nested too deeply: the limit is {MAX_DEPTH} levels")
        if total > MAX_VALUES:
            raise InputError(f"{path}: too large: with its aliases it holds over {MAX_VALUES:,} values")


def _value(node: yaml.Node, path: Path, is_text: Callable[[str], bool], as_text: bool, depth: int) -> Any:
    place = f"{path}: line {node.start_mark.line + 1}"
    if depth > MAX_DEPTH:
        raise InputError(f"{place}: nested too deeply: the limit is {MAX_DEPTH} levels")
    if not node.tag.startswith("tag:yaml.org,2002:") or "python/" in node.tag:
        raise InputError(f"{place}: the YAML tag {node.tag!r} is not read")
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _plain(node.value, as_text)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, path, is_text, as_text, depth + 1) for item in node.value]
    fields: dict[str, Any] = {}
    for key, item in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{place}: a key must be text")
        if key.value in fields:
            raise InputError(f"{path}: line {key.start_mark.line + 1}: the key {key.value!r} appears twice")
        fields[key.value] = _value(item, path, is_text, is_text(key.value), depth + 1)
    merged = fields.pop("<<", [])
    for defaults in merged if isinstance(merged, list) else [merged]:
        if not isinstance(defaults, dict):
            raise InputError(f"{place}: << must name a mapping")
        fields = {**defaults, **fields}
    return fields


def _plain(text: str, as_text: bool) -> Any:
    if as_text:
        return None if text in ("", "~", "null") else text
    if _WHOLE.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return _WORDS.get(text.lower(), text)
