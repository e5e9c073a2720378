"""One stored state, and what each of its files says about a check."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

from lxml import etree

from webwitness.errors import InputError
from webwitness.observation.lines import Observation
from webwitness.observation.views import viewport_view
from webwitness.runs.reading import Run, StateFile
from webwitness_verifier.audit.reference.controls import UndecidedError, chosen_controls
from webwitness_verifier.audit.reference.facts import (
    Occurrence,
    closest_words,
    occurrences,
    spots,
)
from webwitness_verifier.audit.reference.layout import IN_SIGHT, SIGHTS, Layout, together
from webwitness_verifier.audit.reference.page import Reference, Spot
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.controls import subject_of
from webwitness_verifier.checks.dom.masks import has_masks
from webwitness_verifier.checks.dom.reading import DomReading, event_text
from webwitness_verifier.checks.dom.scopes import without_markup
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.kinds.text import in_one_line
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting, Subject, excerpt
from webwitness_verifier.checks.verdicts import Citation
from webwitness_verifier.evidence.arms import Scope, Screenshot, painted_states
from webwitness_verifier.evidence.ocr.screen import Box
from webwitness_verifier.results.findings import Cause
from webwitness_verifier.results.types import Cited, as_cited

# Events of the other kinds, such as a failed request, were never shown.
_SHOWN_EVENTS = ("toast", "alert", "confirm", "prompt", "beforeunload", "download")
_ELSEWHERE = re.compile(r"^@(?:above|below|aside)\b.*(?:\n(?!@screen).*)*", re.MULTILINE)


@dataclass(frozen=True)
class Appearance:
    """A fact as one state's page had it."""

    state: int
    sight: str
    citations: tuple[Cited, ...]
    context: str = ""
    in_frame: bool = False

    @property
    def rank(self) -> int:
        return SIGHTS.index(self.sight)


