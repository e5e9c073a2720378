"""The actions that set a control: lists, tick boxes and sliders."""

import math
from contextlib import suppress
from functools import partial
from typing import Any

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.elements import Element, Point, point_on
from webwitness_recorder.acting.pointer import pressed
from webwitness_recorder.acting.targets import LISTS, Fit, NotYetError, best_of, fit, fold, shorten
from webwitness_recorder.actions import Action, ActionError

_SLIDER_KEYS = 60
_SLIDER_HALVINGS = 12


async def select(aim: Aim, action: Action) -> None:
    wanted = action["option"] if isinstance(action["option"], list) else [action["option"]]
    names = [str(name) for name in wanted]
    element, point = await aim.reach(action, LISTS)
    field = await element.call("field")
    if field["entry"] == "select":
        if field["disabled"]:
            raise ActionError(f"{element.shown} is disabled", "disabled")
        await aim.soon(lambda: choose_options(Element(element.frame, field["id"], element.shown), names))
        return
    for name in names:
        own = await element.call("ownOptions")
        if own["shut"] or not (own["options"] or await _is_on_offer(aim, name)):
            await aim.page.mouse.click(*point)
        if spot := await aim.soon(partial(_option_in_open_list, aim, element, name)):
            await aim.page.mouse.click(*spot)


async def _is_on_offer(aim: Aim, name: str) -> bool:
    try:
        await point_on(aim.tabs.observer, await aim.find({"role": "option", "name": name}))
    except NotYetError:
        return False
    return True


async def _option_in_open_list(aim: Aim, opener: Element, name: str) -> Point | None:
    """Where to click, or None if the option is chosen already."""
    options = []
    with suppress(NotYetError):  # Some lists take their opener's place.
        options = (await opener.call("ownOptions"))["options"]
    if options:
        own = options[_index_of(name, options, opener)]
        if own["kept"]:
            return None
        return await point_on(aim.tabs.observer, Element(opener.frame, own["id"], f'the option "{name}"'))
    try:
        option = await aim.find({"role": "option", "name": name})
    except NotYetError:
        # Many lists have no roles. One that has just opened comes after other uses of the same words.
        option = await aim.find({"name": name, "nth": -1})
        if option.id == opener.id or fold(f'"{name}"') not in fold(option.shown):
            raise NotYetError(f'{opener.shown} has no option "{name}"') from None
    return await point_on(aim.tabs.observer, option)


async def choose_options(select: Element, names: list[str]) -> None:
    listed = await select.call("options")
    if len(names) != 1 and not listed["multiple"]:
        raise ActionError(f"{select.shown} takes one option", "invalid")
    await select.call("choose", [_index_of(name, listed["options"], select) for name in names])


def _index_of(name: str, options: list[dict[str, Any]], holder: Element) -> int:
    # An option's text comes before another option's value, and both before a part of a text.
    ranks = (
        min((fit(name, [option["label"]]), 0), (Fit.SAME if option.get("value") == name else Fit.NONE, 1))
        for option in options
    )
    found = best_of((rank, n) for n, rank in enumerate(ranks) if rank[0] != Fit.NONE)
    # A list of countries often repeats a few at its top.
    if len({options[n].get("value", n) for n in found}) != 1:
        labels = [f'"{shorten(options[n]["label"])}"' for n in found or range(len(options))]
        shown = ", ".join(labels[:20]) + (f" and {len(labels) - 20} more" if len(labels) > 20 else "")
        if found:
            raise ActionError(f'"{name}" matches several options of {holder.shown}: {shown}', "invalid")
        raise NotYetError(f'{holder.shown} has no option "{name}". Its options: {shown}')
    if enabled := [n for n in found if not options[n]["disabled"]]:
        return enabled[0]
    raise NotYetError(f'the option "{name}" of {holder.shown} is disabled', "disabled")


async def check(aim: Aim, action: Action) -> None:
    element, point = await aim.reach(action, ("checkbox", "radio", "switch"))
    box = await element.call("ticked")
    if box["ticked"] == action.get("checked", True):
        return
    if box["ticked"] and box["radio"]:
        raise ActionError(f"{element.shown} cannot be unticked; choose another of its group", "invalid")
    await aim.page.mouse.click(*point)


async def slide(aim: Aim, action: Action) -> str | None:
    element, wanted = await aim.element(action["target"], ("slider",)), action["value"]
    found = await aim.soon(lambda: element.call("slider"))
    handle = Element(element.frame, found["id"], element.shown)
    await aim.soon(lambda: point_on(aim.tabs.observer, handle))
    if found["native"]:
        await handle.call("setValue", str(wanted))
        return None
    scale = await handle.call_in_page("slider_value") or {}
    if scale.get("now") is None:
        raise ActionError(f"{handle.shown} does not tell its value; drag it or use the arrow keys")
    if None not in (scale["min"], scale["max"]) and not scale["min"] <= wanted <= scale["max"]:
        raise ActionError(f"{handle.shown} runs from {scale['min']:g} to {scale['max']:g}", "invalid")
    # Keys are exact, but some sliders ignore them, and on others the way is too long.
    now = await _slide_by_keys(aim, handle, wanted)
    if not math.isclose(now, wanted):
        await _slide_by_pointer(aim, handle, wanted)
        now = await _slide_by_keys(aim, handle, wanted)
    return None if math.isclose(now, wanted) else f"the slider cannot reach {wanted:g}, and is at {now:g}"


async def _value(handle: Element) -> float:
    await handle.call("painted")
    return float((await handle.call_in_page("slider_value") or {}).get("now") or 0)


async def _slide_by_keys(aim: Aim, handle: Element, wanted: float) -> float:
    now = await _value(handle)
    if not (await handle.call("focus"))["focused"]:
        return now
    keys = ["ArrowDown", "ArrowUp"]
    for _ in range(_SLIDER_KEYS):
        if math.isclose(now, wanted):
            break
        await aim.page.keyboard.press(keys[now < wanted])
        before, now = now, await _value(handle)
        if now == before and keys[0] == "ArrowDown":
            keys = ["ArrowLeft", "ArrowRight"]
        elif abs(now - wanted) >= abs(before - wanted) or abs(now - wanted) > _SLIDER_KEYS * abs(
            now - before
        ):
            if now != before and abs(now - wanted) > abs(before - wanted):
                await aim.page.keyboard.press(keys[before >= wanted])
            break
    return await _value(handle)


async def _slide_by_pointer(aim: Aim, handle: Element, wanted: float) -> None:
    """Halve the track until the value is right, which needs no knowledge of its scale."""
    start = await point_on(aim.tabs.observer, handle)
    track, origin = (await handle.call("slider"))["track"], await handle.frame.origin()
    axis = int(track["height"] > track["width"])
    low = origin[axis] + track["xy"[axis]]
    high = low + track[("width", "height")[axis]]

    async def value_at(place: float) -> float:
        await aim.page.mouse.move(*((start[0], place) if axis else (place, start[1])))
        return await _value(handle)

    async with pressed(aim, start):
        if await value_at(low) > await value_at(high):
            low, high = high, low
        tried = []
        for _ in range(_SLIDER_HALVINGS):
            middle = (low + high) / 2
            now = await value_at(middle)
            if math.isclose(now, wanted):
                return
            tried.append((abs(now - wanted), middle))
            low, high = (middle, high) if now < wanted else (low, middle)
        await value_at(min(tried)[1])
