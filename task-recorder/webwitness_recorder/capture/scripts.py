"""The JavaScript that is sent to the browser."""

from functools import cache
from importlib.resources import files

# One scope, in this order: later files use what earlier ones declare.
_WORLD = (
    "world",
    "sheets",
    "styles",
    "sight",
    "ink",
    "covers",
    "generated",
    "marks",
    "controls",
    "pictures",
    "canvases",
    "runs",
    "text",
    "walk",
    "boxes",
    "leaves",
    "group",
    "tables",
    "render",
    "reference",
    "watch",
    "api",
)


@cache
def world_script() -> str:
    """Defines `webwitness` in an isolated world, unless it is there."""
    return 'globalThis.webwitness?.claim || (() => {"use strict";\n' + "\n".join(map(_read, _WORLD)) + "})();"


@cache
def hooks_script() -> str:
    return _read("hooks")


def _read(name: str) -> str:
    return (files(__package__) / "js" / f"{name}.js").read_text(encoding="utf-8")
