"""Removing known secrets from text before it is written."""

import html
import re
from typing import Any
from urllib.parse import quote as url_quote

MASK = "•"
# Replacing "7" or "ab" everywhere would destroy the evidence. A field that holds one is masked anyway.
MIN_LENGTH = 4


class Secrets:
    """The secrets met so far, in each spelling that a page or a stored file gives them."""

    def __init__(self) -> None:
        self._patterns: dict[str, re.Pattern[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def add(self, secret: str) -> bool:
        """Return whether the secret is new, in which case earlier files need redacting again."""
        if len(secret.strip()) < MIN_LENGTH or secret in self._patterns:
            return False
        self._patterns[secret] = re.compile("".join(map(_spellings, secret)))
        # Longest first, or a secret that holds another would be left half readable.
        self._patterns = dict(sorted(self._patterns.items(), key=lambda item: -len(item[0])))
        return True

    def redact(self, text: str) -> str:
        """The mask is as long as the secret, which keeps the layout's character offsets right."""
        for secret, pattern in self._patterns.items():
            text = pattern.sub(MASK * len(secret), text)
            # A message or a page may shorten a text in the middle of a secret.
            if "…" in text and secret[:MIN_LENGTH] in text:
                for length in range(len(secret) - 1, MIN_LENGTH - 1, -1):
                    text = text.replace(f"{secret[:length]}…", f"{MASK * length}…")
        return text

    def redact_json(self, value: Any) -> Any:
        """Redact every string value, bar `type`, which is the format's own word."""
        if isinstance(value, str):
            return self.redact(value)
        if isinstance(value, dict):
            return {key: item if key == "type" else self.redact_json(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.redact_json(item) for item in value]
        return value

    def redact_html(self, markup: str) -> str:
        """Redact text and attribute values, so that a password such as `table` breaks no tag."""
        if not any(pattern.search(markup) for pattern in self._patterns.values()):
            return markup
        return re.sub(r'(?<=>)[^<]+|(?<==")[^"]*(?=")', lambda match: self.redact(match[0]), markup)


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
    forms = {
        character,
        f"\\{character}",
        html.escape(character),
        encoded,
        encoded.lower(),
        url_quote(encoded),
    }
    if character == " ":
        forms.add("+")
    return "(?:" + "|".join(map(re.escape, sorted(forms, key=len, reverse=True))) + ")"
