"""Reading a page frame by frame, and joining the frames into one observation and one pair of aids."""

import asyncio
import html
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import orjson

from webwitness.observation.lines import Observation
from webwitness.observation.marks import quote
from webwitness_recorder.capture import pdfs
from webwitness_recorder.capture.errors import CaptureError, StaleWorldError
from webwitness_recorder.capture.frames import FrameView, Target
from webwitness_recorder.capture.shadow import count_nodes, open_closed_roots

MAX_ELEMENTS = 2_000_000
FRAME_LIMIT = 5.0
"""Seconds that a frame may take before it is named as a gap. Each level of nesting gets a little less."""

_T = TypeVar("_T")


@dataclass(frozen=True)
class Reading:
    """What the walk found, before events and warnings are added."""

    facts: dict[str, Any]
    """The main frame's url, title, viewport, scroll and page."""
    body: str
    blank: bool
    frames: tuple[FrameView, ...]
    standing: frozenset[tuple[str, str]] = field(default=frozenset(), compare=False)
    """The key and the text of each message that is still drawn."""

    def observation(self, events: Sequence[str] = (), warnings: Sequence[str] = ()) -> Observation:
        (width, height), (x, y), (page_width, page_height) = (
            self.facts[key] for key in ("viewport", "scroll", "page")
        )
        header = [
            f"url: {self.facts['url']}",
            f"title: {self.facts['title']}",
            f"viewport: {width}x{height} at {x},{y} of {page_width}x{page_height}",
            *(f"event: {event}" for event in events),
            *(f"warning: {warning}" for warning in warnings),
        ]
        if self.blank and self.facts["url"] != "about:blank":
            header.append("warning: the page shows no text, controls or pictures that could be read")
        return Observation("\n".join(header) + "\n\n" + self.body + ("\n" if self.body else ""))


async def read_page(main: FrameView) -> Reading:
    counted: dict[FrameView, int] = {}
    await main.context()
    (result, body), total = await asyncio.gather(
        _read_frame(main, None, 0, 0, counted), count_nodes(main.target)
    )
    if await _found_closed_roots(counted, main.target, total):
        counted = {}
        result, body = await _read_frame(main, None, 0, 0, counted)
    facts = {key: result[key] for key in ("title", "viewport", "scroll", "page")}
    standing = frozenset((key, text) for key, text in result["standing"])
    return Reading(
        {"url": without_credentials(result["url"]), **facts}, body, result["blank"], tuple(counted), standing
    )


def without_credentials(url: str) -> str:
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url)


async def _read_frame(
    frame: FrameView, outer: dict[str, Any] | None, depth: int, level: int, counted: dict[FrameView, int]
) -> tuple[dict[str, Any], str]:
    result = await frame.call("webwitness.observe", {"outer": outer, "depth": depth, "limit": MAX_ELEMENTS})
    if "refusal" in result:
        raise CaptureError(result["refusal"])
    counted[frame] = result["nodes"]
    if result["pdf"]:
        zone = (outer and outer["zone"]) or "screen"
        return result | {"blank": False}, pdfs.observation_text(await pdfs.sheets_of(frame), depth, zone)

    async def inner_text(slot: dict[str, Any]) -> str:
        name = f" {quote(slot['name'])}" if slot["name"] else ""
        try:
            inner, text = await _in_child(
                frame,
                slot["key"],
                level,
                lambda child: _read_frame(child, slot["outer"], slot["depth"], level + 1, counted),
            )
        except CaptureError as error:
            return f"[frame{name}] [gap {quote(f'frame not read: {error}')}]"
        if inner["url"].startswith("chrome-error:"):
            return f'[frame{name}] [gap "frame failed to load"]'
        result["standing"] += inner["standing"]
        href = f" href={quote(without_credentials(inner['url']))}" if inner["url"].startswith("http") else ""
        return f"[frame{name}{href}]" + (f"\n{text}" if text else "")

    if not result["frames"]:
        return result, result["text"]
    inners = await asyncio.gather(*map(inner_text, result["frames"]))
    return result, _splice(result["text"], inners)


