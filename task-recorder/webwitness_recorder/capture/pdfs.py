"""The text of a PDF that the browser's own viewer shows, which no DOM holds."""

import asyncio
import base64
import html
import io
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import Error

from webwitness.observation.marks import escape_text, quote
from webwitness_recorder.capture.errors import CaptureError
from webwitness_recorder.capture.frames import FrameView

MAX_MEGABYTES = 20
READ_LIMIT = 3.0
"""Seconds of processor time for one PDF, after which its other pages are a gap."""

_MAX_BYTES = MAX_MEGABYTES * 1_000_000
_DRAW_LIMIT = 15.0
# The viewer knows the number of pages a moment before it paints them.
_PAINT_DELAY = 0.4

# pypdf logs each flaw of a file that it reads all the same.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Sheet:
    """One page of a PDF, or what stands for the pages that were not read."""

    lines: tuple[str, ...] = ()
    gap: str = ""


async def sheets_of(frame: FrameView) -> list[Sheet]:
    """Read once for each document. A reading that outlasts one capture goes on for the next."""
    if frame.pdf is None:
        frame.pdf = asyncio.ensure_future(_read(frame))
    sheets: list[Sheet] = await asyncio.shield(frame.pdf)
    return sheets


def observation_text(sheets: list[Sheet], depth: int, zone: str) -> str:
    """The viewer does not tell how far it is scrolled, so only the first page counts as on screen."""
    rows = []
    for number, sheet in enumerate(sheets, 1):
        if number <= 2:
            rows.append("@below" if number == 2 and zone == "screen" else f"@{zone}")
        lines = [("\\" if line[0] in "#-@" else "") + escape_text(line) for line in sheet.lines]
        lines += [f"[gap {quote(sheet.gap)}]"] if sheet.gap else []
        rows += ("  " * depth + line for line in lines)
    return "\n".join(rows)


def reference_html(sheets: list[Sheet], first_box: int) -> str:
    """Words have no boxes of their own, so a secret among them has the whole viewer painted over."""
    parts: list[str] = []
    for number, sheet in enumerate(sheets):
        box = first_box + bool(number)
        parts += (
            f'<p ww-block=""><ww-text n="{box}" from="pdf">{html.escape(line, quote=False)}</ww-text></p>'
            for line in sheet.lines
        )
        if sheet.gap:
            parts.append(f'<ww-frame ww-block="" n="{box}" ww-failed="{html.escape(sheet.gap)}"></ww-frame>')
    return f'<html ww-block=""><body ww-block="">{"".join(parts)}</body></html>'


async def wait_until_drawn(frame: FrameView) -> bool:
    """The viewer starts after its document has loaded, and is a dark box until then."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAW_LIMIT):
            while not await _has_pages(frame):
                await asyncio.sleep(0.05)
            await asyncio.sleep(_PAINT_DELAY)
            return True
    return False


async def _has_pages(frame: FrameView) -> bool:
    try:
        return bool(await (await frame.child(0)).call("webwitness.pdfPageCount"))
    except CaptureError:
        frame.forget_child(0)
        return False


async def _read(frame: FrameView) -> list[Sheet]:
    try:
        data = await _bytes_of(frame)
    except (CaptureError, Error) as error:
        return [Sheet(gap=f"PDF not read: {str(error).splitlines()[0]}")]
    return await asyncio.to_thread(_parse, data)


async def _bytes_of(frame: FrameView) -> bytes:
    """From the browser's cache if it is there: a second request may get another answer, or none."""
    url = await frame.call("() => location.href")
    method, length = frame.pdf_reply(url)
    too_large = CaptureError(f"it is larger than {MAX_MEGABYTES} MB")
    if length > _MAX_BYTES:
        raise too_large
    data = b""
    with suppress(Error):
        reply = await frame.target.session.send("Page.getResourceContent", {"frameId": frame.id, "url": url})
        data = base64.b64decode(reply["content"]) if reply["base64Encoded"] else b""
    if not data:
        if method != "GET":
            raise CaptureError("it is the reply to a form, which is not sent again")
        data = base64.b64decode(await frame.call("webwitness.fetchDocument", _MAX_BYTES))
    if len(data) > _MAX_BYTES:
        raise too_large
    return data


def _parse(data: bytes) -> list[Sheet]:
    from pypdf import PdfReader  # Slow to import, and most runs meet no PDF.

    deadline = time.thread_time() + READ_LIMIT
    operators: set[bytes] = set()

    def note(operator: bytes, *_: object) -> None:
        if time.thread_time() > deadline:
            raise TimeoutError(f"it takes more than {READ_LIMIT:g} s")
        operators.add(operator)

    sheets: list[Sheet] = []
    try:
        for number, page in enumerate(PdfReader(io.BytesIO(data)).pages, 1):
            operators.clear()
            text = page.extract_text(visitor_operand_before=note)
            lines = tuple(filter(None, map(_one_line, text.splitlines())))
            notes = [each.get_object().get("/Subtype") for each in page.annotations or ()]
            unread = {
                "no text": not lines and bool(operators),
                "pictures": bool(operators & {b"Do", b"INLINE IMAGE"}),
                "form fields or notes": any(kind != "/Link" for kind in notes),
                "letters that could not be read": not all(c.isprintable() or c.isspace() for c in text),
            }
            causes = ", ".join(cause for cause, found in unread.items() if found)
            sheets.append(Sheet(lines, causes and f"page {number} of the PDF has {causes}"))
    except Exception as error:  # A damaged file makes pypdf raise errors of any type.
        sheets.append(Sheet(gap=f"PDF not read from page {len(sheets) + 1}: {_one_line(str(error))[:200]}"))
    return sheets or [Sheet(gap="PDF without pages")]


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
