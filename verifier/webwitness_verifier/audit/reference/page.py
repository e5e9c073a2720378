"""A state's reference HTML as text, read only around the places that a search leads to."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from lxml import etree

from webwitness_verifier.audit.reference.layout import IN_SIGHT, SIGHTS, Drawn, Layout, together
from webwitness_verifier.checks.folding import squeeze
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.evidence.ocr.screen import Box

if TYPE_CHECKING:
    Element = etree._Element
else:
    Element = object

PICTURES = ("img", "canvas", "svg", "video", "object", "embed")

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
_SPOKEN = ("alt", "title", "datetime", "aria-label", "aria-description", "aria-valuetext", "aria-valuenow")
_SPOKEN_ATTRIBUTES = [etree.XPath(f"//@{name}") for name in _SPOKEN]
# Once a field is filled, its placeholder is not drawn, but it may be all that names the field.
_NAMED_BY_PLACEHOLDER = etree.XPath("//@placeholder[../@value != '']")
# A list box draws the options that are not chosen too.
_LISTED_OPTIONS = etree.XPath("//select[@n][@multiple or @size > 1]//option[not(@selected or @ww-hidden)]")
_TABLES = ("table", "grid", "treegrid")
_BIG_ENOUGH_FOR_TEXT = 24
_WIDE_ENOUGH_FOR_A_WORD = 32


@dataclass(frozen=True)
class Spot:
    """One appearance of some words on the page."""

    text: str
    drawn: Drawn
    node: Element
    parts: tuple[tuple["ReferencePassage", Span], ...] = ()
    """The passages that it lies in. A control has none."""

    @property
    def passage(self) -> "ReferencePassage":
        return self.parts[0][0] if self.parts else ReferencePassage(self.node)

    @property
    def context(self) -> str:
        return " ".join(word for passage, _ in self.parts for word in passage.text.split())

    @property
    def is_whole(self) -> bool:
        """Whether no other word is in its passage."""
        rest = sum(passage.letters for passage, _ in self.parts) - len(squeeze(self.text))
        return rest <= 0

    @property
    def rank(self) -> int:
        return SIGHTS.index(self.drawn.sight)


@dataclass(eq=False)
class ReferencePassage:
    """The text that runs on between two block boundaries. Struck text is blanked."""

    block: Element
    drawn: bool = True
    text: str = ""
    pieces: list[tuple[int, Element]] = field(default_factory=list)
    """Each text node, with its offset in the text."""

    @property
    def first(self) -> Element:
        return self.pieces[0][1]

    @cached_property
    def letters(self) -> int:
        return len(squeeze(self.text))

    def nodes(self, span: Span) -> Iterator[tuple[Element, Span]]:
        """The text nodes that a span touches, each with its own part of it."""
        index = max(0, bisect_right(self.pieces, span[0], key=lambda piece: piece[0]) - 1)
        for offset, node in map(self.pieces.__getitem__, range(index, len(self.pieces))):
            if offset >= span[1]:
                return
            if span[0] < offset + len(node.text or ""):
                yield node, (max(0, span[0] - offset), span[1] - offset)


class Reference:
    def __init__(self, data: bytes, layout: Layout, keep_struck: bool = False) -> None:
        """Raises `etree.XMLSyntaxError`."""
        self.layout = layout
        self.root = etree.fromstring(data, _PARSER)
        self._keep_struck = keep_struck
        _spell_out_attributes(self.root)
        self.nodes = list(self.root.iter("ww-text"))
        texts = squeeze("\0".join([node.text or "" for node in self.nodes])).split(b"\0")
        self.squeezed = b"".join(texts)
        self._ends = list(accumulate(map(len, texts)))
        self._passages: dict[Element, ReferencePassage] = {}
        self._read: set[Element] = set()
        self._boxes: dict[ReferencePassage, Box] = {}

    def hits(self, phrase: Phrase) -> list[int]:
        """The positions in `nodes` of text that may be part of a match."""
        if not phrase.keys:
            return list(range(len(self.nodes)))
        rarest = min(phrase.keys, key=self.squeezed.count)
        starts = (match.start() for match in re.finditer(b"(?=" + re.escape(rarest) + b")", self.squeezed))
        return list(dict.fromkeys(bisect_right(self._ends, start) for start in starts))

    def around(self, index: int, reach: int) -> list[ReferencePassage]:
        """The passages within so many letters of a node, and a few nodes more."""
        first = bisect_right(self._ends, (self._ends[index - 1] if index else 0) - reach)
        last = bisect_right(self._ends, self._ends[index] + reach)
        return self.passages_of(self.nodes[max(0, first - 3) : last + 4])

    def passage(self, node: Element) -> ReferencePassage | None:
        """None for text that is shown to nobody."""
        if node not in self._passages and (block := block_of(node)) not in self._read:
            self._read.add(block)
            self._read_inline(block, block, _new_passages(block))
        return self._passages.get(node)

    def passages_of(self, nodes: Sequence[Element]) -> list[ReferencePassage]:
        return list(dict.fromkeys(filter(None, map(self.passage, nodes))))

    def passages_in(self, *elements: Element) -> list[ReferencePassage]:
        return self.passages_of([node for element in elements for node in element.iter("ww-text")])

    def spot(self, passage: ReferencePassage, span: Span) -> Spot:
        parts = [(node, self.drawn(node, part)) for node, part in passage.nodes(span)]
        parts = parts or [(passage.first, self.drawn(passage.first))]
        text = " ".join(passage.text[slice(*span)].split())
        return Spot(text, together(drawn for _, drawn in parts), parts[0][0], ((passage, span),))

    def position(self, spot: Spot) -> tuple[int, int]:
        """In reading order: the number of text nodes before it, and its offset in its passage."""
        return self._order[spot.node], spot.parts[0][1][0] if spot.parts else 0

    @cached_property
    def _order(self) -> dict[Element, int]:
        elements = list(self.root.iter())
        return dict(
            zip(elements, accumulate((one.tag == "ww-text" for one in elements), initial=0), strict=False)
        )

    def drawn(self, element: Element, span: Span | None = None) -> Drawn:
        if (number := element.get("n")) is None:
            return Drawn(None, "hidden")
        drawn = self.layout.part(int(number), span) if span else self.layout.whole(int(number))
        if element.get("from") == "attribute" and drawn.sight != "hidden":
            return Drawn(drawn.box, "not_drawn")
        # A frame's document knows only that it is out of view, not that the page cut the frame off.
        for frame in element.iterancestors("ww-frame") if drawn.sight == "off_screen" and drawn.box else ():
            outer = self.drawn(frame)
            if outer.sight == "clipped" and outer.box and drawn.box and outer.box.holds(drawn.box):
                return Drawn(drawn.box, "clipped")
        return drawn

    def box(self, passage: ReferencePassage) -> Box:
        if passage not in self._boxes:
            box = together(self.drawn(node) for _, node in passage.pieces).box
            assert box
            self._boxes[passage] = box
        return self._boxes[passage]

    def pictures(self) -> Iterator[tuple[Element, Box]]:
        """What is on screen and may show text that the page does not hold as text."""
        for element in self.root.iter(*PICTURES, "ww-frame"):
            box = self.drawn(element).box
            opaque = element.tag != "ww-frame" or element.get("ww-failed") is not None
            if opaque and box and box.width >= _BIG_ENOUGH_FOR_TEXT and box.overlap(self.layout.screen):
                yield element, box

    def textless_pictures(self) -> Iterator[tuple[Element, Box]]:
        """Pictures anywhere on the page that have room for a word, and whose text no file holds."""
        for element in self.root.iter(*PICTURES):
            drawn = self.drawn(element)
            box = drawn.box if drawn.sight not in ("hidden", "not_drawn") else None
            holds_text = element.tag == "svg" or element.find("ww-text[@from='canvas']") is not None
            if box and min(box.width, 3 * box.height) >= _WIDE_ENOUGH_FOR_A_WORD and not holds_text:
                yield element, box

    def unread_frames(self) -> list[Element]:
        """Frames that showed something, which could not be copied."""
        frames = self.root.iter("ww-frame")
        return [frame for frame in frames if frame.get("ww-failed") not in (None, "it failed to load")]

    def says_at(self, box: Box, read: str) -> bool:
        """Whether what OCR read in a box is the page's own text, struck or not, give or take a slip."""
        filled, words = 0, []
        for node in self.nodes:
            whole, text = self.drawn(node), node.text or ""
            if whole.box and whole.box.overlap(box):
                parts = list(self.layout.words(int(node.get("n", "")))) or [((0, len(text)), whole)]
                for (start, end), drawn in parts:
                    if drawn.sight in IN_SIGHT and drawn.box and (area := drawn.box.overlap(box)):
                        filled += area
                        words.append(text[start:end])
        own, seen = squeeze("".join(words)), squeeze(read)
        shared = sum(block.size for block in SequenceMatcher(None, own, seen, False).get_matching_blocks())
        return 2 * filled >= box.width * box.height and shared >= 0.6 * min(len(own), len(seen))

    def _read_inline(self, element: Element, block: Element, current: list[ReferencePassage]) -> None:
        """`current` holds the passages being written: what is drawn, and what only screen readers say."""
        if element.text:
            _append(current, " ")
        for child in element:
            if child.tag == "ww-text":
                self._add(child, current)
            elif child.tag == "br":
                _append(current, "\n")
            elif child.get("ww-block") is not None or child.tag == "ww-frame":
                current[:] = _new_passages(block)
            elif child.get("ww-hidden") is None:
                self._read_inline(child, block, current)
            if child.tail:
                _append(current, " ")

    def _add(self, node: Element, current: list[ReferencePassage]) -> None:
        number, text = node.get("n"), node.text or ""
        if number is None or (sight := self.layout.sight(int(number))) == "hidden":
            return
        if node.get("struck") is not None and not self._keep_struck:
            _append(current, "\n")
            return
        passage = current[sight == "not_drawn"]
        if node.get("from") in ("attribute", "validation"):
            passage = ReferencePassage(passage.block, drawn=False)
        elif node.get("from") == "canvas":
            # The order of drawing says nothing of what stands beside what.
            passage = ReferencePassage(passage.block)
        elif passage.pieces and not passage.text[-1].isspace():
            passage.text += self._joint(passage.pieces[-1][1], node)
        if passage.block.tag not in ("pre", "textarea"):
            text = text.replace("\n", " ").replace("\t", " ")
        passage.pieces.append((len(passage.text), node))
        passage.text += text
        self._passages[node] = passage

    def _joint(self, before: Element, node: Element) -> str:
        """What stands between two nodes that no white space parts."""
        if _is_raised(node) and not _is_raised(before) and re.match(r"[-+−]?\d", node.text or ""):
            return "^"
        origins = {before.get("from"), node.get("from")}
        if origins - {None}:
            return "" if origins <= {None, "css"} and not re.fullmatch(r"\w\w", _seam(before, node)) else " "
        left, right = self.drawn(before).box, self.drawn(node).box
        return "\n" if left and right and left.level_with(right) and left.gap_across(right) > 3 else ""


