"""The actions of the mouse."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import pairwise

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.choosing import choose_in_open_select
from webwitness_recorder.acting.elements import Element, point_on
from webwitness_recorder.acting.frames import Point
from webwitness_recorder.acting.targets import NotYetError
from webwitness_recorder.actions.keys import held_keys
from webwitness_recorder.actions.table import Action, ActionError

_DRAG_STEPS = 12
# A stroke is a move every few pixels, but each move takes a frame.
_STROKE_PIXELS = 8
_STROKE_MOVES = 60
# How far inside its corner a box's resize grip is held.
_GRIP = 4
_PAST_MIDDLE = 3
# Seconds for a page to answer the wheel.
_WHEEL = 0.5


async def click(aim: Aim, action: Action) -> None:
    if await choose_in_open_select(aim, action):
        return
    _, point = await aim.reach(action)
    keyboard, modifiers = aim.page.keyboard, action.get("modifiers", ())
    for key in modifiers:
        await keyboard.down(key)
    button, count = action.get("button", "left"), int(action.get("count", 1))
    await aim.page.mouse.click(*point, button=button, click_count=count)
    for key in modifiers:
        await keyboard.up(key)


async def hover(aim: Aim, action: Action) -> None:
    _, point = await aim.reach(action, enabled=False)
    await aim.page.mouse.move(*point)
    await asyncio.sleep(action.get("ms", 0) / 1000)


async def hold(aim: Aim, action: Action) -> None:
    for key in held_keys(action.get("key", ())):
        await aim.page.keyboard.down(key)
    if "key" not in action:
        await _move_if_told(aim, action, 1)
        await aim.page.mouse.down(button=action.get("button", "left"))


async def release(aim: Aim, action: Action) -> None:
    for key in held_keys(action.get("key", ())):
        await aim.page.keyboard.up(key)
    if "key" not in action:
        await _move_if_told(aim, action, _DRAG_STEPS)
        await aim.page.mouse.up(button=action.get("button", "left"))


async def drag(aim: Aim, action: Action) -> None:
    source, start = await aim.reach(action)
    goal, end = None, None
    if "by" in action:
        end = start[0] + action["by"][0], start[1] + action["by"][1]
    elif "to" not in action:
        end = await aim.on_screen(action["to_at"], grid=action.get("grid", False))
    else:
        goal = await aim.element(action["to"])
        # Before the drag begins, since a list moves its items out of the way.
        if goal.id == source.id or (await goal.call("inView"))["yes"]:
            end = await _drop_point(aim, start, goal, action)
    await aim.page.mouse.move(*start)
    before = await aim.pulse()
    async with pressed(aim, start):
        if end is None:
            assert goal is not None
            await aim.page.mouse.move(start[0] + 8, start[1] + 8, steps=2)
            await goal.call("reveal")
            await goal.call("painted")
            end = await _drop_point(aim, start, goal, action)
        await aim.page.mouse.move(*end, steps=int(action.get("steps", _DRAG_STEPS)))
        # A drop target accepts only once it has had a `dragover`, which takes a second move.
        await aim.page.mouse.move(*end)
    if goal is None or goal.id == source.id or await _answered(aim, before, 0):
        return
    if not (await source.call("opaque"))["yes"] and not await _answered(aim, before):
        raise ActionError(f"the page did not answer the drag of {source.shown} onto {goal.shown}")


async def draw(aim: Aim, action: Action) -> None:
    path = action["path"]
    if "target" in action:
        _, (x, y) = await aim.reach({"target": action["target"], "at": path[0]})
        points = [(x + across - path[0][0], y + down - path[0][1]) for across, down in path]
    else:
        points = [await aim.on_screen(point, grid=False) for point in path]
    stride = max(_STROKE_PIXELS, sum(math.dist(*pair) for pair in pairwise(points)) / _STROKE_MOVES)
    async with pressed(aim, points[0]):
        for here, there in pairwise(points):
            await aim.page.mouse.move(*there, steps=max(1, round(math.dist(here, there) / stride)))


async def resize(aim: Aim, action: Action) -> str:
    element, _ = await aim.reach(action)
    before = (await aim.box(element))[2:]
    own = await element.call("box")
    x, y = await aim.inside(element, [max(0, own[side] - _GRIP) for side in ("width", "height")])
    async with pressed(aim, (x, y)):
        await aim.page.mouse.move(x + action["by"][0], y + action["by"][1], steps=_DRAG_STEPS)

    async def resized() -> str:
        after = (await aim.box(element))[2:]
        if any(action["by"]) and math.dist(before, after) < 0.5:
            raise NotYetError("{} kept its size of {:.0f}x{:.0f}".format(element.shown, *before), "failed")
        return "its size was {:.0f}x{:.0f} and is {:.0f}x{:.0f}".format(*before, *after)

    return await aim.soon(resized)


async def scroll(aim: Aim, action: Action) -> str | None:
    region = aim.document()
    if "target" in action:
        moving = bool(action.keys() & {"direction", "amount", "screens", "by"})
        region = await aim.element(action["target"], ("scroll",) * moving)
        if not moving:
            await region.call("reveal")
            return None
        if (key := (await region.call("name"))["key"]) is not None:
            region = Element(await region.frame.child(key), None, region.shown)
    elif "at" in action:
        region, point = await aim.reach(action, enabled=False)
        await aim.page.mouse.move(*point)
    moved = False
    for vertical, pixels, screens in _distances(action):
        result = {} if action.get("wheel") else await region.call("scroll", vertical, pixels, screens)
        if result.get("scrolled"):
            moved |= result["moved"]
            continue
        if "target" in action and region.id is not None:
            await aim.page.mouse.move(*await point_on(aim.tabs.observer, region, enabled=False))
        before = await aim.pulse()
        await _wheel(aim, action, vertical, pixels, screens)
        if await _answered(aim, before, _WHEEL):
            moved = True
        elif "target" in action:
            raise ActionError(
                f"nothing around {region.shown} scrolls {'up or down' if vertical else 'sideways'}"
            )
    return None if moved else "nothing moved: it scrolls no further that way"


@asynccontextmanager
async def pressed(aim: Aim, point: Point) -> AsyncIterator[None]:
    """The button is down inside the block, and comes up even if the action fails."""
    mouse = aim.page.mouse
    await mouse.move(*point)
    await mouse.down()
    try:
        yield
    except Exception:  # Not `finally`: a page that hangs would hold up the cancelling.
        await mouse.up()
        raise
    await mouse.up()


async def _answered(aim: Aim, before: list[str], limit: float | None = None) -> bool:
    async def changed() -> bool:
        if await aim.pulse() == before:
            raise NotYetError("")
        return True

    try:
        return await aim.soon(changed, limit)
    except NotYetError:
        return False


async def _move_if_told(aim: Aim, action: Action, steps: int) -> None:
    if "at" in action:
        await aim.page.mouse.move(
            *await aim.on_screen(action["at"], grid=action.get("grid", False)), steps=steps
        )


async def _drop_point(aim: Aim, start: Point, goal: Element, action: Action) -> Point:
    x, y, width, height = await aim.box(goal)
    if not width and not height:
        raise ActionError(f"{goal.shown} is not visible", "covered")
    if "to_at" in action:
        return x + action["to_at"][0], y + action["to_at"][1]
    # An item of a sortable list gives up its place only once the pointer is past its middle.
    x, y = x + width / 2, y + height / 2
    if abs(x - start[0]) > abs(y - start[1]):
        return x + math.copysign(min(_PAST_MIDDLE, width / 4), x - start[0]), y
    return x, y + math.copysign(min(_PAST_MIDDLE, height / 4), y - start[1])


def _distances(action: Action) -> list[tuple[bool, float | None, float]]:
    """For each axis: whether it is the vertical one, and how far, in pixels or else in screens."""
    if "by" in action:
        return [(bool(axis), pixels, 0) for axis, pixels in enumerate(action["by"]) if pixels]
    direction = action.get("direction", "down")
    sign = -1 if direction in ("up", "left", "top") else 1
    pixels = 1e7 if direction in ("top", "bottom") else action.get("amount")
    return [(direction not in ("left", "right"), pixels and sign * pixels, sign * action.get("screens", 0.8))]


async def _wheel(aim: Aim, action: Action, vertical: bool, pixels: float | None, screens: float) -> None:
    """For what does not scroll itself: the page around a frame may, or a map may zoom."""
    top = aim.document(top=True)
    size = await top.call("viewport")
    if not action.get("wheel") and not action.keys() & {"at", "target"}:
        await aim.page.mouse.move(size["width"] / 2, size["height"] / 2)
    distance = screens * size["height" if vertical else "width"] if pixels is None else pixels
    await aim.page.mouse.wheel(*((0, distance) if vertical else (distance, 0)))
    await top.call("painted")
