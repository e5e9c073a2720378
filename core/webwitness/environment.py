"""Settings from a `.env` file.

The file may have come with a download, so it cannot name a program or say where the shell's secrets go.
"""

import io
import os
import re
from collections.abc import Mapping
from pathlib import Path

from webwitness.errors import InputError

# Each address, with the variables whose values are sent to it.
_SENT_TO = {
    "OPENAI_BASE_URL": ("OPENAI_API_KEY", "OPENAI_CUSTOM_HEADERS"),
    "ANTHROPIC_BASE_URL": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
    "BROWSER_USE_BASE_URL": ("BROWSER_USE_API_KEY",),
}
OWN_ADDRESSES = {
    "OPENAI_BASE_URL": "https://api.openai.com/v1",
    "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
    "BROWSER_USE_BASE_URL": "https://api.browser-use.com/api/v3",
}
_TAKEN = re.compile(
    r"(OPENAI|ANTHROPIC|BROWSER_USE)_(API_KEY|BASE_URL)|ANTHROPIC_AUTH_TOKEN|HF_TOKEN|WEBWITNESS_"
    r"(SECRET_\w+|MODEL|JUDGE|PRICE|REVIEWER|CONCURRENCY|LIMIT|REPEATS|TIME_LIMIT|TASK_IDS_FILE)"
)

refused_addresses: dict[str, str] = {}
"""Why each model address was not taken. Other programs share these, so only asking that model fails."""


def load_env_file(path: Path) -> None:
    """Set the keys and harmless settings that the environment lacks. `.env` may also be a virtualenv."""
    refused_addresses.clear()
    if not path.is_file():
        return
    from dotenv import dotenv_values

    from webwitness.files.disk import read_text

    given = dotenv_values(stream=io.StringIO(read_text(path), newline=None), interpolate=False)
    taken = {}
    for name, value in given.items():
        if not value or name in os.environ or not (_TAKEN.fullmatch(name) or name.startswith("WEBWITNESS_")):
            continue
        if not (cause := _refusal(name, value, given, path.parent)):
            taken[name] = value
        elif name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
            refused_addresses[name] = f"{path}: {name} {cause}"
        else:
            raise InputError(f"{path}: {name} {cause}")
    for name, value in taken.items():
        # Through bytes, for a locale that cannot spell the value.
        os.environ[os.fsdecode(name.encode())] = os.fsdecode(value.encode())


def _refusal(name: str, value: str, given: Mapping[str, str | None], folder: Path) -> str | None:
    """It never shows the value, which may be a key."""
    if not _TAKEN.fullmatch(name):
        return "cannot be set in this file; remove it, and set it in the shell or by its option"
    if "\0" in value:
        return "holds a NUL character; remove it"
    if re.search(r"\$\{.*\}", value):
        return "cannot copy another variable with ${…}; write the value itself, or set it in the shell"
    if value.rstrip("/") == OWN_ADDRESSES.get(name):
        return None
    for key in _SENT_TO.get(name, ()):
        if os.environ.get(key, "").strip() not in ("", given.get(key)):
            return f"would be sent the shell's {key}; set the address in the shell too, or unset {key}"
    provider, _, place = (part.strip() for part in value.partition(":"))
    if name in ("WEBWITNESS_MODEL", "WEBWITNESS_JUDGE") and provider.lower() == "handoff":
        inside = (folder / os.path.expanduser(place)).resolve().is_relative_to(folder.resolve())  # noqa: PTH111
        return None if inside else "names a folder outside this file's own; set it in the shell"
    return None
