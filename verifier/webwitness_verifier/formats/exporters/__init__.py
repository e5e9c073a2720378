"""The formats of `export`. Importing this loads none of them.

Each is a function `(run, folder) -> notes`. It fills the empty folder, and says what the format lacked.
"""

from webwitness.errors import InputError

FORMATS = {
    "componentbench": "componentbench:write",
    "online-mind2web-v1": "mind2web:write_v1",
    "online-mind2web-v2": "mind2web:write_v2",
    "runner": "mind2web:write_runner",
    "universal-verifier": "fara:write",
}

_ALIASES = {"online-mind2web": "online-mind2web-v1", "fara": "universal-verifier"}


def usual_spelling(given: str) -> str:
    name = given.strip().lower().replace("_", "-")
    return _ALIASES.get(name, name)


def format_name(given: str) -> str:
    if (name := usual_spelling(given)) not in FORMATS:
        raise InputError(f"--format: {given!r} is not known; the formats are {', '.join(FORMATS)}")
    return name
