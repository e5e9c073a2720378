"""Whether an observation kept the words that the page had."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from webwitness.observation.lines import Line, Observation
from webwitness.observation.views import viewport_view
from webwitness_verifier.audit.observed import Observed, event_text, says
from webwitness_verifier.audit.reference.controls import Controls, holds
from webwitness_verifier.audit.reference.facts import Occurrence
from webwitness_verifier.audit.reference.layout import IN_SIGHT
from webwitness_verifier.audit.reference.page import Reference, Spot
from webwitness_verifier.audit.reference.words import spots
from webwitness_verifier.audit.states import Appearance, Had, StoredState
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.sightings import excerpt
from webwitness_verifier.evidence.arms import Scope
from webwitness_verifier.results.findings import Cause
from webwitness_verifier.results.types import Cited

Citations = tuple[Cited, ...]


@dataclass(frozen=True)
class Kept:
    citations: Citations = ()
    """The lines that have the words, if all were kept."""
    in_viewport: bool = False
    loss: tuple[Cause, str] | None = None
    doubt: str = ""


def kept(state: StoredState, check: Check, appearance: Appearance, own: Occurrence) -> Kept:
    """`own` are the spots of an appearance in the page itself."""
    if (dom := state.dom) is None:
        return Kept()
    parts = _lines(dom, check)
    with state.page() as page:
        verdict = _are_its_own(page, check, parts, own) if own and all(parts) else False
    if verdict:
        lines = _closest(dom, parts, own)
        cited = tuple(_cite(line, drawn) for line, drawn in zip(lines, appearance.citations, strict=False))
        # A table's headers join the viewport view from off screen.
        return Kept(cited, all(line.zone == "screen" or line.marker == "|=" for line in lines))
    if cited := _in_header(state, check):
        return Kept(cited, in_viewport=True)
    if verdict is None:
        return Kept(
            doubt=f"observation {state.index} has the words less often than the page, and may lack these"
        )
    fault = state.capture_fault(appearance)
    return Kept(loss=("capture_failed", fault) if fault else ("compaction", ""))


def stray_words(state: StoredState, check: Check, had: Had) -> Kept:
    """What the observation has of a fact that the reference HTML lacks, or cannot be asked about."""
    if (dom := state.dom) is None:
        return Kept()
    cited = _in_header(state, check) if had.doubts else ()
    if cited or not all(parts := _lines(dom, check, by_label=True)):
        return Kept(cited, in_viewport=bool(cited))
    # Only a line of its own ties words together without the page's tree.
    shared = set(parts[0]).intersection(*parts[1:])
    whole = [line for line in parts[0] if line in shared and (not check.near or line.marker == "|")]
    line = min(whole, key=lambda line: line.zone != "screen", default=None)
    phrases = check.rules.phrases(check)
    if line and had.doubts:
        cited = (_cite(line, {"state": state.index, "source": "page", "quote": phrases[0].source}),)
        return Kept(cited, line.zone == "screen")
    with state.page() as page:
        in_page = [bool(spots(page, phrase)) for phrase in phrases]
    if line and line.zone in ("above", "below") and not any(in_page) and phrases[0].may_match(page.squeezed):
        # A browser lays some text out only once it is scrolled to.
        cited = (_cite(line, {"state": state.index, "source": "page", "sight": "off_screen"}),)
        had.sure = Appearance(state.index, "off_screen", cited)
        return Kept(cited)
    if all(in_page) and check.rules.is_words:
        return Kept()
    return Kept(doubt=f"observation {state.index} has words of it that the reference HTML lacks")


def survives(state: StoredState, check: Check, scope: Scope, left_out: Sequence[Sequence[int]]) -> bool:
    """Whether a check's words outlast the leaving out of some ranges of lines."""
    assert state.dom
    whole = state.dom.observation if scope == "page" else viewport_view(state.dom.observation)
    lines = enumerate(whole.text.split("\n"), 1)
    shown = (line for number, line in lines if not line or not any(a <= number <= b for a, b in left_out))
    before, after = (_lines(Observed(one), check) for one in (whole, Observation("\n".join(shown))))
    return all(after) or not all(before)


