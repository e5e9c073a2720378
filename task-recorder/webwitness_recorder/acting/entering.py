"""Putting a text into a field, and making sure that it arrived."""

import re
from contextlib import suppress
from typing import Any

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.arrival import arrived
from webwitness_recorder.acting.elements import Element
from webwitness_recorder.acting.targets import NotYetError

# A longer text is pasted, bar its end, since each key costs a round trip.
_KEYED_CHARACTERS = 200
# Seconds for the focus to leave a box that is full, and one that does not tell its length.
_FULL_BOX, _ANY_BOX = 1.0, 0.15
_OPENING = re.compile(r'[(\[{"`]')
_BRACKET = re.compile(r"[()\[\]{}]")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")


async def enter_text(aim: Aim, element: Element, field: dict[str, Any], text: str, *, clear: bool) -> None:
    """Replace the focused field's value, or add to it."""
    start = await element.call("held")
    if len(start["boxes"]) > 1 and text and (start["segmented"] or clear or not start["text"]):
        await _fill_boxes(aim, element, start, text)
        return
    if clear:
        await _select_all(aim, element, start)
        if not text and (start["text"] or start["unreadable"] or start["relay"]):
            await aim.page.keyboard.press("Delete")
    elif start["text"]:
        await element.call("caretToEnd")
    before, kept = (start["text"], "") if clear else ("", start["text"])
    try:
        await _type_checked(aim, element, text, start, kept=kept, before=before)
    except NotYetError:
        if not (clear and field["editor"] and text):
            raise
        # An editor closes brackets and applies shortcuts as keys come, but takes a pasted text as it is.
        await _select_all(aim, element, start)
        await aim.page.keyboard.insert_text(text)
        await aim.soon(lambda: _check(aim, element, start, text, before))


async def write_text(aim: Aim, element: Element, text: str) -> None:
    """Type at the caret of the focused field."""
    start = await element.call("held")
    if len(start["boxes"]) > 1 and (start["segmented"] or not start["text"]):
        await _fill_boxes(aim, element, start, text)
    else:
        await _type_checked(aim, element, text, start, kept=start["head"], rest=start["tail"])


async def _select_all(aim: Aim, element: Element, start: dict[str, Any]) -> None:
    # An editor may hold more than it has put into the page, which only its own shortcut selects.
    if start["editor"] or start["relay"]:
        await aim.page.keyboard.press("ControlOrMeta+a")
    else:
        await element.call("selectValue")


async def _type_checked(
    aim: Aim,
    element: Element,
    text: str,
    start: dict[str, Any],
    *,
    kept: str | None,
    rest: str = "",
    before: str = "",
) -> None:
    """`kept` and `rest` stand around the caret. `kept` is None if the caret's place is not known."""
    keyboard, taken = aim.page.keyboard, False
    # The Enter key would send a message. Keys would make an editor indent, and close brackets.
    closes = (start["editor"] or start["relay"]) and _OPENING.search(text)
    pasted = "\n" in text or len(text) > _KEYED_CHARACTERS or closes
    if pasted and not text[-1].isalnum():
        await keyboard.insert_text(text)
    elif text:
        await (keyboard.insert_text if pasted else keyboard.type)(text[:-1])
        with suppress(NotYetError):
            taken = len(text) > 1 and arrived(text[:-1], (await element.call("held"))["text"])
        await keyboard.type(text[-1])
    whole = text if kept is None else kept + text + rest
    await aim.soon(lambda: _check(aim, element, start, whole, before, taken=taken, among=kept is None))