def block_of(node: Element) -> Element:
    block = node
    for block in node.iterancestors():
        if block.get("ww-block") is not None or block.tag == "ww-frame":
            break
    return block


def role(element: Element) -> str:
    return next(iter(element.get("role", "").lower().split()), "")


def is_row(element: Element) -> bool:
    return element.tag == "tr" or role(element) == "row"


def table_of(node: Element) -> Element | None:
    tables = (one for one in node.iterancestors() if one.tag == "table" or role(one) in _TABLES)
    return next(tables, None)


def common_ancestor(one: Element, other: Element) -> Element:
    above = {one, *one.iterancestors()}
    return next(element for element in (other, *other.iterancestors()) if element in above)


def gauge_values(element: Element) -> list[str]:
    """The exact value of what is drawn only as a bar, a knob or a colour."""
    value = element.get("value", "")
    if element.tag == "progress":
        try:
            return [f"{round(float(value) / float(element.get('max', '1')) * 100, 2):g}%", value]
        except (ValueError, ZeroDivisionError):
            return []
    is_gauge = element.tag == "meter" or element.get("type", "").lower() in ("range", "color")
    return [value] if value and is_gauge else []


def _new_passages(block: Element) -> list[ReferencePassage]:
    return [ReferencePassage(block), ReferencePassage(block, drawn=False)]


