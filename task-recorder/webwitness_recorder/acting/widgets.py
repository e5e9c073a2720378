"""The actions that set a tick box, a slider or a rating."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.elements import Element, point_on
from webwitness_recorder.acting.frames import placement_of
from webwitness_recorder.acting.pointer import pressed
from webwitness_recorder.acting.targets import NotYetError
from webwitness_recorder.actions.table import Action, ActionError

_TICKS = ("checkbox", "radio", "switch")
_SLIDER_KEYS = 60
_SLIDER_HALVINGS = 12


async def check(aim: Aim, action: Action) -> None:
    target, wanted = action["target"], action.get("checked", True)
    element, point = await aim.reach(action, _TICKS)
    start = await element.call("ticked")
    if start["ticked"] == wanted:
        return
    if start["ticked"] and start["radio"]:
        raise ActionError(f"{element.shown} cannot be unticked; choose another of its group", "invalid")
    box = Element(element.frame, start["id"], element.shown)
    if box.id != element.id:
        point = await aim.soon(lambda: point_on(aim.tabs.observer, box))

    async def left(state: object) -> object:
        try:
            now = await box.call("ticked", True)
        except NotYetError:
            try:
                now = await (await aim.find(target, _TICKS)).call("ticked")
            except ActionError:
                return wanted
        # A list that drops a ticked item may give its box to the next one.
        if now["ticked"] == state and not set(start["words"]) <= set(now["words"]):
            return wanted
        if now["ticked"] == state:
            still = {True: "ticked", False: "unticked"}.get(now["ticked"], "partly ticked")
            raise NotYetError(f"{element.shown} is still {still} after the click", "failed")
        return now["ticked"]

    # A box with three states may pass through the other one.
    state = start["ticked"]
    for _ in range(2):
        await aim.page.mouse.click(*point)
        if (state := await aim.soon(partial(left, state))) == wanted:
            return
    raise ActionError(f"{element.shown} cannot be {'ticked' if wanted else 'unticked'}")


async def slide(aim: Aim, action: Action) -> None:
    element, wanted = await aim.element(action["target"], ("slider",)), action["value"]
    found = await aim.soon(lambda: element.call("slider"))
    if "stars" in found:
        await _rate(aim, element, found["stars"], wanted)
        return
    handle = Element(element.frame, found["id"], element.shown)
    await aim.soon(lambda: point_on(aim.tabs.observer, handle))
    if found["native"]:
        await handle.call("setValue", str(wanted))
        return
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
    if not math.isclose(now, wanted):
        raise ActionError(f"{handle.shown} cannot reach {wanted:g}, and is at {now:g}")


async def _rate(aim: Aim, rating: Element, stars: list[dict[str, Any]], wanted: float) -> None:
    def value_of(stars: list[dict[str, Any]]) -> float:
        """Some ratings tick each star up to the chosen one."""
        return float(max((star["value"] or 0 for star in stars if star["ticked"]), default=0))

    async def taken() -> None:
        now = wanted
        with suppress(NotYetError):  # It may give way to a word of thanks.
            await rating.call("painted")
            now = value_of((await rating.call("slider")).get("stars", []))
        if now != wanted:
            raise NotYetError(f"{rating.shown} did not take {wanted:g}, and is at {now:g}", "failed")

    if value_of(stars) == wanted:  # Another click would clear it.
        return
    ids = {star["value"]: star["id"] for star in stars if star["value"] is not None}
    if wanted not in ids:
        raise ActionError(f"{rating.shown} takes {', '.join(f'{value:g}' for value in ids)}", "invalid")
    star = Element(rating.frame, ids[wanted], rating.shown)
    x, y = await aim.soon(lambda: point_on(aim.tabs.observer, star))
    # A star's first half may count as a half.
    left, _, width, _ = await aim.box(star)
    await aim.page.mouse.click(left + 0.75 * width if left < x < left + width and width > 4 else x, y)
    await aim.soon(taken)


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
    track = (await placement_of(handle.frame)).box((await handle.call("slider"))["track"])
    axis, mouse = int(track[3] > track[2]), aim.page.mouse
    ends = track[axis], track[axis] + track[axis + 2]

    async def move(place: float) -> float:
        await mouse.move(*((start[0], place) if axis else (place, start[1])))
        return await _value(handle)

    async def click(place: float) -> float:
        place = min(max(place, ends[0] + 0.5), ends[1] - 0.5)
        await mouse.click(*((start[0], place) if axis else (place, start[1])))
        return await _value(handle)

    async with pressed(aim, start):
        follows = await _halve(move, *ends, wanted)
    if not follows:
        await _halve(click, *ends, wanted)


async def _halve(
    value_at: Callable[[float], Awaitable[float]], low: float, high: float, wanted: float
) -> bool:
    """False if the value is the same at both ends."""
    first, last = await value_at(low), await value_at(high)
    if first == last:
        return False
    tried = [(abs(first - wanted), low), (abs(last - wanted), high)]
    low, high = (high, low) if first > last else (low, high)
    for _ in range(_SLIDER_HALVINGS):
        middle = (low + high) / 2
        now = await value_at(middle)
        if math.isclose(now, wanted):
            return True
        tried.append((abs(now - wanted), middle))
        low, high = (middle, high) if now < wanted else (low, middle)
    await value_at(min(tried)[1])
    return True
