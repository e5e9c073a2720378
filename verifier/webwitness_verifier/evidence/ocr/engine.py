"""Running rapidocr, and finding the panels that text is drawn on."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from threading import Condition
from typing import Any

import cv2
import numpy as np
import rapidocr
from cachetools import LRUCache, cached
from PIL.Image import Image

from webwitness.batches.threads import CORES, checkpoint
from webwitness.files.disk import sha256
from webwitness_verifier.evidence.ocr.ink import Characters, Pixels, text_lines, whole_height
from webwitness_verifier.evidence.ocr.screen import Box, Screen, TextLine

_MIN_CONFIDENCE = 0.5
_THREADS = min(CORES, 8)


def recognise(image: Image) -> Screen:
    pixels = pixels_of(image)
    lines: list[TextLine] = []
    with ThreadPoolExecutor(_THREADS) as threads:
        panels = threads.submit(_panels, pixels)
        for read in threads.map(lambda box: read_box(pixels, whole_height(pixels, box)), _detect(pixels)):
            checkpoint()
            lines += read
    return Screen(tuple(sorted(lines, key=lambda line: (line.box.top, line.box.left))), panels.result())


def pixels_of(image: Image) -> Pixels:
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)


def colour_steps(pixels: Pixels) -> Pixels:
    """How much each pixel differs from those before it, in the channel that differs most."""
    blue, green, red = cv2.split(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)))
    return cv2.max(blue, cv2.max(green, red))


def read_box(pixels: Pixels, box: Box, confidence: float = _MIN_CONFIDENCE) -> list[TextLine]:
    checkpoint()
    lines, score = _read(pixels[box.top : box.bottom, box.left : box.right])
    return [line.moved(box.left, box.top) for line in lines] if score >= confidence else []


@cache
def alphabet() -> frozenset[str]:
    # The model loads with the first crop.
    _characters(np.zeros((8, 8, 3), np.uint8))
    return frozenset(_engine().text_rec.postprocess_op.character)


@cached({}, condition=Condition())
def _engine() -> Any:
    params: dict[str, Any] = {
        "Global.log_level": "critical",
        # Our own threads take a screenshot or a line each, which costs far less than sharing one.
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        # Memory is kept from one call to the next.
        "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
        # Pages are upright, and the angle classifier turns some short lines over.
        "Global.use_cls": False,
        "Global.return_word_box": True,
        # Shrinking a large screenshot would lose its small text.
        "Global.max_side_len": 4096,
        "Det.limit_side_len": 320,
        # The default gives the same number for each channel, which numpy applies far more slowly.
        "Det.mean": 0.5,
        "Det.std": 0.5,
        # The default pads each crop to 320 pixels, which is most of the work for short labels.
        "Rec.rec_img_shape": [3, 48, 64],
    }
    # With a path given, rapidocr never turns to the network.
    models = Path(rapidocr.__file__).parent / "models"
    for stage in ("Det", "Rec"):
        params[f"{stage}.model_path"] = str(models / f"PP-OCRv6_{stage.lower()}_small.onnx")
    return rapidocr.RapidOCR(params=params)


def _detect(pixels: Pixels) -> list[Box]:
    height, width = pixels.shape[:2]
    quads = getattr(_engine()(pixels, use_det=True, use_rec=False), "boxes", None)
    boxes = []
    for quad in () if quads is None else quads:
        (left, top), (right, bottom) = np.floor(quad.min(axis=0)), np.ceil(quad.max(axis=0))
        boxes.append(
            Box(max(0, int(left)), max(0, int(top)), min(width, int(right)), min(height, int(bottom)))
        )
    return [box for box in boxes if box.width > 2 and box.height > 2]


def _content(crop: Pixels) -> tuple[tuple[int, ...], str]:
    return crop.shape, sha256(crop.tobytes())


@cached(LRUCache(8192), _content, condition=Condition())
def _read(crop: Pixels) -> tuple[list[TextLine], float]:
    """Crops are read singly, so the same pixels read the same, wherever they are drawn."""
    characters, score = _characters(crop)
    return text_lines(crop, Box(0, 0, crop.shape[1], len(crop)), characters) if characters else [], score


def _characters(crop: Pixels) -> tuple[Characters, float]:
    """Each character with its x, and the score."""
    result = _engine().recognize_txt([crop])
    text, words = result.txts[0].strip(), result.word_results[0]
    if not text:
        return (), 0
    columns = iter(column for word in words.word_cols for column in word)
    width = crop.shape[1]
    characters: list[tuple[str, float]] = []
    for character in text:
        x = characters[-1][1] if character.isspace() else (next(columns) + 0.5) * width / words.line_txt_len
        characters.append((character, x))
    return characters, result.scores[0]


def _panels(pixels: Pixels) -> tuple[Box, ...]:
    even = (colour_steps(pixels) <= 2).astype(np.uint8)
    _, _, stats, _ = cv2.connectedComponentsWithStats(even, connectivity=4)
    panels = [
        Box(x, y, x + width, y + height)
        for x, y, width, height, area in stats[1:].tolist()
        if width >= 24 and height >= 12 and area >= 0.15 * width * height
    ]
    return tuple(sorted(panels, key=lambda panel: panel.width * panel.height))
