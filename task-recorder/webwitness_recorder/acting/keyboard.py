"""The actions of the keyboard, and those on text."""

import re
from contextlib import suppress
from typing import Any

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.choosing import choose_options
from webwitness_recorder.acting.elements import Element, point_on
from webwitness_recorder.acting.entering import enter_text, write_text
from webwitness_recorder.acting.targets import FIELDS, NotYetError
from webwitness_recorder.actions.keys import chords
from webwitness_recorder.actions.table import Action, ActionError
from webwitness_recorder.policy.masking import typed_text

# Seconds for a field that was clicked to open another.
_OPENING = 0.5
_LINE_BREAK = re.compile(r"\r\n?")
_NUMBER = re.compile(r"(-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)?")


async def focus(aim: Aim, action: Action) -> None:
    async def attempt() -> None:
        element = await aim.find(action["target"], FIELDS)
        if not (await element.call("focus"))["focused"]:
            raise NotYetError(f"{element.shown} cannot take the keyboard's focus", "failed")

    await aim.soon(attempt)


async def type_text(aim: Aim, action: Action) -> None:
    text = aim.tabs.rules.fill(action["text"])
    element, field = await _enter_field(aim, action)
    await _announce(aim, action["text"], element, field)
    await _replace(aim, element, field, text, clear=action.get("clear", True))
    if action.get("submit"):
        await aim.page.keyboard.press("Enter")


async def write(aim: Aim, action: Action) -> None:
    text = aim.tabs.rules.fill(action["text"])
    if now := await aim.focused():
        await _announce(aim, action["text"], *now)
    elif text != action["text"]:
        raise ActionError("no field has the focus, so the secret was not typed")
    else:
        aim.on_typing(text, False)
    text = _LINE_BREAK.sub("\n", text)
    if now is None or now[1]["entry"] != "keys":
        await aim.page.keyboard.type(text)
    elif now[1]["readonly"]:
        raise ActionError(f"{now[0].shown} is read-only", "disabled")
    elif now[1]["oneLine"] and "\n" in text:
        # There the Enter key is all that a line break can mean.
        line, _, rest = text.partition("\n")
        await write_text(aim, now[0], line)
        await aim.page.keyboard.type(f"\n{rest}")
    else:
        await write_text(aim, now[0], text)


async def transfer(aim: Aim, action: Action) -> None:
    source = await aim.element(action["target"])
    text = (await source.call("text"))["text"]
    if not text:
        raise ActionError(f"{source.shown} has no text")
    element, field = await _enter_field(aim, {"target": action["to"]})
    # A line break would be the Enter key, and send the form.
    text = text.replace("\n", " ") if field["oneLine"] else text
    if aim.tabs.rules.without_secrets(text) != text:
        aim.tabs.rules.check_secret_goes_to((await element.call("address"))["url"])
    aim.on_typing(text, field["secret"])
    await _replace(aim, element, field, text, clear=True)


async def press(aim: Aim, action: Action) -> None:
    if "target" in action:
        await focus(aim, action)
    text, secret = typed_text(action), False
    for chord in chords(action["key"]):
        if len(chord) == 1:
            # Asked for each key, since a Tab among them may lead into a password field.
            secret = secret or bool((now := await aim.focused()) and now[1]["secret"])
            await aim.page.keyboard.type(chord)
        else:
            await aim.page.keyboard.press(_for_this_system(chord))
    if text:
        aim.on_typing(text, secret)


async def select_text(aim: Aim, action: Action) -> None:
    element = await aim.element(action["target"])
    await element.call("selectText", action.get("text"), action.get("occurrence", 1))


async def format_text(aim: Aim, action: Action) -> None:
    now = await aim.focused()
    if now is None or not (await now[0].call("format", action["command"]))["done"]:
        raise ActionError("no text is selected in an editor; select some first")


def _for_this_system(chord: str) -> str:
    """A task must do the same on macOS, where editing takes the Command key."""
    return re.sub(r"^(Control|Meta)\+(?=[acvxz]$)", "ControlOrMeta+", chord)


async def _announce(aim: Aim, written: str, element: Element, field: dict[str, Any]) -> None:
    """Say what is about to be typed, in the action's own words."""
    rules = aim.tabs.rules
    filled = rules.fill(written) != written
    if filled:
        rules.check_secret_goes_to((await element.call("address"))["url"])
    aim.on_typing(written, field["secret"] and not filled)
    if filled or field["secret"]:
        await element.call("conceal")


async def _replace(aim: Aim, element: Element, field: dict[str, Any], text: str, *, clear: bool) -> None:
    text = _LINE_BREAK.sub("\n", text)
    if field["entry"] == "value":
        await element.call("setValue", text)
    elif field["entry"] == "select":
        await choose_options(aim, element, [text])
    elif field["number"] and not _NUMBER.fullmatch(text):
        raise ActionError(f"{element.shown} takes only a number, such as 12 or 3.5", "invalid")
    elif field["oneLine"] and "\n" in text:
        raise ActionError(
            f"{element.shown} holds one line, and the text has a line break; to press Enter, give `submit`",
            "invalid",
        )
    else:
        await enter_text(aim, element, field, text, clear=clear)


async def _enter_field(aim: Aim, action: Action) -> tuple[Element, dict[str, Any]]:
    """Click into the field, and return the one that then has the focus: some open another."""
    shown = None
    if action.keys() & {"target", "at"}:
        element, point = await aim.reach(action, FIELDS)
        field, shown = await element.call("field"), element.shown
        if field["entry"] is None and not field["proxy"] and "target" in action:
            raise ActionError(f"{shown} takes no text", "invalid")
        if field["entry"] in ("value", "select"):
            if field["readonly"] or field["disabled"]:
                raise ActionError(
                    f"{shown} is {'disabled' if field['disabled'] else 'read-only'}", "disabled"
                )
            return Element(element.frame, field["id"], shown), field
        if "target" in action and "at" not in action and field["id"] != element.id:
            element = Element(element.frame, field["id"], shown)
            point = await aim.soon(lambda: point_on(aim.tabs.observer, element))
        before = await aim.focused()
        await aim.page.mouse.click(*point)
        if before and "target" in action and not field["proxy"]:
            await _leave(aim, before[0], element)

    async def writable() -> tuple[Element, dict[str, Any]]:
        now = await aim.focused()
        if now is None or now[1]["entry"] is None:
            cause = f"{shown} did not take the focus" if shown else "no field has the focus; give a target"
            raise NotYetError(cause, "failed")
        if now[1]["readonly"]:
            raise NotYetError(f"{shown or now[0].shown} is read-only", "disabled")
        return Element(now[0].frame, now[0].id, shown or now[0].shown), now[1]

    if shown and field["entry"] == "keys":
        with suppress(NotYetError):
            return await aim.soon(writable, _OPENING)
        # Its own calendar or list has taken the focus, and a person would click into the field again.
        with suppress(NotYetError):
            if (await element.call("shown", ""))["expanded"]:
                await element.call("focus")
    return await aim.soon(writable)


async def _leave(aim: Aim, previous: Element, field: Element) -> None:
    """A click that leaves the focus where it was would send the text to the wrong field."""

    async def left() -> None:
        now = await aim.focused()
        if now is None or now[0].id != previous.id or previous.id == field.id:
            return
        if previous.frame is field.frame and (await field.call("owns", previous.id))["yes"]:
            return
        if not (await field.call("focus"))["focused"]:
            raise NotYetError(f"{field.shown} did not take the focus", "failed")

    await aim.soon(left)
