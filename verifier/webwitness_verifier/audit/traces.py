"""Following a check's words through a run's states: where the page had them, and which format kept them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from webwitness.runs.reading import Run
from webwitness_verifier.audit.keeping import Citations, Kept, kept, stray_words
from webwitness_verifier.audit.pixels import read_spots
from webwitness_verifier.audit.reference.layout import IN_SIGHT
from webwitness_verifier.audit.states import Appearance, Had, StoredState, UndecidedError
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.kinds.url import in_address, masked_in_address
from webwitness_verifier.checks.sightings import excerpt
from webwitness_verifier.evidence.ocr.screen import Box
from webwitness_verifier.results.findings import Cause
from webwitness_verifier.results.types import Cited


@dataclass
class Trace:
    """What is known of one fact. `absent` is not applied: this is about the fact being there."""

    check: Check
    best: Appearance | None = None
    """Of the states that surely had it, the one that showed it best."""
    open: Appearance | None = None
    """The same, of those that had its words and may have had the fact."""
    on_screen: dict[int, Citations] = field(default_factory=dict)
    """By state, as is the next."""
    in_dom: dict[int, Citations] = field(default_factory=dict)
    in_viewport: set[int] = field(default_factory=set)
    dom_loss: tuple[Cause, str, Citations] | None = None
    """The cause, a clause that explains it, and where the page had the fact."""
    dom_doubt: str = ""
    """Why some observation may have kept it all the same."""
    unseen: list[Appearance] = field(default_factory=list)
    """The appearances that a recorded screenshot failed to show."""
    doubts: list[str] = field(default_factory=list)
    """Why some state cannot say whether it had the fact."""
    unread: str | None = None
    """A part of some page that nothing recorded. It matters only if the fact is nowhere else."""
    instead: str = ""
    states: list[int] = field(default_factory=list)
    """The states that were looked at and count, latest first."""
    has_subject: bool = False

    @property
    def existed(self) -> bool:
        return bool(self.best or self.on_screen or self.in_dom)


@dataclass
class _Visit:
    """One state's part in a trace. It holds nothing of the page, so a long run needs no more memory."""

    had: Had
    kept: Kept
    has_screenshot: bool
    unread: str | None = None


def trace_facts(run: Run, checks: Iterable[Check], exhaustive: bool, pixels: bool) -> dict[Check, Trace]:
    """With `exhaustive`, every state that holds a fact is found, since a judge may have seen only some.

    Without `pixels`, OCR reads only pictures, and only for a fact that is nowhere else.
    """
    visits: dict[Check, dict[int, _Visit]] = {check: {} for check in checks}
    waiting = list(visits)
    for index in reversed(range(len(run.states))):
        state = StoredState(run, index)
        for check in waiting:
            visits[check][index] = (_visit_address if check.rules.source == "address" else _visit)(
                check, state
            )
        waiting = [check for check in waiting if _goes_on(check, visits[check][index], exhaustive)]
    traces = [_gather(check, seen) for check, seen in visits.items()]
    unseen = [trace for trace in traces if trace.check.rules.source == "page" and not trace.on_screen]
    for trace in unseen:
        _join_screenshots(run, trace)
    for index in reversed(range(len(run.states))):
        state = StoredState(run, index)
        for trace in unseen:
            if index not in trace.states or trace.on_screen or not state.has("screenshot.png"):
                continue
            if pixels or (not trace.existed and (state.has_pictures or (state.dom and state.dom.gaps))):
                _ask_ocr(trace, state)
    _note_unread_pictures(run, [trace for trace in traces if trace.check.rules.is_words])
    return {trace.check: trace for trace in traces}


def _visit(check: Check, state: StoredState) -> _Visit:
    had = state.had(check)
    visit = _Visit(had, Kept(), state.has("screenshot.png"))
    with suppress(UndecidedError):
        if had.sure:
            visit.kept = kept(state, check, had.sure, had.spots)
        elif not had.open:
            visit.kept = Kept() if had.instead else stray_words(state, check, had)
            visit.unread = state.unread_part()
    had.spots = ()
    return visit


def _visit_address(check: Check, state: StoredState) -> _Visit:
    url, visit = state.url, _Visit(Had(), Kept(), False)
    if url is None:
        visit.had.doubts.append(f"the address of state {state.index} was not recorded")
    elif masked_in_address(url, check.phrase()):
        visit.had.doubts.append(f"a mask over a secret may hide it in the address of state {state.index}")
    elif in_address(url, check.phrase()):
        cited: Cited = {"state": state.index, "source": "url", "quote": excerpt(url), "origin": "run"}
        visit.had.sure = Appearance(state.index, "not_drawn", (cited,))
        visit.kept = Kept(loss=("compaction", "") if state.dom else None)
        for number, line in state.dom.header("url") if state.dom else ():
            if in_address(line.removeprefix("url: "), check.phrase()):
                visit.kept = Kept(({**cited, "line": number},), in_viewport=True)
    return visit


