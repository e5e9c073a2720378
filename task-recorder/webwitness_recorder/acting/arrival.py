"""Whether a field holds what was typed, however it has formatted it. Nothing here touches a browser."""

import re
import unicodedata
from decimal import Decimal

# A number that would change if it lost its sign or its point.
_DECIMAL = re.compile(r"-\d+|-?(\d{1,3}(,\d{3})+|\d*)\.\d+|-?\d+,\d\d?")
_BULLETS = "•●*"
# What a mask may drop or change: in words, and in a text with digits, such as a date or a price.
_SPACING = re.compile(r"[\s\-_]")
_SEPARATORS = re.compile(r"[\s\-_()/.,:+%$€£¥]")


def arrived(text: str, held: str, before: str = "") -> bool:
    """`before` is the value that the text was to replace."""
    text, held, before = map(_plain, (text, held, before))
    if text.split() == held.split():
        return True
    if not text.strip():
        # An emptied mask shows its pattern, a country's code or a zero.
        return not re.search(r"[1-9]", re.sub(r"^\+\d+", "", held)) and (
            held != before or not re.search(r"[^\W\d_]", held)
        )
    if _DECIMAL.fullmatch(text.strip()):
        return Decimal(re.sub(r",(?=\d\d?$)", ".", text.strip()).replace(",", "")) in _readings(held)
    digits = bool(re.search(r"\d", text))
    wanted, got, old = ((_SEPARATORS if digits else _SPACING).sub("", each) for each in (text, held, before))
    if len(wanted) == len(got) and all(b in (a, *_BULLETS) for a, b in zip(wanted, got, strict=True)):
        return True
    if wanted.isdigit() and _runs(text) == _runs(held):
        return True
    if old and before[-1].isalnum() and before[0] != "+" and got in (old + wanted, wanted + old):
        return False
    # A mask may add a country's code, empty decimals, a unit or a prefix, but runs no letter into the text.
    bare = re.sub(r"[.,]0{1,2}(?=\D*$)", "", held)
    if wanted.isdigit():
        code = r"\d{0,3}" if held.lstrip("(").startswith("+") else "0*"
        return any(re.fullmatch(rf"{code}{wanted}", re.sub(r"\D", "", each)) for each in (held, bare))
    return re.fullmatch(rf"(\S*[^\w\s] ?)?{re.escape(text.strip())}", held.strip()) is not None


def _plain(text: str) -> str:
    """An editor curls quotes, and pads lines with characters that have no width."""
    swaps = str.maketrans("‘’“”–—−", "''\"\"---", "\u200b\u200e\u200f\u2066\u2067\u2068\u2069\ufeff")
    return unicodedata.normalize("NFKC", text).casefold().translate(swaps)


def _runs(text: str) -> list[str]:
    return [run.lstrip("0") or "0" for run in re.findall(r"[^\W_]+", text)]


def _readings(held: str) -> set[Decimal]:
    """The numbers that a text may mean, with a point or with a comma before its decimals."""
    sign = "-" if re.match(r"\D*[-(]", held) else ""
    digits = re.sub(r"[^\d.,]", "", held).rstrip(".,")
    spellings = (digits.replace(",", ""), digits.replace(".", "").replace(",", "."))
    return {Decimal(sign + each) for each in spellings if re.fullmatch(r"\d*\.?\d+", each)}
