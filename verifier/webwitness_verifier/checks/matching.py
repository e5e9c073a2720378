"""Finding a rubric's text in other text. Every span is a pair of offsets into the text as it was given."""

import re
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex as timed

from webwitness.errors import InputError
from webwitness_verifier.checks.folding import fold, squeeze

Span = tuple[int, int]

# What stands for a secret. Its length says nothing.
MASK = re.compile("•{4,}")
CURRENCY = "$¢£¤¥֏؋৳฿៛₠-⃀"
# Scripts that put no space between words, and Hangul, whose particles attach to them.
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003ffff]"
)
_NUMBER = r"\d+(?:[.,:]\d+|[ ']\d{3}(?!\d))*"
_TOKEN = re.compile(rf"(?P<number>{_NUMBER})|\S")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d*)(\.\d+)?")
_NUMBER_ENDS = r"(?:(?<!\d)|(?=(?:[.,]00?)?(?![.,:]?\d|'\d{3})))"
_NUMBER_GOES_BACK = re.compile(r"(?:\d[.,:']?|(?<![^\s(])\.|\^[-+]?|\d_)\Z")
_NEGATIVE = re.compile(rf"(?:(?<![^\s(\[:=*\"'~])-[{CURRENCY}]?|(?<!\d)(?<!\d )[{CURRENCY}]-)\Z")
_FIRST_GROUP = re.compile(r"(?<![\w.,:/-])\d{1,3}(?: \d{3})* \Z")
_LOOSE_FIRST_GROUP = re.compile(r"(?<![\w.,:/-])\d{1,3} ?, ?\Z")
_MULTIPLE = re.compile(r"[ -]?(?:hundred|thousand|[mb]illion|trillion|lakh|crore|dozen|[mb]l?n|mio|tn)s?\b")
_PRICE_MULTIPLE = re.compile(r" ?(?:k|mm?|b|mil)\b(?!-)")
_DATE_OR_FRACTION = re.compile(r"(?<![\w/.-])(?:\d{1,4}([-/])\d\d?\1\d{1,4}|\d+/\d+)(?![\d/])")
_COMMAS = re.compile(r"(?<=\[)[\d.-]+(?:,[\d.-]+)+(?=])|\d+(?:,\d+){2,}")
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d\d)*(?:,\d{3})+")
# An email address, a file's name, a host or a ticket's code.
_IDENTIFIER = re.compile(r"\w[\w.+-]*(?:@\w|\.[a-z]{2})|[A-Za-z]+-\d")
_LOOK_BACK = 40
_PATTERN_SECONDS = 2


@dataclass(frozen=True)
class Phrase:
    """Text or a regular expression from a rubric."""

    source: str
    regex: bool = False
    loose: bool = False
    """For OCR, which drops and invents spaces. A space between two digits still counts."""
    partial: bool = False
    """For a search by hand, which may match a part of a word or a number."""
    masks: bool = False
    """Whether a match may take in a mask, as a quote may. A check's may not, since that proves no value."""
    unless: timed.Pattern[str] | None = None
    """A match does not count if this matches where it starts."""

    def __str__(self) -> str:
        return f'pattern "{self.source}"' if self.regex else f'"{self.source}"'

    def spans(self, text: str) -> Iterator[Span]:
        """Each match that cuts no number and, unless this is a regular expression, no word."""
        if self.partial:
            source = self.source if self.regex else re.escape(fold(self.source).text.replace("\n", " "))
            return _in_time(self.source, _search_parts(source, text))
        pattern = compile_regex(self.source) if self.regex else _compile_text(self.source, self.loose)
        spans = _in_time(self.source, _search(pattern, text, words=not self.regex, loose=self.loose))
        if unless := self.unless:
            spaced = text.replace("\xa0", " ")
            spans = (span for span in spans if not unless.match(spaced, span[0]))
        if self.masks or "••••" not in text:
            return spans
        masks = [mask.span() for mask in MASK.finditer(text)]
        return (span for span in spans if not any(span[0] < end and start < span[1] for start, end in masks))

    @property
    def keys(self) -> tuple[bytes, ...]:
        """What `squeeze` leaves of any text that has a match. Nothing is known of a regular expression."""
        return () if self.regex else _keys(self.source)

    def may_match(self, squeezed: bytes) -> bool:
        return all(key in squeezed for key in self.keys)

    def find(self, text: str) -> Span | None:
        return next(self.spans(text), None)

    def equals(self, text: str) -> bool:
        """Whether the text says this and no more, bar a label's trailing `:` or `*`."""
        text = bare_label(text)
        phrase = Phrase(self.source if self.regex else bare_label(self.source), self.regex, self.loose)
        if not fold(phrase.source).text:
            return not fold(text).text
        span = phrase.find(text)
        return span is not None and not fold(text[: span[0]] + text[span[1] :]).text


