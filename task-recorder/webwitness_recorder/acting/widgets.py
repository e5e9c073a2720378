"""The actions that set a tick box or a slider."""

import math

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.elements import Element, point_on
from webwitness_recorder.acting.pointer import pressed
from webwitness_recorder.actions.table import Action, ActionError

_SLIDER_KEYS = 60
_SLIDER_HALVINGS = 12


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
