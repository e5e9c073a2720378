"""Following facts through a run's states: where the page had them, and which format kept them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar, cast

from webwitness.runs.reading import Run
from webwitness_verifier.audit.reference.controls import UndecidedError
from webwitness_verifier.audit.reference.layout import IN_SIGHT
from webwitness_verifier.audit.states import Appearance, StoredState
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.kinds.text import Match, places
from webwitness_verifier.checks.kinds.url import in_address, masked_in_address
from webwitness_verifier.checks.sightings import Subject, excerpt, showing
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.evidence.ocr.screen import Box
from webwitness_verifier.results.findings import Cause
from webwitness_verifier.results.types import Cited, as_cited

Citations = tuple[Cited, ...]
T = TypeVar("T")


@dataclass
class Trace:
    """What is known of one fact. `absent` is not applied: this is about the fact being there."""

    check: Check
    exhaustive: bool
    """Whether every state that holds it is wanted, since a judge may have been shown only some."""
    best: Appearance | None = None
    """Of all states, the one that showed it best."""
    on_screen: dict[int, Citations] = field(default_factory=dict)
    """By state, as is the next."""
    in_dom: dict[int, Citations] = field(default_factory=dict)
    in_viewport: set[int] = field(default_factory=set)
    dom_loss: tuple[Cause, str, Citations] | None = None
    """The cause, a clause that explains it, and where the page had the fact."""
    unseen: Appearance | None = None
    """The best appearance that a recorded screenshot failed to show."""
    doubts: list[str] = field(default_factory=list)
    """Why some state cannot say whether it had the fact."""
    unread: str | None = None
    """A part of some page that nothing recorded. It matters only if the fact is nowhere else."""
    states: Sequence[int] = ()
    """The only states that count, if a control is judged as it was left and some state shows it."""

    @property
    def existed(self) -> bool:
        return bool(self.best or self.on_screen or self.in_dom)

    def wants(self, state: int, last: int) -> bool:
        settled = self.on_screen and self.in_dom and self.in_viewport and not self.exhaustive
        counts = state == last if self.check.when == "final" else not self.states or state in self.states
        return counts and not settled


def trace_facts(
    run: Run, checks: Iterable[Check], read_by_ocr: Mapping[Check, Sequence[Cited]], exhaustive: bool
) -> dict[Check, Trace]:
    """`read_by_ocr` has, for each check that the local judge looked for, where it read the fact."""
    traces = {check: Trace(check, exhaustive) for check in checks}
    last = len(run.states) - 1
    pictured = set()
    _narrow_to_last_shown(run, [trace for check, trace in traces.items() if check.when == "last"])
    # One state at a time, so that a long run of large pages needs no more memory than a short one.
    for index in reversed(range(len(run.states))):
        state = StoredState(run, index)
        for trace in traces.values():
            if trace.wants(index, last):
                (_visit_address if trace.check.rules.source == "address" else _visit)(trace, state)
        if any(_needs_ocr(trace) and trace.check not in read_by_ocr for trace in traces.values()):
            pictured |= {index} if state.has_pictures else set()
    for index in reversed(range(len(run.states))):
        state = StoredState(run, index)
        for check, trace in traces.items():
            if not (_needs_ocr(trace) and trace.wants(index, last) and state.has("screenshot.png")):
                continue
            if check in read_by_ocr:
                _weigh_ocr(trace, state, [row for row in read_by_ocr[check] if row["state"] == index])
            # A fact that is nowhere in the page may be in a background picture, which has no box.
            elif (index in pictured or not trace.existed) and (sighting := state.pixels.look(check)).found:
                _weigh_ocr(trace, state, list(map(as_cited, sighting.citations)))
            # Where there is an observation, it has said what the masks may hide.
            if not (state.dom or trace.existed) and (sighting := state.pixels.look(check)).masked:
                trace.doubts.append(sighting.note)
    _note_unread_pictures(run, [trace for check, trace in traces.items() if check.rules.is_words])
    return traces


def _narrow_to_last_shown(run: Run, traces: Sequence[Trace]) -> None:
    """The last state that shows a control counts, and those before it in which it already stood so."""
    subjects: dict[Check, dict[int, Subject | None]] = {trace.check: {} for trace in traces}
    holds: dict[tuple[Check, int], bool] = {}
    waiting = list(subjects)
    for index in reversed(range(len(run.states))):
        state = StoredState(run, index)
        for check in list(waiting):
            subject, holds[check, index] = state.control(check)
            subjects[check][index] = subject
            if subject and subject.is_best and not holds[check, index]:
                waiting.remove(check)
    for trace in traces:
        states = showing(subjects[trace.check])
        kept = next((at for at, index in enumerate(states) if not holds[trace.check, index]), len(states))
        trace.states = states[: max(kept, 1)]


def _note_unread_pictures(run: Run, traces: Sequence[Trace]) -> None:
    """A fact that is nowhere else may be in a picture that no screenshot shows whole."""
    missing = [trace for trace in traces if not (trace.existed or trace.doubts or trace.unread)]
    read: set[object] = set()
    unread: dict[object, int] = {}
    for index in range(len(run.states) if missing else 0):
        with suppress(UndecidedError):
            for picture, seen in StoredState(run, index).pictures():
                read |= {picture} if seen else set()
                unread[picture] = index
    states = [index for picture, index in unread.items() if picture not in read]
    for trace in missing:
        if states and trace.wants(max(states), len(run.states) - 1):
            trace.unread = f"state {max(states)} has a picture or a part that no screenshot shows whole"


def _visit_address(trace: Trace, state: StoredState) -> None:
    url = state.url
    if url is None:
        trace.doubts.append(f"the address of state {state.index} was not recorded")
    elif masked_in_address(url, trace.check.phrase()):
        trace.doubts.append(f"a mask over a secret may hide it in the address of state {state.index}")
    elif in_address(url, trace.check.phrase()):
        sighting = state.in_dom(trace.check)
        citation: Cited = {"state": state.index, "source": "url", "quote": excerpt(url), "origin": "run"}
        if sighting.found:
            citation["line"] = as_cited(sighting.citations[0])["line"]
            trace.in_dom[state.index] = (citation,)
            trace.in_viewport.add(state.index)
        elif state.dom:
            trace.dom_loss = trace.dom_loss or ("compaction", "", (citation,))
        trace.best = trace.best or Appearance(state.index, "not_drawn", (citation,))


def _visit(trace: Trace, state: StoredState) -> None:
    check, best = trace.check, trace.best
    known = best and trace.in_dom and trace.unseen and not trace.exhaustive
    if not (best and known) or _unless_undecided(trace, lambda: state.may_beat(check, best)) is not False:
        _look_closely(trace, state)
    cited = trace.in_dom.get(state.index, ())
    if (trace.exhaustive or not trace.in_viewport) and state.in_viewport(check, cited):
        trace.in_viewport.add(state.index)


def _look_closely(trace: Trace, state: StoredState) -> None:
    check, doubts = trace.check, len(trace.doubts)
    appearance = _unless_undecided(trace, lambda: state.appearance(check))
    readable = doubts == len(trace.doubts)
    better = appearance is not None and (trace.best is None or appearance.rank < trace.best.rank)
    if better or not trace.in_dom or trace.exhaustive or appearance is None:
        sighting = state.in_dom(check)
        if sighting.found and readable and appearance is None:
            # The observation relates the words in a way that the tree alone does not show.
            appearance = _unless_undecided(trace, lambda: state.appearance(check, known=True))
            appearance = appearance or state.beyond_the_screen(sighting.citations)
            if appearance is None:
                trace.doubts.append(f"the layout of state {state.index} does not say where it was drawn")
        if sighting.found:
            trace.in_dom[state.index] = _dom_citations(state, check, sighting.citations, appearance)
        elif sighting.found is None and appearance is None:
            # What a gap holds, the reference HTML and OCR may know.
            trace.doubts += [] if sighting.gap else [sighting.note]
        elif (
            sighting.found is None
            and check.state == "unselected"
            and sighting.subject
            and not sighting.subject.can_hold
        ):
            # The reference HTML has no colours either.
            trace.doubts.append(sighting.note)
            return
        elif appearance and state.dom:
            _unless_undecided(trace, lambda: _explain_dom_miss(trace, state, appearance))
    if appearance:
        _note_appearance(trace, state, appearance)
    elif readable and not trace.unread:
        trace.unread = _unless_undecided(trace, state.unread_part)


def _note_appearance(trace: Trace, state: StoredState, appearance: Appearance) -> None:
    if trace.best is None or appearance.rank < trace.best.rank:
        trace.best = appearance
    if not state.has("screenshot.png"):
        return
    if appearance.sight in IN_SIGHT:
        trace.on_screen[state.index] = appearance.citations
    elif trace.unseen is None or appearance.rank < trace.unseen.rank:
        trace.unseen = appearance


def _explain_dom_miss(trace: Trace, state: StoredState, appearance: Appearance) -> None:
    """The page had the fact and the judge's reading of the observation lacks it. Whose fault is that?"""
    assert state.dom
    if appearance.citations[0]["source"] == "page" and state.dom_has_the_words(trace.check):
        bare = Check("text", trace.check.text, trace.check.regex)
        trace.in_dom[state.index] = _dom_citations(state, bare, state.dom.look(bare).citations, appearance)
        if appearance.sight in (*IN_SIGHT, "covered"):
            trace.in_viewport.add(state.index)
    elif fault := state.capture_fault(appearance):
        trace.dom_loss = trace.dom_loss or ("capture_failed", fault, appearance.citations)
    elif trace.dom_loss is None or trace.dom_loss[0] != "compaction":
        trace.dom_loss = ("compaction", "", appearance.citations)


