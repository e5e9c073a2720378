"""Folding text for comparison, while remembering where each character came from."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

_PUNCTUATION = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′ʼ´‹›", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—―−﹘", "-"),
        "⁄": "/",
        "×": "x",
        "٫": ".",
        "٬": ",",
    }
)
_NEEDS_WORK = re.compile(r"[^ -~\n]|\s\s|^\s|\s$|\^")
_ASCII_FILLING = bytes(code for code in range(1, 128) if not chr(code).isalnum())
_OTHER_FILLING = re.compile(r"[^\x00-\x7f](?<=[\W\d])")
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"


@dataclass(frozen=True)
class Folded:
    text: str
    """A run of white space is one space, or one line break if it held any."""
    starts: Sequence[int]
    ends: Sequence[int]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """The span of the original text that a span of the folded text came from."""
        return self.starts[start], self.ends[end - 1]


@lru_cache(maxsize=4096)
def fold(text: str) -> Folded:
    """Fold case, spacing, Unicode forms, quotes and dashes, and drop invisible characters."""
    if not _NEEDS_WORK.search(text):
        return Folded(text.lower(), range(len(text)), range(1, len(text) + 1))
    folded: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    before = " "
    for start, end in _clusters(text):
        piece = _fold_cluster(text[start:end])
        if not piece:
            continue
        for character in _separator(before, text[start], folded[-1] if folded else " ") + piece:
            if character.isspace() and (not folded or folded[-1].isspace()):
                if folded and character == "\n":
                    folded[-1] = "\n"
                continue
            # `m²`, `m^2` and `m2` are one unit. Only after a digit does being raised change the meaning.
            if character.isdecimal() and folded[-1:] == ["^"] and "".join(folded[-2:-1]).isalpha():
                del folded[-1], starts[-1], ends[-1]
            folded.append(character)
            starts.append(start)
            ends.append(end)
        before = text[start]
    return Folded("".join(folded).rstrip(), starts, ends)


def squeeze(text: str) -> bytes:
    """Only the letters, digits and NULs, folded. Far faster than `fold`, to rule a whole page out."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.replace("×", "x")).casefold()
        text = _OTHER_FILLING.sub(lambda match: str(unicodedata.decimal(match[0], "")), text)
    return text.encode().lower().translate(None, _ASCII_FILLING)


def _clusters(text: str) -> Iterator[tuple[int, int]]:
    """Each character with the marks that compose with it."""
    start = 0
    for index, character in enumerate(text):
        joins = unicodedata.combining(character) or "\u1160" <= character <= "\u11ff" or character in "ﾞﾟ"
        if index and not joins and unicodedata.category(character) != "Mc":
            yield start, index
            start = index
    if text:
        yield start, len(text)


@lru_cache(maxsize=8192)
def _fold_cluster(cluster: str) -> str:
    if cluster in "™℠":
        return f" {unicodedata.normalize('NFKC', cluster).lower()} "
    plain = unicodedata.normalize("NFKC", cluster.translate(_PUNCTUATION)).casefold().replace("i\u0307", "i")
    return "".join(map(_fold_character, unicodedata.normalize("NFC", plain).translate(_PUNCTUATION)))


def _fold_character(character: str) -> str:
    if character.isspace():
        return "\n" if character in "\n\r\t" else " "
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    invisible = unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"
    return "" if invisible else character


def _separator(before: str, character: str, last: str) -> str:
    """Unicode would fold `10³` to `103` and `1½` to `11/2`."""
    if character in _RAISED:
        return "" if before in _RAISED else "^"
    if not last.isdecimal() or not character.isnumeric() or (before.isdecimal() and character.isdecimal()):
        return ""
    if character in _LOWERED:
        return "" if before in _LOWERED else "_"
    return " " if _fold_cluster(character)[:1].isdecimal() else ""
