"""Text from bytes."""

import json

from webwitness.errors import InputError


def decode(data: bytes, source: object) -> str:
    """Decode UTF-8, UTF-16 or UTF-32. The bytes do not say which code page any other text is in."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{source}: line {line} is not valid {error.encoding.upper()}, so the file is damaged or in a "
            'code page such as Windows-1252; save it as UTF-8 (in Excel, as "CSV UTF-8")'
        ) from None