def _lines(dom: Observed, check: Check, by_label: bool = False) -> list[list[Line]]:
    """For each spot of an occurrence, the lines that have its like."""
    phrases = check.rules.phrases(check)
    if check.kind != "control":
        return [dom.lines_with(phrase) for phrase in phrases]
    if by_label and not phrases[0].may_match(b"".join(dom.squeezed)):
        return [[]]
    named, controls = [], []
    for line, mark in dom.marks:
        names = (*mark.labels, *(name.replace("_", " ") for name in mark.details.get("field", ())))
        is_named = any(map(phrases[0].find, names))
        named += [line] if is_named else []
        if (is_named or not by_label) and (mark.id or mark.flags or mark.values) and holds(mark, check):
            controls.append(line)
    return [controls, dom.lines_with(phrases[0]) or named, *map(dom.lines_with, phrases[1:])]


def _are_its_own(page: Reference, check: Check, parts: Sequence[list[Line]], own: Occurrence) -> bool | None:
    """Whether the lines have this occurrence's words, and not only the same words from elsewhere."""
    phrases: list[Phrase | None] = [*([None] if check.kind == "control" else []), *check.rules.phrases(check)]
    # A header or a label may be shared. The value and the name of its row may not.
    last = len(parts) - 1 if check.near else min(1, len(parts) - 1)
    if not set(parts[0]).isdisjoint(parts[last]):
        return True
    for index in (0, last):
        if (phrase := phrases[index]) is None:
            had = sum(bool(control.holds) for control in Controls(page, check).all)
        else:
            had = sum(spot.passage.drawn for spot in spots(page, phrase))
        if len(parts[index]) < had:
            one, other = own[0].drawn.box, own[last].drawn.box
            return False if one and other and one.level_with(other) else None
    return True


def _closest(dom: Observed, parts: Sequence[list[Line]], own: Occurrence) -> list[Line]:
    """Of several lines that have the words, those that fit where the page had them."""
    shared = set(parts[0]).intersection(parts[-1 if len(parts) == 2 else min(1, len(parts) - 1)])
    chosen: list[Line] = []

    def misfit(line: Line, spot: Spot, context: bytes) -> tuple[bool, bool, int, bool]:
        elsewhere = (line.zone == "screen") != (spot.drawn.sight in (*IN_SIGHT, "covered"))
        distance = abs(line.number - chosen[-1].number) if chosen else 0
        return line not in shared, elsewhere, distance, context not in squeeze(dom.text(line))

    # The names first, since they are rarer than the value.
    for lines, spot in reversed(list(zip(parts, own, strict=True))):
        context = squeeze(spot.context)
        chosen.append(min(lines, key=lambda line: misfit(line, spot, context)))
    return chosen[::-1]


def _in_header(state: StoredState, check: Check) -> Citations:
    assert state.dom
    for source in ("title", "event")[: 1 if check.when == "final" else 2] if check.kind == "text" else ():
        for number, line in state.dom.header(source):
            text = event_text(line.partition(": ")[2]) if source == "event" else line.partition(": ")[2]
            if says(text, check):
                cited: Cited = {
                    "state": state.index,
                    "source": source,
                    "quote": excerpt(line),
                    "line": number,
                }
                return ({**cited, "origin": "observation"},)
    return ()


def _cite(line: Line, drawn: Cited) -> Cited:
    """The line, with the box of the words on it."""
    start = max(0, line.content.find(max(drawn.get("quote", "").split(), key=len, default="")))
    quote = excerpt(line.content, (start, start))
    return cast(Cited, {**drawn, "quote": quote, "line": line.number, "origin": "observation"})