class StoredState:
    """Files are read when first needed. A question that a missing one leaves open raises UndecidedError."""

    def __init__(self, run: Run, index: int, keep_struck: bool = False) -> None:
        self.index = index
        self._run = run
        self._keep_struck = keep_struck

    def has(self, name: StateFile) -> bool:
        return self._run.hash(self.index, name) is not None

    @property
    def url(self) -> str | None:
        return self._run.states[self.index].url or (self.dom and self.dom.observation.url) or None

    @cached_property
    def dom(self) -> DomReading | None:
        if not self.has("observation.txt"):
            return None
        return DomReading(self.index, self._run.observation(self.index))

    @cached_property
    def pixels(self) -> ScreenshotReading:
        name: StateFile = "screenshot.png"
        data, digest = self._run.read(self.index, name), self._run.hash(self.index, name)
        path, painted = self._run.path(self.index, name), self.index in painted_states(self._run)
        return ScreenshotReading(self.index, Screenshot(path, data, digest or "", painted))

    @contextmanager
    def page(self) -> Iterator[Reference]:
        if isinstance(self._page, str):
            raise UndecidedError(self._page)
        try:
            yield self._page
        except (LookupError, TypeError, ValueError):
            raise UndecidedError(
                f"the layout of state {self.index} does not fit its reference HTML"
            ) from None

    def appearance(self, check: Check, known: bool = False) -> Appearance | None:
        """Where the page showed the fact best. With `known`, where its words stand closest together."""
        with self.page() as page:
            found = closest_words(page, check) if known else occurrences(page, check)
            places = [self._appearance(page, min(found, key=_rank))] if found else []
            if check.kind == "text":
                places += self._outside_the_page(page.layout, check)
            return min(places, key=lambda place: place.rank, default=None)

    def beyond_the_screen(self, citations: Sequence[Citation]) -> Appearance | None:
        """For text without a box, which a browser lays out only once it is scrolled to."""
        assert self.dom
        zones = {line.number: line.zone for line in self.dom.observation.lines}
        if not any(zones.get(citation.line or 0) in ("above", "below") for citation in citations):
            return None
        rows: list[Cited] = [
            {**as_cited(citation), "origin": "observation", "sight": "off_screen"} for citation in citations
        ]
        return Appearance(self.index, "off_screen", tuple(rows))

    def may_beat(self, check: Check, best: Appearance) -> bool:
        """Whether this state could show the fact better. It is quick, and errs towards yes."""
        if best.sight != "off_screen" or not check.rules.is_words:
            return True
        with self.page() as page:
            numbers = (page.nodes[index].get("n") for index in page.hits(check.phrase()))
            framed = next(page.root.iter("ww-frame"), None) is not None
            return framed or any(page.layout.is_near_the_screen(int(number)) for number in numbers if number)

    def in_dom(self, check: Check) -> Sighting:
        if self.dom is None or not (
            check.rules.source == "address" or self._is_masked or _may_hold(self.words, check)
        ):
            return Sighting(False)
        return self.dom.look(check)

    def control(self, check: Check) -> tuple[Subject | None, bool]:
        """Whether the page shows the control that a check names, and whether that satisfies the check."""
        with suppress(UndecidedError), self.page() as page:
            if controls := [control for control, _ in chosen_controls(page, check)]:
                return subject_of(controls, check), all(control.holds(check) for control in controls)
        if self.dom is None and isinstance(self._page, str):
            return Subject(), False
        sighting = self.in_dom(check)
        return sighting.subject, bool(sighting.found)

    def pictures(self) -> Iterator[tuple[object, bool]]:
        """Each picture that may hold text: what it is known by in any state, and whether OCR saw it all."""
        with self.page() as page:
            for element, box in page.textless_pictures():
                whole = (
                    page.drawn(element).sight in IN_SIGHT
                    and page.layout.screen.union(box) == page.layout.screen
                )
                yield (self.url, *page.layout.place(box)["box"]), whole and self.has("screenshot.png")
        # Only the observation knows of pictures in backgrounds, and of rows that a list has not loaded.
        for number, (line, gap) in enumerate(self.dom.gap_lines if self.dom else ()):
            if "frame" not in gap:
                yield (self.url, number), line.zone == "screen" and "scrolling" not in gap

    @property
    def has_gaps(self) -> bool:
        return bool(self.dom and self.dom.gaps)

    @cached_property
    def _is_masked(self) -> bool:
        return self.dom is not None and has_masks(self.dom.observation.text)

    def in_viewport(self, check: Check, cited: Sequence[Cited]) -> bool:
        """Whether the observation's lines on screen hold the fact. `cited` are lines that are known to."""
        if self.dom and cited:
            elsewhere = {line.number for line in self.dom.observation.lines if line.zone != "screen"}
            if not any(row.get("line") in elsewhere for row in cited):
                return True
        # A table's headers join the view from off screen, so only the fact's own words must be there.
        may = check.rules.phrases(check)[0].may_match(self._words_on_screen) and _may_hold(self.words, check)
        return bool(self.dom and may and self._viewport.look(check).found)

    def keeps(self, check: Check, scope: Scope, left_out: Sequence[Sequence[int]]) -> bool:
        """Whether the fact survives the leaving out of some ranges of lines."""
        assert self.dom
        reading = self.dom if scope == "page" else self._viewport
        lines = enumerate(reading.observation.text.split("\n"), 1)
        kept = (line for number, line in lines if not line or not any(a <= number <= b for a, b in left_out))
        shown = DomReading(self.index, Observation("\n".join(kept)))
        return bool(shown.look(check).found or not reading.look(check).found)

    def dom_has_the_words(self, check: Check) -> bool:
        """Whether the observation has each of a check's phrases as often as the page has."""
        if self.dom is None or not check.rules.is_words:
            return False
        text = "\n".join(passage.text for passage in self.dom.page.passages)
        with self.page() as page:
            counts = [
                (len(list(phrase.spans(text))), spots(page, phrase)) for phrase in check.rules.phrases(check)
            ]
        return all(
            kept >= max(1, sum(spot.drawn.sight != "not_drawn" for spot in had)) for kept, had in counts
        )

    def capture_fault(self, appearance: Appearance) -> str | None:
        """What the observation itself admits that would explain its lacking the fact."""
        if self.dom is None:
            return None
        warnings = [text for text in self.dom.observation.warnings if "had not settled" not in text]
        gaps = [gap for gap in self.dom.gaps if "frame" in gap and appearance.in_frame]
        with self.page() as page:
            # A frame that failed for the reference too is not the one that holds the fact.
            failed = sum(frame.get("ww-failed") is not None for frame in page.root.iter("ww-frame"))
        return next(iter(gaps[failed:] + warnings), None)

    def pixel_source(self, readings: Sequence[tuple[Box, str]]) -> Cause | None:
        """`pixels_only` or `capture_failed`, if OCR read something that is not the page's own text."""
        with self.page() as page:
            for box, read in readings:
                if not page.says_at(box, read):
                    frames = (area for element, area in page.pictures() if element.tag == "ww-frame")
                    return "capture_failed" if any(area.holds(box) for area in frames) else "pixels_only"
        return None

    @cached_property
    def has_pictures(self) -> bool:
        """Whether the layout cannot speak for all of the screenshot."""
        try:
            with self.page() as page:
                return any(True for _ in page.pictures())
        except UndecidedError:
            return True

    def unread_part(self) -> str | None:
        """A frame that neither the reference HTML nor, in full, the screenshot holds."""
        with self.page() as page:
            for frame in page.unread_frames():
                box, sight = page.drawn(frame).box, page.drawn(frame).sight
                if not (box and sight in IN_SIGHT and page.layout.screen.union(box) == page.layout.screen):
                    return f"a frame in state {self.index} could not be read ({frame.get('ww-failed')})"
        return None

    def _cite(self, spot: Spot, layout: Layout) -> Cited:
        citation: Cited = {
            "state": self.index,
            "source": "page",
            "quote": excerpt(spot.text),
            "origin": "reference",
        }
        if box := spot.drawn.box:
            citation |= {"box": [box.left, box.top, box.width, box.height], "sight": spot.drawn.sight}
            if spot.drawn.sight not in IN_SIGHT:
                citation["place"] = layout.place(box)
        return citation

    def _aid(self, name: StateFile) -> bytes:
        if not self.has(name):
            raise UndecidedError(f"state {self.index} was stored without {name}")
        try:
            return self._run.read(self.index, name)
        except InputError as error:
            cause = str(error).removeprefix(f"{self._run.path(self.index, name)}: ")
            raise UndecidedError(f"{name} of state {self.index} is missing or damaged ({cause})") from None

    @cached_property
    def _page(self) -> Reference | str:
        name: StateFile = "layout.json.gz"
        try:
            layout = Layout(self._aid(name))
            name = "reference.html.gz"
            return Reference(self._aid(name), layout, self._keep_struck)
        except UndecidedError as error:
            return str(error)
        except (LookupError, TypeError, ValueError, etree.XMLSyntaxError):
            return f"{name} of state {self.index} is damaged: it is not in the expected format"

    @cached_property
    def words(self) -> bytes:
        """The observation, squeezed."""
        return _squeezed(self.dom.observation.text if self.dom else "")

    @cached_property
    def _words_on_screen(self) -> bytes:
        return _squeezed(_ELSEWHERE.sub("", self.dom.observation.text if self.dom else ""))

    @cached_property
    def _viewport(self) -> DomReading:
        assert self.dom
        return DomReading(self.index, viewport_view(self.dom.observation), whole_page=False)

    def _appearance(self, page: Reference, occurrence: Occurrence) -> Appearance:
        first = occurrence[0]
        in_frame = next(first.node.iterancestors("ww-frame"), None) is not None
        citations = tuple(self._cite(spot, page.layout) for spot in occurrence)
        return Appearance(self.index, SIGHTS[_rank(occurrence)], citations, first.context, in_frame)

    def _outside_the_page(self, layout: Layout, check: Check) -> Iterator[Appearance]:
        title = Appearance(self.index, "not_drawn", (self._cite_text("title", layout.title),))
        if in_one_line(layout.title, check):
            yield title
        for event in layout.events:
            if in_one_line(text := event_text(event), check):
                sight = "transient" if event.startswith(_SHOWN_EVENTS) else "not_drawn"
                yield replace(title, sight=sight, citations=(self._cite_text("event", text),))

    def _cite_text(self, source: str, text: str) -> Cited:
        return {"state": self.index, "source": source, "quote": excerpt(text), "origin": "reference"}


def _rank(occurrence: Occurrence) -> int:
    return SIGHTS.index(together(spot.drawn for spot in occurrence).sight)


def _squeezed(observation: str) -> bytes:
    """With the marks, which hold names and values, and without, since one may stand inside a word."""
    return squeeze(observation) + squeeze(without_markup(observation))


def _may_hold(words: bytes, check: Check) -> bool:
    return all(phrase.may_match(words) for phrase in check.rules.phrases(check))
