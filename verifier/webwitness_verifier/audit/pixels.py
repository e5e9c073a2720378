"""Where OCR read a phrase in a screenshot."""

from collections.abc import Sequence
from dataclasses import replace

from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.evidence.ocr.screen import Box, TextLine

Read = tuple[Box, str]


def read_spots(lines: Sequence[TextLine], phrase: Phrase) -> list[Read]:
    """Each match's box and its text. It may go on in the lines beside and under its first."""
    phrase, found = replace(phrase, loose=True), []
    for line in lines:
        spans = list(phrase.spans(line.text))
        found += [(line.span_box(span), line.text[slice(*span)]) for span in spans]
        starts = phrase.regex or any(
            Phrase(word, loose=True).find(line.text) for word in phrase.source.split()[:1]
        )
        for run in _runs(lines, line, wrap=not phrase.regex) if starts and not spans else ():
            text = "\n".join(one.text for one in run)
            if (span := phrase.find(text)) and span[0] < len(line.text):
                box = line.span_box((span[0], len(line.text)))
                for one in run[1 : text.count("\n", 0, span[1]) + 1]:
                    box = box.union(one.box)
                found.append((box, " ".join(text[slice(*span)].split())))
                break
    return found


def _runs(lines: Sequence[TextLine], first: TextLine, wrap: bool) -> list[list[TextLine]]:
    box = first.box
    beside = [one for one in lines if one.box.level_with(box) and one.box.left > box.left]
    under = [
        one
        for one in lines
        if one.box.gap_across(box) < 0 and box.middle < one.box.top < box.bottom + 4 * box.height
    ]
    row, column = sorted(beside, key=lambda one: one.box.left), sorted(under, key=lambda one: one.box.top)
    return [[first, *row], [first, *column]] if wrap else [[first, *row]]
