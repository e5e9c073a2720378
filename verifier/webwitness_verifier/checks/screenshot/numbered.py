"""A screenshot on which the agent's tool may have drawn a numbered box around each control."""

import io
import re
from dataclasses import replace
from functools import cached_property

from PIL import Image, ImageStat

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting
from webwitness_verifier.evidence.ocr.screen import Box

# A number that is no part of an amount, a date or a time.
_NUMBER = re.compile(r"(?<![\d.,:/$€£¥#-])\d{1,6}(?![\d%]|[.,:/-]\d)")
_COLOURED = 40
_DARK = 110


class NumberedReading(ScreenshotReading):
    """Such a label looks like one of the page's own badges, so a fact that needs it is undecided."""

    def look(self, check: Check) -> Sighting:
        sighting = super().look(check)
        if not sighting.found or self._unnumbered.look(check).found:
            return sighting
        note = f"a number in screenshot {self.state} may be a label that the agent's tool drew"
        return replace(sighting, found=None, note=note)

    def may_count_labels(self, check: Check) -> bool:
        phrase = check.phrase(loose=True)
        return len(list(self.page.find(phrase))) != len(list(self._unnumbered.page.find(phrase)))

    @cached_property
    def _unnumbered(self) -> ScreenshotReading:
        image = Image.open(io.BytesIO(self._screenshot.data)).convert("RGB")
        lines = []
        for line in self.page.lines:
            numbers = (number.span() for number in _NUMBER.finditer(line.read))
            labels = [span for span in numbers if _is_filled(image, line.span_box(span))]
            lines.append(replace(line, struck=(*line.struck, *labels)) if labels else line)
        page = self.page.with_lines([line for line in lines if line.text.strip()])
        return ScreenshotReading(self.state, self._screenshot, page=page)


def _is_filled(image: Image.Image, box: Box) -> bool:
    ground = ImageStat.Stat(image.crop(box)).median
    return max(ground) - min(ground) > _COLOURED or max(ground) < _DARK