def bare_label(label: str) -> str:
    return re.sub(r"[\s:*：＊]+\Z", "", label) or label


def same_shape(example: str, span: Span, text: str) -> list[Span]:
    """Where `text` has what `example` has at `span`, but with any numbers: `$500` for `$412`."""
    start, end = span
    # A rubric's bare `412` is a price if the page writes it as one.
    before = re.search(rf"[{CURRENCY}] ?\Z", example[max(0, start - 2) : start])
    after = None if before else re.match(rf" ?[%{CURRENCY}](?! ?\d)", example[end:])
    shape = fold((before[0] if before else "") + example[start:end] + (after[0] if after else "")).text
    if not re.search(r"\d", shape):
        return []
    spans = _search(_compile_shape(shape), text, words=True, loose=False)
    # A list's own numbering is no rival.
    return [(start, end) for start, end in spans if start or not re.match(r"[.)]\s", text[end:])]


@lru_cache(maxsize=1024)
def compile_regex(source: str, whole_numbers: bool = True) -> timed.Pattern[str]:
    """Raises `re.error`. The pattern's own characters are folded, since the text is."""
    re.compile(source)
    flags = re.match(r"(?:\(\?[aimsux]+\))*", source)
    assert flags
    body = re.sub(
        r"\\[\x00-\x7f]|\\?([^\x00-\x7f]+)",
        lambda match: re.escape(fold(match[1]).text or " ") if match[1] else match[0],
        source[flags.end() :],
    )
    comment_end = "\n" if "x" in flags[0] else ""
    end = _NUMBER_ENDS if whole_numbers else ""
    return timed.compile(f"{flags[0]}(?:{body}{comment_end}){end}", timed.IGNORECASE)


@lru_cache(maxsize=1024)
def _keys(source: str) -> tuple[bytes, ...]:
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(\d\.\d*?)0+(?!\d)", r"\1 ", fold(source).text))
    return tuple(map(squeeze, words))


@lru_cache(maxsize=1024)
def _compile_text(source: str, loose: bool) -> timed.Pattern[str]:
    text = fold(source).text.replace("\n", " ")
    priced = bool(re.search(f"[{CURRENCY}]", text))
    tokens = list(_TOKEN.finditer(text))
    parts = [_number(token[0], priced, loose) if token["number"] else re.escape(token[0]) for token in tokens]
    return timed.compile(_join(tokens, parts, loose) + _NUMBER_ENDS)


@lru_cache(maxsize=1024)
def _compile_shape(shape: str) -> timed.Pattern[str]:
    if re.fullmatch(_NUMBER, shape):
        # With no unit to go by, a count is no rival of a rating or a time.
        tail = r":\d+" if ":" in shape else r"\.\d+" if "." in shape else ""
        return timed.compile(rf"(?<![{CURRENCY}])\d+(?:,\d+)*{tail}{_NUMBER_ENDS}")
    tokens = list(_TOKEN.finditer(shape))
    parts = [_NUMBER if token["number"] else re.escape(token[0]) for token in tokens]
    return timed.compile(_join(tokens, parts, loose=False))


