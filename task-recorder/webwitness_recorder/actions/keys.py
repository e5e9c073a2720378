"""Keys as people write them (`ctrl+A`, `Esc`, `Page Down`), and as Playwright names them."""

import re
import string
from collections.abc import Sequence

_MODIFIERS = ("Control", "Shift", "Alt", "Meta", "ControlOrMeta")
_NAMED = (
    *_MODIFIERS,
    *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "CapsLock", "ContextMenu"),
    *("Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
    *("Minus", "Equal", "Comma", "Period", "Slash", "Backslash", "Backquote", "NumpadEnter"),
    *(f"F{number}" for number in range(1, 13)),
    *(f"Key{letter}" for letter in string.ascii_uppercase),
    *(f"Digit{digit}" for digit in string.digits),
)
_KEYS = {
    **{name.lower(): name for name in _NAMED},
    **{side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    **dict.fromkeys(("cmd", "command", "win", "super"), "Meta"),
    "ctrl": "Control",
    "option": "Alt",
    "return": "Enter",
    "esc": "Escape",
    "del": "Delete",
    "spacebar": "Space",
    "pgup": "PageUp",
    "pgdn": "PageDown",
}
# A plus sign is the key itself where it stands first or follows another.
_PLUS = re.compile(r"(?<=[^+])\+(?=.)")


def chords(keys: str | Sequence[str]) -> list[str]:
    """What to press, in turn. Raises ValueError for a key that does not exist."""
    presses: list[str] = []
    held: list[str] = []
    for entry in [keys] if isinstance(keys, str) else keys:
        for name in map(_name, _PLUS.split(entry)):
            # ["Control", "a"] means the same as "Control+a": nobody presses Control by itself first.
            if name in _MODIFIERS:
                held.append(name)
                continue
            shortcut = held and "Shift" not in held and len(name) == 1
            presses.append("+".join([*held, name.lower() if shortcut else name]))
            held = []
    return [*presses, "+".join(held)] if held else presses


def _name(key: str) -> str:
    if len(key) == 1:
        return key
    name = _KEYS.get(re.sub(r"[\s_-]", "", key).lower()) or key.strip()
    if name not in _NAMED and len(name) != 1:
        # The value stays out of the message: it may be a password that was meant for `type`.
        raise ValueError(
            "key: is not a key such as Enter, Tab, ArrowDown or Control+a; text is typed, not pressed"
        )
    return name


def held_keys(keys: str | Sequence[str]) -> list[str]:
    """Each key of the chords by itself."""
    return [key for chord in chords(keys) for key in _PLUS.split(chord)]


def is_shortcut(keys: Sequence[str]) -> bool:
    """Whether a list is one chord, such as `["CTRL", "C"]`, rather than keys to press in turn."""
    modifiers = [_KEYS.get(key.lower()) for key in keys[:-1]]
    return all(name in _MODIFIERS for name in modifiers) and not set(modifiers) <= {"Shift"}
