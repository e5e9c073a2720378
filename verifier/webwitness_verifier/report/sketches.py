"""The part of a page around a fact that no screenshot shows, redrawn from the stored layout."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson
from lxml import etree

from webwitness.errors import InputError
from webwitness.runs.reading import Run

Rectangle = Sequence[int]
Text = tuple[Rectangle, str]

_HEIGHT = 240
_LEAST_WIDTH = 640
_MARGIN = 32
_MOST_TEXTS = 60
_LONGEST_TEXT = 600


@dataclass(frozen=True)
class Sketch:
    area: Rectangle
    """In the screenshot's pixels, outside the picture."""
    side: str
    distance: int
    """From the edge of the viewport to the fact."""
    texts: Sequence[Text]


def sketch(box: Rectangle, viewport: Sequence[int], texts: Sequence[Text]) -> Sketch | None:
    """None if the box touches the viewport, as one that is scrolled out of an inner region may."""
    (x, y, width, height), (right, bottom) = box, viewport
    gaps = {"below": y - bottom, "above": -y - height, "right of": x - right, "left of": -x - width}
    side = next((side for side, gap in gaps.items() if gap >= 0), None)
    if side is None:
        return None
    left = 0 if x >= 0 and x + width <= right else x + min(width, right) // 2 - right // 2
    top = y + min(height, _HEIGHT) // 2 - _HEIGHT // 2
    top = max(top, bottom) if side == "below" else min(top, -_HEIGHT) if side == "above" else top
    area = (left, top, right, _HEIGHT)
    level = [text for text in texts if top - _HEIGHT < text[0][1] < top + _HEIGHT]
    near = sorted(
        (text for text in level if _shared(text[0], area) > 0.8), key=lambda text: _distance(text[0], box)
    )
    # What is scrolled out of an inner region has the same coordinates as the page's own content.
    kept: list[Text] = []
    for place, text in near:
        if len(kept) < _MOST_TEXTS and all(_shared(place, other) < 0.5 for other, _ in kept):
            kept.append((place, text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"))
    # Without the empty margins, the text is drawn larger.
    places = [box, *(place for place, _ in kept)]
    start = max(left, min(place[0] for place in places)) - _MARGIN
    end = min(left + right, max(place[0] + place[2] for place in places)) + _MARGIN
    spare = max(0, _LEAST_WIDTH - (end - start))
    return Sketch((start - spare // 2, top, end - start + spare, _HEIGHT), side, gaps[side], kept)


def texts_off_screen(run: Run, state: int) -> list[Text]:
    """Empty if an aid is missing or damaged: the audit names those, and the fact's own box is still drawn."""
    parser = etree.XMLParser(recover=True, huge_tree=True, resolve_entities=False)
    try:
        boxes = orjson.loads(run.read(state, "layout.json.gz"))["boxes"]
        root = etree.fromstring(run.read(state, "reference.html.gz"), parser)
        placed = (
            (boxes[int(node.get("n", ""))], node.text or "") for node in root.iterfind(".//ww-text[@n]")
        )
        return [
            ([int(number) for number in box[:4]], " ".join(text.split()))
            for box, text in placed
            if box[4] == "off_screen" and text.strip()
        ]
    except (InputError, etree.LxmlError, ValueError, LookupError, TypeError, AttributeError):
        return []


def _shared(one: Rectangle, other: Rectangle) -> float:
    """How much of the smaller box the two have in common."""
    across, down = (
        max(0, min(one[axis] + one[axis + 2], other[axis] + other[axis + 2]) - max(one[axis], other[axis]))
        for axis in (0, 1)
    )
    return across * down / max(1, min(one[2] * one[3], other[2] * other[3]))


def _distance(one: Rectangle, other: Rectangle) -> tuple[float, int]:
    return -_shared(one, other), abs(one[1] - other[1])