def _number(number: str, priced: bool, loose: bool) -> str:
    def mark(character: str) -> str:
        return rf" ?{character} ?" if loose else character

    if not (plain := _GROUPED.fullmatch(number)):
        return re.sub(r"[.,:]", lambda match: mark(re.escape(match[0])), number)
    digits, decimals = re.sub(r"\D", "", plain[1]), (plain[2] or "")[1:]
    # A plain space parts thousands only where the rubric groups them too: `88 412` may be two numbers.
    separator = mark("[,']") + ("" if digits == plain[1] else r"|\s")
    whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", lambda _: f"(?:{separator})?", digits)
    point = mark(r"\.")
    if decimals in ("", "0", "00"):
        return rf"{whole}(?:{point}00?)?" if decimals else rf"{whole}(?:{point}00)?"
    if len(decimals.removesuffix("0")) > 1:
        return f"{whole}{point}{decimals}"
    # 3.1 and 3.10 are different versions, but the same price.
    price = f"{whole}{point}{decimals[0]}0?"
    if priced:
        return price
    return rf"(?:(?<=[{CURRENCY}] ?){price}|{price}(?= ?[{CURRENCY}])|{whole}{point}{decimals})"


def _join(tokens: list[re.Match[str]], parts: list[str], loose: bool) -> str:
    """Spacing counts between two letters and between two digits, and after a leading minus sign."""
    joined = parts[:1]
    for index in range(1, len(tokens)):
        left, right = tokens[index - 1], tokens[index]
        spaced = left.end() < right.start()
        if left["number"] and right["number"]:
            gap = r"\s"
        elif index == 1 and left[0] in "-." and not spaced:
            gap = ""
        elif _is_letter(left[0]) and _is_letter(right[0]) and not loose:
            gap = r"\s" if spaced else ""
        else:
            # OCR reads an underlined space as an underscore.
            gap = r"[\s_]?" if loose and spaced else r"\s?"
        joined += gap, parts[index]
    return "".join(joined)


def _next_match(pattern: timed.Pattern[str], text: str, position: int) -> timed.Match[str] | None:
    """The library counts every thread's CPU time, so another run's OCR may have used up a try."""
    began, allowed = time.thread_time(), _PATTERN_SECONDS
    while True:
        try:
            return pattern.search(text, position, timeout=allowed)
        except TimeoutError:
            if time.thread_time() - began > 0.9 * _PATTERN_SECONDS:
                raise
            allowed *= 2


def _in_time(source: str, spans: Iterator[Span]) -> Iterator[Span]:
    try:
        yield from spans
    except TimeoutError:
        raise InputError(
            f'the pattern "{source}" ran for over {_PATTERN_SECONDS} seconds on one text; '
            "take out any repeat inside a repeat, such as (a+)+"
        ) from None


def _search(pattern: timed.Pattern[str], original: str, words: bool, loose: bool) -> Iterator[Span]:
    text = fold(original).text
    # `3,7,9` is three numbers. It is searched as it stands too, for a phrase that has its commas.
    listed = _COMMAS.sub(_as_list, text) if "," in text else text
    spans = _search_folded(pattern, original, text, words, loose)
    if listed == text:
        return spans
    return iter(sorted({*spans, *_search_folded(pattern, original, listed, words, loose)}))


def _as_list(match: re.Match[str]) -> str:
    bracketed = match.string[: match.start()].endswith("[")
    return match[0] if _THOUSANDS.fullmatch(match[0]) and not bracketed else match[0].replace(",", ";")


def _search_folded(
    pattern: timed.Pattern[str], original: str, text: str, words: bool, loose: bool
) -> Iterator[Span]:
    folded = fold(original)
    # A line break parts numbers, which the boundaries must see; to a pattern it is a space.
    flat = text.replace("\n", " ")
    position = 0
    while position < len(text) and (match := _next_match(pattern, flat, position)):
        start, end = match.span()
        position = start + 1
        if start == end or _cuts_number(text, start, end, loose):
            continue
        first, last = folded.original(start, end)
        if words and _cuts_word(text, start) and not (loose and _case_turns(original, first)):
            continue
        if words and _cuts_word(text, end) and not (loose and _case_turns(original, last)):
            continue
        if words and (_is_negated(text, start, end) or _cuts_identifier(original, first, last)):
            continue
        position = end
        yield first, last


def _search_parts(regex: str, original: str) -> Iterator[Span]:
    folded = fold(original)
    pattern = compile_regex(regex, whole_numbers=False)
    for match in pattern.finditer(folded.text.replace("\n", " "), timeout=_PATTERN_SECONDS):
        if match[0]:
            yield folded.original(*match.span())


