"""What OCR reads. It is page text, so it is kept in memory and with a run's results, and nowhere else."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from webwitness.batches.threads import native_work
from webwitness.errors import InputError
from webwitness.files.disk import json_sha256, sha256, write_file
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.screen import Screen

if TYPE_CHECKING:
    from PIL.Image import Image

# Raise this with any change to what is read from the pixels.
_READER_VERSION = 3
_REMEMBERED = 256

_folder: ContextVar[Path | None] = ContextVar("ocr_folder", default=None)
_screens: dict[str, Screen] = {}


@cache
def engine_version() -> str:
    return f"rapidocr-{version('rapidocr')}+reader{_READER_VERSION}"


@contextmanager
def keeping_ocr(results: Path) -> Iterator[None]:
    """Meanwhile, keep what OCR reads in one run's folder of results, and use what is kept there."""
    token = _folder.set(results / ".ocr")
    try:
        yield
    finally:
        _folder.reset(token)


def read_screen(screenshot: Screenshot) -> Screen:
    folder, digest = _folder.get(), sha256(screenshot.data)
    if folder is None:
        return _recognised(screenshot, digest)
    path = folder / engine_version() / f"{digest}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = orjson.loads(path.read_bytes())
        if stored["sha256"] == json_sha256(stored["screen"]):
            return Screen.from_json(stored["screen"])
    screen = _recognised(screenshot, digest)
    content = screen.to_json()
    # A cache that cannot be written costs only time.
    with suppress(OSError):
        if not folder.exists():
            write_file(folder / ".gitignore", b"*\n")
        write_file(path, orjson.dumps({"sha256": json_sha256(content), "screen": content}))
    return screen


def _recognised(screenshot: Screenshot, digest: str) -> Screen:
    """Runs on one site share many screenshots. The engine loads only for one that is new."""
    with native_work():
        if digest not in _screens:
            from webwitness_verifier.evidence.ocr.engine import recognise

            with _opened(screenshot) as image:
                pixels = image.convert("RGB")
            _screens[digest] = recognise(pixels)
            if len(_screens) > _REMEMBERED:
                del _screens[next(iter(_screens))]
        return _screens[digest]


def image_size(screenshot: Screenshot) -> tuple[int, int]:
    with _opened(screenshot) as image:
        return image.size


@contextmanager
def _opened(screenshot: Screenshot) -> Iterator["Image"]:
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            with Image.open(io.BytesIO(screenshot.data), formats=["PNG", "JPEG", "WEBP"]) as image:
                yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"{screenshot.path}: has more than {Image.MAX_IMAGE_PIXELS} pixels") from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{screenshot.path}: not an image that can be read") from None
