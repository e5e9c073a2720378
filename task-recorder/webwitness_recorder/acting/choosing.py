"""The `select` action: native lists, ARIA lists, and those that load their options as one types."""

from contextlib import suppress
from functools import partial
from typing import Any

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.elements import Element, Point, point_on
from webwitness_recorder.acting.targets import LISTS, Fit, NotYetError, best_of, fit, fold, shorten
from webwitness_recorder.actions.table import Action, ActionError

# Seconds for a list to open, before its search field is tried.
_OPENING = 0.5


async def select(aim: Aim, action: Action) -> None:
    wanted = action["option"] if isinstance(action["option"], list) else [action["option"]]
    names = [str(name) for name in wanted]
    element, point = await aim.reach(action, LISTS)
    field = await element.call("field")
    if field["entry"] == "select":
        if field["disabled"]:
            raise ActionError(f"{element.shown} is disabled", "disabled")
        native = Element(element.frame, field["id"], element.shown)
        listed = await native.call("options")
        labels = [text for option in listed["options"] for text in (option["label"], option["value"])]
        if listed["widget"] is None or all(fit(name, labels) < Fit.WITHIN for name in names):
            await aim.soon(lambda: choose_options(native, names))
            return
        element = Element(element.frame, listed["widget"], element.shown)
        point = await aim.soon(lambda: point_on(aim.tabs.observer, element))
    for name in names:
        await _choose_by_clicks(aim, element, point, name)


async def _choose_by_clicks(aim: Aim, opener: Element, point: Point, name: str) -> None:
    before = await aim.focused()
    own = await opener.call("ownOptions")
    if own["shut"] or not (own["options"] or await _is_on_offer(aim, name)):
        await aim.page.mouse.click(*point)
    look = partial(_option_in_open_list, aim, opener, name)
    try:
        spot = await aim.soon(look, _OPENING)
    except NotYetError:
        typed = await _search(aim, opener, before[0] if before else None, name)
        spot = await aim.soon(partial(_search_result, aim, opener, name) if typed else look)
    if spot:
        await aim.page.mouse.click(*spot)


async def _search(aim: Aim, opener: Element, focused_before: Element | None, name: str) -> bool:
    """Type the name, if the list is a text field or its opening put the focus into one."""
    if (now := await aim.focused()) is None:
        return False
    element, field = now
    belongs = element.id == opener.id or focused_before is None or element.id != focused_before.id
    if not belongs or field["entry"] != "keys" or field["readonly"] or field["secret"]:
        return False
    await element.call("selectValue")
    await aim.page.keyboard.type(name)
    return True


async def _search_result(aim: Aim, opener: Element, name: str) -> Point:
    """An option that begins with the name. `Create "Mabel"` and `No results for Mabel` only echo it."""
    observation = await aim.tabs.observer.observe()
    options = [mark for _, mark in observation.controls() if mark.kind == "option" and mark.labels]
    own = set()
    with suppress(NotYetError):
        own = {option["id"] for option in (await opener.call("ownOptions"))["options"]}
    offered = [mark for mark in options if mark.id in own] or options
    labels = [{"label": mark.labels[0], "disabled": "disabled" in mark.flags} for mark in offered]
    found = offered[_index_of(name, labels, opener)]
    if not fold(found.labels[0]).startswith(fold(name)):
        raise NotYetError(f'{opener.shown} has no option "{name}". It offers "{shorten(found.labels[0])}"')
    assert found.id
    element = Element(aim.tabs.observer.frame_of(found.id), found.id, f'the option "{name}"')
    return await point_on(aim.tabs.observer, element)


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
        none = NotYetError(f'{opener.shown} has no option "{name}"')
        try:
            option = await aim.find({"name": name, "nth": -1})
        except NotYetError:
            raise none from None
        if option.id == opener.id or fold(f'"{name}"') not in fold(option.shown):
            raise none from None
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