def _dom_citations(
    state: StoredState, check: Check, found: Sequence[Citation], appearance: Appearance | None
) -> Citations:
    """The observation's lines, each with the box of the words on it."""
    assert state.dom
    if appearance and appearance.context and check.kind == "text":
        context, on_screen = squeeze(appearance.context), appearance.sight in IN_SIGHT

        def fit(place: Match) -> tuple[bool, bool]:
            passage = place[0][0]
            return context in squeeze(passage.text), (passage.line.zone == "screen") == on_screen

        # Of several lines that say it, cite the one that was drawn in that box.
        if place := max(places(state.dom, check), key=fit, default=None):
            found = [state.dom.cite(*part) for part in place]
    citations: list[Cited] = [{**as_cited(citation), "origin": "observation"} for citation in found]
    for citation, drawn in zip(citations, appearance.citations if appearance else (), strict=False):
        if citation["source"] == drawn["source"]:
            citation |= cast(
                Cited, {key: drawn.get(key) for key in ("box", "sight", "place") if key in drawn}
            )
    return tuple(citations)


def _needs_ocr(trace: Trace) -> bool:
    return trace.check.rules.source == "page" and not trace.on_screen


def _weigh_ocr(trace: Trace, state: StoredState, citations: Sequence[Cited]) -> None:
    """OCR counts where the layout knows of no text. Over the page's own text, the page is right."""
    boxes = [_box(row) for row in citations if "box" in row]
    if not boxes:
        return
    read = tuple(Cited({**row, "origin": "ocr", "sight": "visible"}) for row in citations)
    try:
        cause = state.pixel_source([(_box(row), row.get("quote", "")) for row in citations if "box" in row])
        appearance = state.appearance(trace.check)
    except UndecidedError as error:
        trace.doubts.append(str(error))
        trace.on_screen[state.index] = read
        return
    drawn = [_box(row) for row in appearance.citations if "box" in row] if appearance else []
    # Words that are partly cut off or covered may still be legible.
    legible = bool(drawn) and all(any(box.overlap(other) for other in drawn) for box in boxes)
    if cause or legible:
        trace.on_screen[state.index] = read
    if cause and state.dom and not trace.dom_loss:
        trace.dom_loss = (cause, "", read)


def _box(citation: Cited) -> Box:
    x, y, width, height = citation["box"]
    return Box(x, y, x + width, y + height)


def _unless_undecided(trace: Trace, ask: Callable[[], T]) -> T | None:
    try:
        return ask()
    except UndecidedError as error:
        trace.doubts.append(str(error))
        return None
