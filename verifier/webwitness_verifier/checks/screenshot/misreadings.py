"""Why OCR's not reading some words may prove nothing: a near miss, letters that it lacks, or unread ink."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import pairwise

from webwitness_verifier.checks.folding import fold
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.screenshot.page import Piece, ScreenPage, pieces
from webwitness_verifier.evidence.ocr.ocr import unknown_characters
from webwitness_verifier.evidence.ocr.screen import Box, TextLine

_LOOK_ALIKES = str.maketrans("o|il", "0111", " \n_.,:;'")
_SWAPS = tuple(zip("IlOo0lI11", "lI00O11lI", strict=True))


def as_ocr_confuses(text: str) -> str:
    return fold(text).text.translate(_LOOK_ALIKES).replace("rn", "m")


def unreadable(phrases: Sequence[Phrase]) -> str:
    """A clause that says which of their characters OCR cannot read, if any."""
    lacking = "".join(dict.fromkeys(unknown_characters(fold(" ".join(one.source for one in phrases)).text)))
    return f"OCR's model lacks the characters {lacking[:12]}" if lacking else ""


def unread_ink(page: ScreenPage, phrase: Phrase) -> list[Box]:
    """The unread writing with room for the phrase, or for the rest of it beside a line that has a part."""
    text = fold(phrase.source).text
    spellings = [re.findall(r"\w{3,}", one) for one in text.split("|")] if phrase.regex else [text.split()]
    boxes = []
    for box in page.drawing.unread:
        touching = [
            line
            for line in page.lines
            if box.gap_across(line.box) < box.height and abs(box.middle - line.box.middle) < 2.5 * box.height
        ]
        read = fold(" ".join(line.text for line in touching)).text.split()
        letters = min(sum(len(word) for word in words if word not in read) for words in spellings)
        if box.width >= 0.3 * box.height * letters:
            boxes.append(box)
    return boxes


def near_misses(page: ScreenPage, phrase: Phrase) -> Iterator[list[Piece]]:
    """The places that differ from the phrase only as a misreading would."""
    for lines in (*([line] for line in page.lines), *([] if phrase.regex else page.stretches)):
        text = "\n".join(line.text for line in lines)
        if not phrase.find(text):
            span = _swapped(phrase, text) if phrase.regex else _close(phrase.source, text, _holes(lines))
            if span and len(parts := pieces(lines, span)) >= min(2, len(lines)):
                yield parts


def rewritten(line: TextLine, span: Span, words: str) -> TextLine:
    """The line with these words in place of a span, set apart from the rest."""
    (start, end), box = span, line.span_box(span)
    words = " " * line.read[:start][-1:].isalnum() + words + " " * line.read[end : end + 1].isalnum()
    centres = [box.left + box.width * (2 * index + 1) // (2 * len(words)) for index in range(len(words))]
    shift = len(words) - (end - start)
    return replace(
        line,
        read=line.read[:start] + words + line.read[end:],
        centres=(*line.centres[:start], *centres, *line.centres[end:]),
        struck=tuple((a, b) if b <= start else (a + shift, b + shift) for a, b in line.struck),
    )


def _swapped(phrase: Phrase, text: str) -> Span | None:
    for read, meant in _SWAPS:
        singly = [text[: one.start()] + meant + text[one.end() :] for one in re.finditer(read, text)]
        for form in (text.replace(read, meant), *singly):
            if form != text and (span := phrase.find(form)):
                return span
    return None


# Most lines are the same from one state to the next.
@lru_cache(maxsize=4096)
def _close(wanted: str, text: str, holes: frozenset[int]) -> Span | None:
    target = as_ocr_confuses(wanted)
    # A word may end where OCR dropped a space.
    marks = {
        edge for word in re.finditer(r"\d+(?:[.,:]\d+)*\w*|\w+|\S", text) for edge in word.span()
    } | holes
    edges = sorted(marks)
    matcher = SequenceMatcher(None, b=target, autojunk=False)
    for first, start in enumerate(edges):
        for end in edges[first + 1 :] if text[start : start + 1].strip() else ():
            read = as_ocr_confuses(text[start:end])
            if len(read) > len(target) + 1:
                break
            if len(read) < len(target) - 1 - len(target) // 12 or not read or text[end - 1].isspace():
                continue
            has_room = any(start <= hole <= end for hole in holes)
            # Read as it is written, it was refused for what it is part of: a longer number, or its opposite.
            is_part = fold(text[start:end]).text == fold(wanted).text and not holes & {start, end}
            same_digits = re.findall(r"\d", text[start:end]) == re.findall(r"\d", wanted)
            matcher.set_seq1(read)
            dropped = (
                len(read) < len(target)
                and has_room
                and sum(block.size for block in matcher.get_matching_blocks()) == len(read)
            )
            slipped = (
                same_digits
                and len(target) >= 5
                and matcher.quick_ratio() >= 0.8
                and matcher.ratio() >= 0.8
                and all(max(b - a, d - c) <= 1 for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal")
            )
            if not is_part and (read == target or dropped or (slipped and target not in read)):
                return start, end
    return None


def _holes(lines: Sequence[TextLine]) -> frozenset[int]:
    """The offsets at which there is room for a character that was not read."""
    holes, offset = set(), 0
    for line in lines:
        read = [(index, x) for index, x in enumerate(line.centres) if not line.read[index].isspace()]
        for (before, left), (index, right) in pairwise(read):
            wide = sum(line.read[one] in "mwMW%@" or not line.read[one].isascii() for one in (before, index))
            if right - left > (1.4 + 0.35 * wide + 0.6 * (index - before - 1)) * line.size:
                holes |= {offset + before + 1, offset + index}
        if line.centres[0] - line.box.left > line.size:
            holes.add(offset)
        if line.box.right - line.centres[-1] > line.size:
            holes.add(offset + len(line.read))
        offset += len(line.read) + 1
    return frozenset(holes)
