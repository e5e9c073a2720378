"""Finding the black boxes that were painted over secrets."""

import io

import cv2
import numpy as np
from PIL import Image

from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.screen import Box

# Larger than any stroke of a letter, and smaller than one painted letter.
_LEAST = np.ones((9, 7), np.uint8)


def black_areas(screenshot: Screenshot) -> list[Box]:
    """A box on a black background cannot be told from it, so that whole area is given."""
    pixels = np.asarray(Image.open(io.BytesIO(screenshot.data)).convert("RGB"))
    black = np.asarray(~pixels.any(axis=2), np.uint8)
    solid = cv2.morphologyEx(black, cv2.MORPH_OPEN, _LEAST)
    rows = np.asarray(cv2.connectedComponentsWithStats(solid)[2])[1:].tolist()
    return [Box(x, y, x + width, y + height) for x, y, width, height, _ in rows]