async def _in_child(frame: FrameView, key: int, level: int, read: Callable[[FrameView], Awaitable[_T]]) -> _T:
    """A child that hangs or goes away must not take its parent with it."""
    try:
        async with asyncio.timeout(FRAME_LIMIT * 0.8**level):
            try:
                return await read(await frame.child(key))
            except StaleWorldError:
                frame.forget_child(key)
                return await read(await frame.child(key))
    except TimeoutError:
        raise CaptureError("it did not answer in time") from None


async def _found_closed_roots(counted: dict[FrameView, int], main: Target, main_total: int | None) -> bool:
    by_target: dict[Target, list[FrameView]] = defaultdict(list)
    for frame in counted:
        by_target[frame.target].append(frame)
    found = False
    for target, frames in by_target.items():
        total = main_total if target is main else await count_nodes(target)
        unseen = -1 if total is None else total - sum(counted[frame] for frame in frames)
        # Hidden frames and shadow roots are unseen too, so look only when the number has changed.
        if total is None or (unseen and unseen != target.unseen_nodes):
            new = await open_closed_roots(frames)
            target.unseen_nodes = 0 if new else unseen
            found |= new
    return found


def _splice(text: str, inners: Sequence[str]) -> str:
    first, *rest = text.split("\0")
    return first + "".join(inner + after for inner, after in zip(inners, rest, strict=True))


@dataclass
class Aids:
    """The reference HTML and the layout's boxes, gathered over all frames."""

    reference: str = ""
    boxes: list[str] = field(default_factory=list)
    count: int = 0
    frames: list[dict[str, str | None]] = field(default_factory=list)

    def layout(self, reading: Reading, events: Sequence[str]) -> bytes:
        boxes = orjson.Fragment("[" + ",".join(filter(None, self.boxes)) + "]")
        return orjson.dumps({**reading.facts, "events": list(events), "frames": self.frames, "boxes": boxes})


async def read_aids(main: FrameView) -> Aids:
    aids = Aids()
    copy = await _copy_frame(main, None, (0, 0, 1, 1), 0, aids)
    aids.reference = "<!DOCTYPE html>\n" + (copy or "<html></html>")
    return aids


async def _copy_frame(
    frame: FrameView, outer: dict[str, Any] | None, origin: tuple[float, ...], level: int, aids: Aids
) -> str:
    """`origin` is the frame's corner in the page, and its scale across and down."""
    left, top, across, down = origin
    result = await frame.call("webwitness.reference", {"outer": outer, "origin": origin, "first": aids.count})
    if level and result["url"].startswith("chrome-error:"):
        raise CaptureError("it failed to load")
    if level:
        aids.frames.append({"url": without_credentials(result["url"]), "error": None})
    if frame.pdf:
        sheets = await pdfs.sheets_of(frame)
        width, height = await frame.call("() => [innerWidth, innerHeight]")
        box = ",".join(str(round(n)) for n in (left, top, across * width, down * height))
        sight = "off_screen" if outer and outer["zone"] != "screen" else "visible"
        aids.boxes.append(f'[{box},"{sight}"],[{box},"off_screen"]')
        aids.count += 2
        return pdfs.reference_html(sheets, aids.count - 2)
    aids.boxes.append(result["boxes"])
    aids.count += result["count"]

    async def inner_html(slot: dict[str, Any]) -> str:
        x, y, wider, taller = slot["outer"]["origin"]
        at = (left + across * x, top + down * y, across * wider, down * taller)
        try:
            return ">" + await _in_child(
                frame,
                slot["key"],
                level,
                lambda child: _copy_frame(child, slot["outer"], at, level + 1, aids),
            )
        except CaptureError as error:
            aids.frames.append({"url": None, "error": str(error)})
            return f' ww-failed="{html.escape(str(error))}">'

    # One at a time: each frame's boxes are numbered after the last one's.
    return _splice(result["html"], [await inner_html(slot) for slot in result["frames"]])
