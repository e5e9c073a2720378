"""What OCR reads. It is page text, so it is kept in memory and with a run's results, and nowhere else."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version
from pathlib import Path
from threading import Condition
from typing import TYPE_CHECKING, Any, TypeVar, cast

import orjson
from cachetools import LRUCache, cached

from webwitness.batches.threads import native_work
from webwitness.errors import InputError
from webwitness.files.disk import json_sha256, sha256, write_file
from webwitness.files.limits import MAX_PIXELS
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.screen import Drawing, Screen

if TYPE_CHECKING:
    from PIL.Image import Image

# Raise these with any change to what is read from the pixels: the screen, and the drawing.
_READER_VERSION = 3
_DRAWING_VERSION = 1

_Read = TypeVar("_Read", Screen, Drawing)

_folder: ContextVar[Path | None] = ContextVar("ocr_folder", default=None)


def engine_version() -> str:
    return f"{_screen_version()}+drawing{_DRAWING_VERSION}"


@cache
def _screen_version() -> str:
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
    def read(image: "Image") -> Screen:
        from webwitness_verifier.evidence.ocr.engine import recognise

        return recognise(image)

    return _kept(screenshot, "json", Screen, read)


def read_drawing(screenshot: Screenshot, screen: Screen) -> Drawing:
    def read(image: "Image") -> Drawing:
        from webwitness_verifier.evidence.ocr.drawing import find_drawing

        return find_drawing(image, screen)

    return _kept(screenshot, f"drawing{_DRAWING_VERSION}.json", Drawing, read)


def unknown_characters(text: str) -> str:
    """Those that OCR's model lacks in either case. It reads them as other characters, or not at all."""
    if text.isascii():
        return ""
    from webwitness_verifier.evidence.ocr.engine import alphabet

    with native_work():
        known = alphabet()
    return "".join(one for one in text if not one.isspace() and known.isdisjoint((one, one.upper())))


def _kept(screenshot: Screenshot, suffix: str, kind: type[_Read], read: Callable[["Image"], _Read]) -> _Read:
    folder, name = _folder.get(), f"{sha256(screenshot.data)}.{suffix}"
    if folder is None:
        return cast(_Read, _read_once(screenshot, name, read))
    path = folder / _screen_version() / name
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = orjson.loads(path.read_bytes())
        if stored["sha256"] == json_sha256(stored["screen"]):
            return kind.from_json(stored["screen"])
    result: _Read = _read_once(screenshot, name, read)
    content = result.to_json()
    # A cache that cannot be written costs only time.
    with suppress(OSError):
        if not folder.exists():
            write_file(folder / ".gitignore", b"*\n")
        write_file(path, orjson.dumps({"sha256": json_sha256(content), "screen": content}))
    return result


@cached(LRUCache(512), lambda screenshot, name, read: name, condition=Condition())
def _read_once(screenshot: Screenshot, name: str, read: Callable[["Image"], Any]) -> Any:
    """Runs on one site share many screenshots. The engine loads only for one that is new."""
    with native_work():
        with _opened(screenshot) as image:
            pixels = image.convert("RGB")
        return read(pixels)


def image_size(screenshot: Screenshot) -> tuple[int, int]:
    with _opened(screenshot) as image:
        return image.size


@contextmanager
def _opened(screenshot: Screenshot) -> Iterator["Image"]:
    from PIL import Image

    too_large = InputError(f"{screenshot.path}: has more than {MAX_PIXELS:,} pixels")
    try:
        with Image.open(io.BytesIO(screenshot.data), formats=["PNG", "JPEG", "WEBP"]) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{screenshot.path}: not an image that can be read") from None