async def _check(
    aim: Aim,
    element: Element,
    start: dict[str, Any],
    text: str,
    before: str,
    *,
    taken: bool = False,
    among: bool = False,
) -> None:
    """`taken`: all but the last key had arrived. `among`: the text may stand anywhere in the value."""
    try:
        now = await element.call("held", True)
    except NotYetError:
        # A page may draw its field anew, or go on by itself once a code is complete.
        successor = None if taken else await aim.focused()
        if successor is None:
            if taken or len(text) < 2:
                return
            raise NotYetError(f"{element.shown} left the page while the text was typed", "failed") from None
        now = await successor[0].call("held", True)
    # A mask may add brackets, as around an area code. In an editor they change the text.
    if (
        now["editor"]
        and now["text"]
        and not among
        and _BRACKET.findall(text) != _BRACKET.findall(now["text"])
    ):
        raise _not_taken(element, text, now["text"], None)
    if arrived(text, now["text"], before) or (now["suggests"] and arrived(text, now["head"], before)):
        return
    if taken and not now["text"]:
        return
    if among and now["text"] != start["text"] and _squeezed(text) in _squeezed(now["text"]):
        return
    # A field for tags moves each out of itself, and an editor's hidden field passes its text on.
    if now["around"] is None and now["relay"]:
        return
    words = re.findall(r"\w+", text.strip().rpartition("\n")[2] if now["relay"] else text)
    around = _squeezed(f"{now['around']} {now['text']}")
    cut = now["text"] and not now["relay"] and _squeezed(text).startswith(_squeezed(now["text"]))
    if not cut and now["around"] != start["around"] and all(_squeezed(word) in around for word in words):
        return
    raise _not_taken(element, text, now["text"], now["limit"])


def _not_taken(element: Element, text: str, held: str, limit: int | None) -> NotYetError:
    """Neither text is quoted: a part of a secret would slip past redaction."""
    if not text:
        cause = "was not emptied"
    elif not held.strip():
        cause = "did not take the text, and is empty"
    elif limit and len(text) > limit:
        cause = f"took only a part of the text: it holds at most {limit} character(s)"
    elif _squeezed(text).startswith(_squeezed(held)):
        cause = "took only a part of the text"
    else:
        cause = "holds something other than the text that was typed"
    return NotYetError(f"{element.shown} {cause}", "failed")


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split())


async def _fill_boxes(aim: Aim, first: Element, start: dict[str, Any], text: str) -> None:
    """Key by key, since the page moves the focus on, and may do so late."""
    boxes = start["boxes"][[box["id"] for box in start["boxes"]].index(first.id) :]
    parts = {box["id"]: Element(first.frame, box["id"], first.shown) for box in boxes}
    limits = {box["id"]: box["limit"] for box in boxes}
    if start["segmented"] and (date := _ISO_DATE.fullmatch(text)):
        text = _in_order_of(boxes, *date.groups()) or text
    divided = start["segmented"] or len(text) > (start["limit"] or len(text))
    used: dict[str, int] = {}
    current, keys = str(first.id), text.rstrip(" /.:-") if divided else text

    async def moved() -> str:
        now = await aim.focused()
        if now is None or now[0].id == current:
            raise NotYetError("")
        return str(now[0].id)

    for place, key in enumerate(keys):
        if current not in parts:
            break
        if divided and not key.isalnum():
            following = list(parts)[list(parts).index(current) + 1 :]
            if current in used and following and start["segmented"]:
                await parts[current := following[0]].call("focus")
            continue
        if current not in used:
            await parts[current].call("selectValue")
        await aim.page.keyboard.type(key)
        used[current] = used.get(current, 0) + 1
        if place < len(keys) - 1:
            limit = limits[current]
            patience = 0.0 if limit and used[current] < limit else _FULL_BOX if limit else _ANY_BOX
            with suppress(NotYetError):
                # Where the focus has stayed for five keys, this is a field like any other.
                current = await aim.soon(moved, patience if used[current] < 5 or limit else 0.0)
    else:
        current = ""

    async def check() -> None:
        try:
            held = [(await parts[box].call("held", True))["text"] for box in used]
        except NotYetError:
            held = []
        # A complete code may be sent at once, and its boxes taken away or emptied.
        if not current and not any(held) and (len(used) > 1 or not held):
            return
        if not any(arrived(text, glue.join(held)) for glue in ("", " ")):
            raise _not_taken(first, text, "".join(held), start["limit"] if len(used) == 1 else None)

    await aim.soon(check)


def _in_order_of(segments: list[dict[str, Any]], year: str, month: str, day: str) -> str | None:
    """A date as the field orders it. Each segment's highest value says which part it is."""
    tops = [segment["top"] or 0 for segment in segments[:3]]
    parts = ["y" if top > 31 else "d" if top >= 28 else "m" if top == 12 else "" for top in tops]
    return (
        "/".join({"y": year, "m": month, "d": day}[part] for part in parts)
        if sorted(parts) == list("dmy")
        else None
    )