def _append(passages: list[ReferencePassage], space: str) -> None:
    for passage in passages:
        passage.text += space


def _spell_out_attributes(root: Element) -> None:
    """Give what is said only in attributes text nodes of its own, so that one search finds it all."""
    finders = (*_SPOKEN_ATTRIBUTES, _NAMED_BY_PLACEHOLDER)
    said = [(value.getparent(), value.attrname, str(value)) for find in finders for value in find(root)]
    for element in root.iter("progress", "meter", "input"):
        said += [(element, "value", value) for value in gauge_values(element)]
    for element in root.iterfind(".//*[@ww-label]"):
        said += [(element, "aria-label", label) for label in element.get("ww-label", "").split("\t")]
    for option in _LISTED_OPTIONS(root):
        select = next(option.iterancestors("select"))
        etree.SubElement(select, "ww-text", {"n": select.get("n"), "from": "option"}).text = "".join(
            option.itertext()
        )
    for title in root.iter("title"):
        said += [(svg, "title", "".join(title.itertext())) for svg in list(title.iterancestors("svg"))[:1]]
    for element, name, text in said:
        if text.strip() and (number := element.get("n")) is not None:
            etree.SubElement(element, "ww-text", {"n": number, "from": "attribute", "said": name}).text = text


def _is_raised(node: Element) -> bool:
    return next(node.iterancestors("sup"), None) is not None


def _seam(before: Element, node: Element) -> str:
    return (before.text or "")[-1:] + (node.text or "")[:1]
