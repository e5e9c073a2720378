"""Pictures from outside, checked and turned into PNG."""

import io
import warnings

from PIL import Image, UnidentifiedImageError

from webwitness.errors import InputError
from webwitness.files.limits import MAX_PIXELS


def as_png(data: bytes, source: object) -> bytes:
    """A PNG is kept byte for byte. The size is checked from the header, before any pixel is unpacked."""
    too_large = InputError(f"{source}: the picture is too large: the limit is {MAX_PIXELS:,} pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if image.format == "PNG":
                image.verify()
                return data
            converted = io.BytesIO()
            image.convert("RGB").save(converted, "PNG", compress_level=3)
            return converted.getvalue()
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        pointer = "; it is a Git LFS pointer" if data.startswith(b"version https://git-lfs") else ""
        raise InputError(f"{source}: not a PNG, JPEG or WebP picture{pointer}") from None
    except (OSError, SyntaxError, ValueError, IndexError, EOFError) as error:
        raise InputError(f"{source}: the picture is damaged: {error}") from None
