"""Checking a reply, and asking for a better one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import orjson

from webwitness.errors import InputError
from webwitness.files.disk import parse_user_json
from webwitness.files.schema import validate
from webwitness.models.errors import InvalidReply
from webwitness.models.messages import Message, Reply, ReplyValidator, Request
from webwitness.models.quoting import quote

# Only wrappers around the whole reply. JSON picked out of prose might be something that the model quoted.
_WRAPPED = re.compile(
    r"\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?(.*)```|(.*))\s*", re.DOTALL | re.IGNORECASE
)
_LONGEST_PROBLEM = 600


def prompt(name: str, **values: str) -> str:
    text = (files("webwitness.models") / "prompts" / name).read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()


def checked(reply: Reply, request: Request, check: ReplyValidator | None) -> Reply:
    """Return the reply with its `value`, or raise `InvalidReply`."""
    if not reply.text.strip() and not reply.tool_calls:
        raise InvalidReply("the reply is empty")
    if request.schema is not None and not reply.tool_calls:
        reply = replace(reply, value=parse(reply.text, request.schema))
    if check:
        check(reply)
    return reply


def parse(text: str, schema: Mapping[str, Any]) -> Any:
    wrapped = _WRAPPED.fullmatch(text)
    assert wrapped
    try:
        value = parse_user_json(wrapped[1] or wrapped[2] or "null", Path("the reply"))
        value = _whole_numbers(value)
        validate(value, dict(schema), "the reply")
    except InputError as error:
        raise InvalidReply(str(error)[:_LONGEST_PROBLEM]) from None
    return value


def _whole_numbers(value: Any) -> Any:
    """JSON Schema takes 2.0 for an integer, and Python takes it for no index."""
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def schema_in_words(schema: Mapping[str, Any]) -> str:
    return prompt("json.txt", schema=orjson.dumps(schema).decode())


def with_correction(request: Request, reply: Reply, problem: str) -> Request:
    """The schema is spelled out, since a server that ignored it is a common cause."""
    parts = [prompt("correction.txt", problem=quote("problem", problem))]
    if request.schema is not None:
        parts.append(schema_in_words(request.schema))
    said = [Message("assistant", reply.text)] if reply.text.strip() else []
    return replace(request, messages=[*request.messages, *said, Message("user", parts)])