def _goes_on(check: Check, visit: _Visit, exhaustive: bool) -> bool:
    """Whether an earlier state could change the trace."""
    sure = visit.had.sure
    if check.when == "final" or (check.when == "last" and visit.had.subject == 3 and not sure):
        return False
    seen = sure and (check.rules.source == "address" or (sure.sight in IN_SIGHT and visit.has_screenshot))
    sought = check.when == "last" and check.kind == "control" and visit.had.subject < 3
    return exhaustive or sought or not (seen and visit.kept.in_viewport)


def _gather(check: Check, visits: dict[int, _Visit]) -> Trace:
    trace = Trace(check, states=list(visits))
    if not visits:
        return trace
    best = max(visit.had.subject for visit in visits.values())
    if check.when == "last" and best:
        # The last state that shows the subject counts, and those before it in which it already stood so.
        shown = [index for index, one in visits.items() if one.had.subject == best or one.had.doubts]
        stood = next((at for at, index in enumerate(shown) if not visits[index].had.sure), len(shown))
        trace.states, trace.has_subject = shown[: max(stood, 1)], True
    for index in trace.states:
        visit = visits[index]
        sure, words = visit.had.sure, visit.kept
        trace.best, trace.open = _better(trace.best, sure), _better(trace.open, visit.had.open)
        trace.doubts += visit.had.doubts
        trace.unread, trace.instead = trace.unread or visit.unread, trace.instead or visit.had.instead
        trace.dom_doubt = trace.dom_doubt or words.doubt
        if sure and visit.has_screenshot and sure.sight in IN_SIGHT:
            trace.on_screen[index] = sure.citations
        elif sure and visit.has_screenshot:
            trace.unseen.append(sure)
        if words.citations:
            trace.in_dom[index] = words.citations
            trace.in_viewport |= {index} if words.in_viewport else set()
        elif sure and words.loss:
            trace.dom_loss = trace.dom_loss or (*words.loss, sure.citations)
    trace.unseen.sort(key=lambda appearance: appearance.rank)
    return trace


def _better(one: Appearance | None, other: Appearance | None) -> Appearance | None:
    return min(filter(None, (one, other)), key=lambda appearance: appearance.rank, default=None)


def _join_screenshots(run: Run, trace: Trace) -> None:
    """A fact is not lost if the screenshots of its page show it between them, as a row and its header."""
    partly = {appearance: set(appearance.unseen) for appearance in trace.unseen if appearance.unseen}
    for index in range(len(run.states) if partly else 0):
        state = StoredState(run, index)
        for appearance, words in partly.items():
            if state.has("screenshot.png") and run.states[appearance.state].url == run.states[index].url:
                with suppress(UndecidedError):
                    words -= {word for word in words if state.shows(word)}
                if not words:
                    trace.on_screen[appearance.state] = appearance.citations
                    trace.in_viewport |= trace.in_dom.keys() & {appearance.state}
                    return


def _ask_ocr(trace: Trace, state: StoredState) -> None:
    """OCR counts where the layout knows of no text, or of text that is cut off and may still be legible."""
    check = trace.check
    cut = [one for one in trace.unseen if one.state == state.index and one.sight in ("covered", "clipped")]
    # A fact that is nowhere in the page may be in a background picture, which has no box.
    if not check.rules.is_words or not (cut or not (trace.best or trace.open) or state.has_pictures):
        return
    own, *names = (read_spots(state.ocr, phrase) for phrase in check.rules.phrases(check))
    for value in own if all(names) else ():
        reads = [
            value,
            *(min(some, key=lambda read: abs(read[0].middle - value[0].middle)) for some in names),
        ]
        cited = tuple(_as_read(state.index, *read) for read in reads)
        drawn = [_box(row) for one in cut for row in one.citations if "box" in row]
        cause: Cause | None = None
        try:
            cause = state.pixel_source(reads)
            legible = bool(drawn) and all(any(box.overlap(other) for other in drawn) for box, _ in reads)
        except UndecidedError:
            legible = not names or state.index in trace.in_dom
        if legible or (cause and not names):
            trace.on_screen[state.index] = cited
            if cause and state.dom and not trace.dom_loss:
                trace.dom_loss = (cause, "", cited)
            return
        if cause:
            trace.open = _better(trace.open, Appearance(state.index, "visible", cited))


def _as_read(state: int, box: Box, text: str) -> Cited:
    place = [box.left, box.top, box.width, box.height]
    return {
        "state": state,
        "source": "page",
        "quote": text,
        "box": place,
        "origin": "ocr",
        "sight": "visible",
    }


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
        if states and max(states) in trace.states:
            trace.unread = f"state {max(states)} has a picture or a part that no screenshot shows whole"


def _box(citation: Cited) -> Box:
    x, y, width, height = citation["box"]
    return Box(x, y, x + width, y + height)
