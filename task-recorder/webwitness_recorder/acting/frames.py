"""Where a frame is drawn in the page. It may be scaled, zoomed or turned."""

from dataclasses import dataclass
from typing import Any

from webwitness_recorder.acting.scripts import script
from webwitness_recorder.capture.frames import FrameView

Point = tuple[float, float]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Placement:
    """The matrices of the frame and of those around it, innermost first, each as in CSS's `matrix()`."""

    matrices: tuple[tuple[float, ...], ...] = ()

    def to_page(self, x: float, y: float) -> Point:
        for a, b, c, d, e, f in self.matrices:
            x, y = a * x + c * y + e, b * x + d * y + f
        return x, y

    def from_page(self, x: float, y: float) -> Point:
        for a, b, c, d, e, f in reversed(self.matrices):
            area = a * d - b * c
            x, y = (d * (x - e) - c * (y - f)) / area, (a * (y - f) - b * (x - e)) / area
        return x, y

    def box(self, box: Any) -> Box:
        """The upright box in the page around one that a script in the frame measured."""
        across, down = (box["x"], box["x"] + box["width"]), (box["y"], box["y"] + box["height"])
        xs, ys = zip(*(self.to_page(x, y) for x in across for y in down), strict=True)
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


async def placement_of(frame: FrameView) -> Placement:
    matrices = []
    while frame.owner:
        frame, key = frame.owner
        matrices.append(tuple(await frame.call(script("frame_matrix"), key)))
    return Placement(tuple(matrices))
