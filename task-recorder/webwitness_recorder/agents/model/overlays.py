"""Marks and grids, drawn on a copy of a screenshot."""

import io
from collections.abc import Mapping
from functools import cache
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

Box = tuple[float, float, float, float]
"""x, y, width and height."""

# Each is dark enough for white text.
_COLOURS = ("#c1121f", "#0b57d0", "#137333", "#7b1fa2", "#a14a00", "#00696f")
_GRID_COLOUR = "#c1121f"
_CELLS = 10
_LABEL_HEIGHT = 15


def size_of(screenshot: bytes) -> tuple[int, int]:
    return Image.open(io.BytesIO(screenshot)).size


def with_marks(screenshot: bytes, boxes: Mapping[str, Box]) -> bytes:
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    draw = ImageDraw.Draw(image)
    marks = list(zip(boxes.items(), cycle(_COLOURS)))
    for (_, (x, y, width, height)), colour in marks:
        draw.rectangle((x, y, x + max(width, 1), y + max(height, 1)), outline=colour, width=2)
    # Labels go on last, so that no box crosses one.
    taken: list[Box] = []
    for (name, box), colour in marks:
        place = _free_place(box, _label_width(name), image.size, taken)
        taken.append(place)
        _label(draw, name, place[0], place[1], colour)
    return _png(image)


def with_grid(screenshot: bytes, scale: tuple[int, int]) -> bytes:
    """`scale` is what the model calls the image's width and height."""
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    draw = ImageDraw.Draw(image, "RGBA")
    for line in range(1, _CELLS):
        x, y = (round(size * line / _CELLS) for size in image.size)
        draw.line((x, 0, x, image.height), fill=f"{_GRID_COLOUR}70")
        draw.line((0, y, image.width, y), fill=f"{_GRID_COLOUR}70")
        _label(draw, str(round(scale[0] * line / _CELLS)), x, 0, _GRID_COLOUR)
        _label(draw, str(round(scale[1] * line / _CELLS)), 0, y, _GRID_COLOUR)
    return _png(image)


def _free_place(box: Box, width: float, size: tuple[int, int], taken: list[Box]) -> Box:
    """The first spot around the box that hides no other label."""
    x, y, across, down = box
    above, right = y - _LABEL_HEIGHT, x + across - width
    corners = ((x, above), (x - width, y), (right, above), (x + across, y), (x, y + down), (x, y))
    places = [
        (left, top, width, _LABEL_HEIGHT)
        for left, top in corners
        if 0 <= left <= size[0] - width and 0 <= top <= size[1] - _LABEL_HEIGHT
    ]
    inside = (max(0, min(x, size[0] - width)), max(0, min(y, size[1] - _LABEL_HEIGHT)), width, _LABEL_HEIGHT)
    return next((place for place in places if not any(_overlap(place, other) for other in taken)), inside)


def _overlap(one: Box, other: Box) -> bool:
    return all(one[n] < other[n] + other[n + 2] and other[n] < one[n] + one[n + 2] for n in (0, 1))


def _label(draw: ImageDraw.ImageDraw, text: str, x: float, y: float, colour: str) -> None:
    draw.rectangle((x, y, x + _label_width(text) - 1, y + _LABEL_HEIGHT - 1), fill=colour)
    draw.text((x + 2, y - 1), text, fill="white", font=_font())


def _label_width(text: str) -> float:
    return _font().getlength(text) + 4


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(13)


def _png(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
