"""The prompts and reply schemas, which are files beside this one."""

from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from webwitness.files.schema import load_schema
from webwitness.models import QUOTING_RULE


def prompt(name: str, **values: str) -> str:
    return _template(name).substitute(values, quoting=QUOTING_RULE)


def reply_schema(name: str) -> dict[str, Any]:
    return load_schema(__package__, name)


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, which shows where it was cut."""
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


@cache
def _template(name: str) -> Template:
    return Template((files(__package__) / "prompts" / f"{name}.md").read_text("utf-8").strip())
