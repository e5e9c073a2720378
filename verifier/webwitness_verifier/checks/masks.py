"""What a mask may hide. A stored run has one wherever a secret stood."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.folding import fold
from webwitness_verifier.checks.matching import MASK, UNSPACED, Phrase

_TOKEN = re.compile(rf"(?:(?!{UNSPACED.pattern})[^\W_]|•)+|\S")
_WORD = re.compile(r"[^\W_]+")
_REGEX_SYNTAX = re.compile(r"\\.|\[[^]]*]|\{[^}]*}|\(\?[a-zA-Z]*")


def may_hide(text: str, phrase: Phrase, aimed: bool = False, address: bool = False) -> bool:
    """Whether the text might have the phrase, were its masks lifted.

    The rest of the phrase must fit around a mask. One may be the whole phrase only if that is a single word,
    or if the check is `aimed` at this very place.
    """
    if not MASK.search(text):
        return False
    if aimed or replace(phrase, masks=True).find(text):
        return True
    parts = re.split(rf"{MASK.pattern}(?: {MASK.pattern})*", _spaced(text))
    if phrase.regex:
        return _may_match(parts, phrase.source, address)
    wanted = _spaced(phrase.source)
    for index, before in enumerate(parts[:-1]):
        for cut in (cut for cut in range(len(wanted)) if before.endswith(wanted[:cut])):
            for hidden, shown in _completions(wanted[cut:], parts[index + 1 :]):
                if _is_plausible(phrase, hidden, wanted[:cut], shown, before, parts[index + 1], address):
                    return True
    return False


def fillings(check: Check, unseen: Sequence[str]) -> Iterator[tuple[Check, dict[str, Phrase]]]:
    """Ways in which masks could make a check hold. `unseen` are its fields that name nothing on the page.

    Each is the check with a made-up word in one or two fields, and the phrase that each word stands for.
    A reader writes the word over the masks that may hide the phrase, and looks again.
    """
    fields = [*(["text"] if check.rules.is_words else []), *unseen]
    for chosen in (*permutations(fields, 1), *permutations(fields, 2)):
        filled, phrases = check, {}
        for field in chosen:
            word = f"masked{field}"
            phrases[word] = check.phrase() if field == "text" else Phrase(getattr(check, field))
            changes = {"text": word, "regex": None} if field == "text" else {field: word}
            filled = replace(filled, **changes)
        yield filled, phrases


def names_of(check: Check) -> dict[str, str]:
    """The fields that say where to look."""
    return {field: name for field in ("near", "row", "column", "label") if (name := getattr(check, field))}


def is_aimed(check: Check, words: Sequence[str]) -> bool:
    """Whether the rest of the check ties one made-up word to a place."""
    return len(words) == 1 and bool(check.near or check.row) and words[0] not in (check.label, check.column)


def _spaced(text: str) -> str:
    """A space around each word and sign, so that comparing strings respects where words end."""
    return f" {' '.join(_TOKEN.findall(fold(text).text))} "


def _completions(rest: str, parts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """What of `rest` the next mask would hide, and what the text after it would show."""
    for cut in range(1, len(rest) + 1):
        hidden, tail = rest[:cut], rest[cut:]
        if not _WORD.search(hidden):
            continue
        if parts[0].startswith(tail):
            yield hidden, tail
        elif parts[1:] and tail.startswith(parts[0]):
            for _, shown in _completions(tail[len(parts[0]) :], parts[1:]):
                yield hidden, parts[0] + shown
                break


def _is_plausible(
    phrase: Phrase, hidden: str, head: str, tail: str, before: str, after: str, address: bool
) -> bool:
    has_context = bool(_WORD.search(head + tail))
    if address:
        # A secret is one segment of a path, or one parameter's value.
        return not re.search("&" if has_context and before.endswith("= ") else "[/?#&=]", hidden)
    if not has_context:
        return len(phrase.source.split()) == 1
    # A phrase that has the word beyond the mask runs past it, and differs there.
    beyond = [
        *([] if tail.strip() else _WORD.findall(after)[:1]),
        *([] if head.strip() else _WORD.findall(before)[-1:]),
    ]
    return set(beyond).isdisjoint(hidden.split())


def _may_match(parts: Sequence[str], regex: str, address: bool) -> bool:
    """A pattern cannot be tried on unknown text, so go by the words that it spells out."""
    words = _WORD.findall(fold(_REGEX_SYNTAX.sub(" ", regex)).text)
    beside = [
        *(word for part in parts[:-1] for word in _WORD.findall(part)[-1:]),
        *(word for part in parts[1:] for word in _WORD.findall(part)[:1]),
    ]
    if not words or not set(words).isdisjoint(beside):
        return True
    return any(not re.search(r"\w[/=&]+[\w\\[(.]" if address else r" |\\s", one) for one in regex.split("|"))