def _cuts_number(text: str, start: int, end: int, loose: bool) -> bool:
    found, before, after = text[start:end], text[max(0, start - _LOOK_BACK) : start], text[end : end + 12]
    if found[-1].isdecimal() and (_is_multiplied(before + found, after) or _is_a_part(text, start, end)):
        return True
    if re.match(rf"[{CURRENCY}]? ?\d", found) and _NEGATIVE.search(before):
        return True
    if found[0].isdecimal() and _NUMBER_GOES_BACK.search(before):
        return True
    if re.match(r"-\d", found) and before[-1:].isalnum():
        return True
    if re.match(r"\d{3}(?!\d)", found) and (
        _FIRST_GROUP.search(before) or (loose and _LOOSE_FIRST_GROUP.search(before))
    ):
        return True
    # `1` is not in `1 412`, yet `Flight 88` is in `Flight 88 412`.
    unnamed = re.fullmatch(rf"[{CURRENCY}]? ?\d{{1,3}}(?:[ ,]\d{{3}})*", found)
    return bool(unnamed and re.match(r"(?: |, )\d{3}(?!\d)" if loose else r" \d{3}(?!\d)", after))


def _is_multiplied(head: str, after: str) -> bool:
    """`$4` is not in `$4 million`. `m` is a million only after a price."""
    priced = re.search(rf"[{CURRENCY}] ?[\d.,]+\Z", head)
    return bool(_MULTIPLE.match(after) or (priced and _PRICE_MULTIPLE.match(after)))


def _is_a_part(text: str, start: int, end: int) -> bool:
    """Whether a bare number is a day, a month or half of a fraction. A year or a mark out of 10 is whole."""
    if not text[start:end].isdecimal():
        return False
    for whole in _DATE_OR_FRACTION.finditer(text, max(0, start - 12), end + 12):
        if whole.start() <= start and end <= whole.end():
            is_mark = start == whole.start() and text[end : whole.end()] in ("/5", "/10", "/100")
            return not is_mark and not (whole[1] and end - start == 4)
    return False


def _cuts_word(text: str, index: int) -> bool:
    if not 0 < index < len(text):
        return False
    left, right = text[index - 1], text[index]
    if _is_letter(left) and _is_letter(right):
        return True
    if "_" in (left, right):
        return bool(re.search(r"[^\W_]_[^\W_]", text[max(0, index - 2) : index + 2]))
    # Letters beside a number are its unit (`412kr`), unless they make it a code or a multiple (`12a`, `5k`).
    if left.isdecimal() and _is_letter(right):
        is_date_and_time = re.match(r"t\d\d:", text[index : index + 4])
        return not is_date_and_time and not re.match(r"[^\W\d_]{2,}(?!\w)", text[index : index + _LOOK_BACK])
    if _is_letter(left) and right.isdecimal():
        return not re.search(r"(?<!\w)[^\W\d_]{2,}\Z", text[max(0, index - _LOOK_BACK) : index])
    return False


def _cuts_identifier(text: str, start: int, end: int) -> bool:
    """`ann@x.test` is not in `jo.ann@x.test`, nor `ABC-12` in `ABC-12-B`. A capital may open a sentence."""
    words, before = text[start:end].split() or [""], text[max(0, start - 4) : start]
    goes_back = re.search(r"\w[-.+]\Z", before) and before.lower() != "www."
    goes_on = re.match(r"-\w|\.[a-z\d]", text[end : end + 2])
    return bool((goes_back and _IDENTIFIER.match(words[0])) or (goes_on and _IDENTIFIER.match(words[-1])))


def _is_negated(text: str, start: int, end: int) -> bool:
    """`refundable` is not in `non-refundable`, nor `can` in `can't`."""
    prefix = _is_letter(text[start]) and re.search(r"\b(?:non|un)-\Z", text[max(0, start - 5) : start])
    return bool(prefix or re.match(r"n't\b", text[end - 1 : end + 3]))


def _case_turns(text: str, index: int) -> bool:
    """Where OCR most plainly dropped a space: `NonstopFlight`."""
    return 0 < index < len(text) and text[index - 1].islower() and text[index].isupper()


def _is_letter(token: str) -> bool:
    return unicodedata.category(token[0])[0] in "LM" and not UNSPACED.match(token)
