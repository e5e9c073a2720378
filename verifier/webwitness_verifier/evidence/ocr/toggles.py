"""Tick boxes, radio buttons and switches, by their shape. One that is not drawn plainly has no state."""

from collections.abc import Sequence

import cv2
import numpy as np

from webwitness_verifier.evidence.ocr.ink import Pixels
from webwitness_verifier.evidence.ocr.screen import Box, TextLine, Toggle

# Colours are alike if no channel is further apart than this.
_ALIKE = 14
_MARK = 60


def find_toggles(pixels: Pixels, edges: Pixels, lines: Sequence[TextLine]) -> tuple[Toggle, ...]:
    contours, hierarchy = cv2.findContours(edges, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    found = []
    for index, contour in enumerate(contours):
        x, y, width, height = cv2.boundingRect(contour)
        # An edge is marked one pixel further right and down than it is drawn.
        box = Box(x, y, x + width - 1, y + height - 1)
        is_hole = hierarchy[0][index][3] >= 0
        if is_hole or not 11 <= box.height <= 48 or min(x, y) < 2 or _is_letter(box, lines):
            continue
        crop = pixels[box.top : box.bottom, box.left : box.right].astype(np.int16)
        ground = pixels[round(box.middle), box.left - 2]
        filled = cv2.contourArea(contour) / (box.width * box.height or 1)
        is_even = abs(box.width - box.height) <= 1
        if is_even and _is_circle(contour):
            found.append(Toggle(box, "radio", _dotted(crop, ground)))
        elif is_even and filled >= 0.88:
            found.append(Toggle(box, "checkbox", _ticked(crop, ground)))
        elif 1.45 <= box.width / box.height <= 2.6 and 0.8 <= filled <= 0.95:
            found.append(Toggle(box, "switch", _switched(crop, ground)))
    # A switch's knob is no radio button. A shape with no state may be a focus ring, or a button.
    found = [
        one
        for one in found
        if not any(
            _inside(one, other) and (other.role == "switch" or other.checked is not None) for other in found
        )
    ]
    return tuple(
        one for one in found if one.checked is not None or not any(_inside(other, one) for other in found)
    )


def apart(one: Pixels, other: Pixels) -> float:
    return float(np.abs(np.asarray(one, float) - other).max())


def is_grey(colour: Pixels) -> bool:
    return bool(np.ptp(colour) < _ALIKE)


def _is_circle(contour: Pixels) -> bool:
    points = contour[:, 0]
    radii = np.hypot(*(points - (points.min(axis=0) + points.max(axis=0)) / 2).T)
    return bool(radii.std() < 0.42)


def _inside(one: Toggle, other: Toggle) -> bool:
    return other.box.holds(one.box) and one.box.width < other.box.width


def _is_letter(box: Box, lines: Sequence[TextLine]) -> bool:
    """Several characters, or one within a word. OCR may read a box as a letter, but one that stands apart."""
    for line in lines:
        if line.box.overlap(box):
            xs = [x for x, character in zip(line.centres, line.read, strict=True) if character.isalnum()]
            inside = sum(box.left <= x <= box.right for x in xs)
            beside = sum(box.left - 0.6 * line.size <= x <= box.right + 0.6 * line.size for x in xs)
            if inside > 1 or (inside and beside > 1):
                return True
    return False


def _radii(crop: Pixels) -> Pixels:
    """Each pixel's distance from the centre, where 1 is the edge."""
    rows, columns = (np.linspace(-1, 1, 2 * size + 1)[1::2] for size in crop.shape[:2])
    distances: Pixels = np.hypot(rows[:, None], columns[None, :])
    return distances


def _one_colour(area: Pixels, spread: int = _ALIKE) -> Pixels | None:
    colours = area.reshape(-1, 3)
    return np.median(colours, axis=0) if np.ptp(colours, axis=0).max() <= spread else None


def _is_empty(crop: Pixels, inside: Pixels, ground: Pixels) -> bool:
    """An outline around nothing, unlike a swatch of colour or a status light."""
    fill = _one_colour(inside)
    if fill is None or not (
        apart(fill, ground) < 30 or (is_grey(fill) and (fill.min() > 235 or fill.max() < 70 > ground.max()))
    ):
        return False
    rim = crop[len(crop) // 2, :3]
    return any(min(apart(colour, fill), apart(colour, ground)) > _ALIKE for colour in rim)


def _ticked(crop: Pixels, ground: Pixels) -> bool | None:
    inset = max(2, round(0.15 * len(crop)))
    inside = crop[inset:-inset, inset:-inset]
    if _is_empty(crop, inside[1:-1, 1:-1], ground):
        return False
    distance = np.abs(inside - np.median(inside, axis=(0, 1))).max(axis=2)
    ys, xs = np.nonzero(distance > max(_MARK, distance.max() / 2))
    if len(xs) < 6 or min(np.ptp(xs), np.ptp(ys)) < 0.3 * len(inside):
        return None
    x, y = (xs - xs.min()) / np.ptp(xs), (ys - ys.min()) / np.ptp(ys)
    # A short stroke down, and a long one up to the right.
    path = np.interp(x, [0, 0.35, 1], [0.5, 0.95, 0.05])
    is_tick = np.abs(y - path).max() < 0.42 and 0.15 < x[y > 0.85].mean() < 0.5 and x[y < 0.15].mean() > 0.7
    return True if is_tick and y[x < 0.1].mean() < 0.8 else None


def _dotted(crop: Pixels, ground: Pixels) -> bool | None:
    radii = _radii(crop)
    if _is_empty(crop, crop[radii <= 0.62], ground):
        return False
    centre = _one_colour(crop[radii <= 0.24], 30)
    if centre is None:
        return None
    distance = np.abs(crop - centre).max(axis=2)
    # A ring of another colour all the way around the dot, and the same on every side.
    ring = (distance > max(_MARK, 0.4 * distance[radii <= 0.85].max())) & (radii <= 0.85)
    dot = radii[~ring & (radii <= 0.55)].max(initial=0)
    is_round = ring.any() and dot <= radii[ring].min() + 0.15
    is_even = all(
        np.abs(distance - turned)[radii <= 0.7].mean() < 20 for turned in (distance[::-1], distance[:, ::-1])
    )
    # An empty button with a thick rim has a wide centre in the colour of the ground.
    is_hollow = apart(centre, ground) < 30 and radii[ring].min(initial=1) > 0.55
    return True if is_round and is_even and not is_hollow else None


def _switched(crop: Pixels, ground: Pixels) -> bool | None:
    height, width = crop.shape[:2]
    ends = crop[:, :height], crop[:, -height:]
    left, right = (_one_colour(end[_radii(end) <= 0.45], 24) for end in ends)
    if left is None or right is None or apart(left, right) < 20:
        return None
    track = crop[[round(0.17 * height), -1 - round(0.17 * height)], width // 2].mean(axis=0)
    on = apart(track, left) < apart(track, right)
    if apart(track, left if on else right) > apart(left, right) / 3:
        return None
    # The colour must agree, since a page that reads from right to left turns a switch around.
    colour = left if on else right
    lit = np.ptp(colour) > 50 or apart(colour, ground) > 190
    return on if lit == on else None
