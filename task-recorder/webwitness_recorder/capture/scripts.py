"""The JavaScript that is sent to the browser."""

from functools import cache
from importlib.resources import files

import orjson

from webwitness.secrets.names import LONGEST_NAME, SECRET_AUTOCOMPLETE, SECRET_NAME

# One scope, in this order: later files use what earlier ones declare.
_WORLD = (
    "world",
    "secrets",
    "sheets",
    "styles",
    "sight",
    "ink",
    "covers",
    "generated",
    "marks",
    "controls",
    "pictures",
    "composites",
    "captions",
    "editors",
    "looks",
    "canvases",
    "runs",
    "text",
    "walk",
    "boxes",
    "leaves",
    "group",
    "columns",
    "grids",
    "tables",
    "render",
    "reference",
    "watch",
    "clipboard",
    "pdfs",
    "api",
)


@cache
def world_script() -> str:
    """Defines `webwitness` in an isolated world, unless it is there."""
    patterns = {"SECRET_NAME": SECRET_NAME, "SECRET_AUTOCOMPLETE": SECRET_AUTOCOMPLETE}
    given = [
        f'const {name} = new RegExp({orjson.dumps(text).decode()}, "i");' for name, text in patterns.items()
    ]
    parts = [*given, f"const LONGEST_NAME = {LONGEST_NAME};", *map(_read, _WORLD)]
    return 'globalThis.webwitness?.claim || (() => {"use strict";\n' + "\n".join(parts) + "})();"


@cache
def hooks_script() -> str:
    return _read("hooks")


def _read(name: str) -> str:
    return (files(__package__) / "js" / f"{name}.js").read_text(encoding="utf-8")
