"""The `select` action: native, ARIA and virtual lists, and those that load options as one types."""

import time
from contextlib import suppress
from typing import Any

from webwitness_recorder.acting.aim import Aim
from webwitness_recorder.acting.elements import Element, point_on
from webwitness_recorder.acting.targets import LISTS, Fit, NotYetError, best_of, fit, fold, shorten
from webwitness_recorder.actions.table import Action, ActionError

Option = dict[str, Any]

# Seconds for a list to open, before its search field is tried, and for more options to load at its end.
_OPENING = 0.5
# Seconds of scrolling through one list.
_LEAFING = 40.0


async def select(aim: Aim, action: Action) -> None:
    wanted = action["option"] if isinstance(action["option"], list) else [action["option"]]
    names = [str(name) for name in wanted]
    element = (
        await aim.element(action["target"], LISTS) if "target" in action else (await aim.reach(action))[0]
    )
    element = Element(element.frame, (await element.call("opener"))["id"], element.shown)
    field = await element.call("field")
    if field["entry"] == "select":
        if "target" in action:
            await aim.soon(lambda: point_on(aim.tabs.observer, element))
        if field["disabled"]:
            raise ActionError(f"{element.shown} is disabled", "disabled")
        listed = await element.call("options")
        labels = [text for option in listed["options"] for text in (option["label"], option["value"])]
        if listed["widget"] is None or all(fit(name, labels) < Fit.WITHIN for name in names):
            await choose_options(aim, element, names)
            return
        element = Element(element.frame, listed["widget"], element.shown)
    for name in names:
        await _choose_by_clicks(aim, element, name)


async def choose_options(aim: Aim, select: Element, names: list[str]) -> None:
    """In a `<select>`."""

    async def indexes() -> list[int]:
        listed = await select.call("options")
        if len(names) != 1 and not listed["multiple"]:
            raise ActionError(f"{select.shown} takes one option", "invalid")
        return [_index_of(name, listed["options"], select) for name in names]

    chosen = await aim.soon(indexes)
    if (await select.call("options"))["open"]:
        await aim.page.keyboard.press("Escape")
    before = await aim.pulse()
    values = (await select.call("choose", chosen))["values"]

    async def kept() -> None:
        try:
            await select.call("painted")
            options = (await select.call("options"))["options"]
        except NotYetError:
            return
        # A chosen option may be moved to another list.
        if all(
            option["selected"]
            for option in options
            if option["index"] in chosen and option["value"] in values
        ):
            return
        now = [option for option in options if option["selected"]]
        # A menu of commands does its work, and goes back to its heading.
        if (
            all(option["index"] == 0 and not option["value"] for option in now)
            and await aim.pulse() != before
        ):
            return
        shown = ", ".join(f'"{shorten(option["label"])}"' for option in now) or "nothing"
        raise NotYetError(f"{select.shown} did not keep the choice, and is set to {shown}", "failed")

    await aim.soon(kept)


async def choose_in_open_select(aim: Aim, action: Action) -> bool:
    """For a click on an option that the browser has drawn outside the page. False for any other click."""
    target = action.get("target", {})
    if (
        "name" not in target
        or target.get("role", "option") != "option"
        or not (now := await aim.open_select())
    ):
        return False
    select, name = now[0], target["name"]
    if fit(name, [option["label"] for option in (await select.call("options"))["options"]]) >= Fit.WITHIN:
        return False
    aim.target = f'the option "{name}" of {select.shown}'
    await choose_options(aim, select, [name])
    return True


async def _choose_by_clicks(aim: Aim, opener: Element, name: str) -> None:
    focus, before = await aim.focused(), await opener.call("shown", name)
    own = await opener.call("ownOptions")
    opening = own["shut"] or not (own["options"] or await _is_on_offer(aim, name))
    if opening:
        point = await aim.soon(lambda: point_on(aim.tabs.observer, opener))
    # Another click would take it out again.
    if (
        before["combobox"]
        and fit(name, [*before["texts"], before["typed"] * before["readonly"]]) < Fit.WITHIN
    ):
        return
    if opening:
        await aim.page.mouse.click(*point)
    element, option, others = await _find_option(aim, opener, focus[0] if focus else None, name)
    if option.get("chosen") and option["several"]:
        return
    if option.get("chosen") and opening and fold(before["typed"]) == fold(option["label"]):
        await aim.page.keyboard.press("Escape")
        return
    point = await aim.soon(lambda: point_on(aim.tabs.observer, element))
    await aim.page.mouse.move(*point)
    looks = await element.call("option", option["label"])
    # The list may have moved meanwhile, or scrolled under the pointer.
    await aim.page.mouse.click(*await aim.soon(lambda: point_on(aim.tabs.observer, element)))
    await aim.soon(lambda: _check_choice(opener, element, option["label"], others, before, looks))


async def _check_choice(
    opener: Element, option: Element, label: str, others: list[str], before: Option, looks: Option
) -> None:
    """`before` is what the widget showed at the start, and `looks` the option just before the click."""
    try:
        now = await opener.call("shown", label)
    except NotYetError:
        return  # The choice has led somewhere else.
    state: Option = {}
    with suppress(NotYetError):
        state = await option.call("option", label)
    listed = state.get("drawn", False)
    # What we typed to search is no choice while the list still offers it.
    shown = [*now["texts"], "" if listed and now["typed"] == looks["typed"] else now["typed"]]
    if not (listed and state["chosen"] is False and now["combobox"]) and fit(label, shown) < Fit.WITHIN:
        return
    if (state.get("chosen") and (listed or not looks["chosen"])) or now["place"] != looks["place"]:
        return
    if listed and state["chosen"] is None and state["markup"] != looks["markup"]:
        return
    changed = (now["texts"], now["typed"]) != (before["texts"], before["typed"])
    rival = next((other for other in others if fit(other, shown) < Fit.WITHIN), None)
    # A widget may show a choice in other words, such as "NO" or "2 chosen", or show it elsewhere.
    if changed and any(shown) and (rival is None or fit(label, shown) == Fit.WITHIN):
        return
    if rival is None and now["times"] > before["times"] and not (listed and now["times"] <= looks["times"]):
        return
    shows = f', and shows "{shorten(rival)}"' if rival else ""
    raise NotYetError(f'{opener.shown} did not take the option "{shorten(label)}"{shows}', "failed")


async def _find_option(
    aim: Aim, opener: Element, focused_before: Element | None, name: str
) -> tuple[Element, Option, list[str]]:
    """The option, what is known of it, and the other options' labels."""

    async def exact() -> tuple[Element, Option, list[str]]:
        options = await _offered(aim, opener)
        if not options:
            return await _option_without_role(aim, opener, name), {"label": name}, []
        if fit(name, [option["label"] for option in options]) >= Fit.WITHIN:
            raise NotYetError("")
        return _pick(opener, name, options)

    async def result() -> tuple[Element, Option, list[str]]:
        """One that begins with the name. `Create "Mabel"` and `No results for Mabel` only echo it."""
        found = _pick(opener, name, await _offered(aim, opener))
        if not fold(label := found[1]["label"]).startswith(fold(name)):
            raise NotYetError(f'{opener.shown} has no option "{name}". It offers "{shorten(label)}"')
        return found

    with suppress(NotYetError):
        return await aim.soon(exact, _OPENING)
    first = await _offered(aim, opener)
    partly = fit(name, [option["label"] for option in first]) == Fit.WITHIN
    if not partly and await _search(aim, opener, focused_before, name):
        return await aim.soon(result)

    async def listed() -> tuple[Element, Option, list[str]]:
        if options := await _offered(aim, opener):
            return _pick(opener, name, options)
        return await _option_without_role(aim, opener, name), {"label": name}, []

    await _leaf_to(aim, opener, name)
    return await aim.soon(listed)


def _pick(opener: Element, name: str, options: list[Option]) -> tuple[Element, Option, list[str]]:
    option = options[_index_of(name, options, opener)]
    element = Element(option["frame"], option["id"], f'the option "{name}"')
    return element, option, [other["label"] for other in options if other["label"] != option["label"]]


async def _offered(aim: Aim, opener: Element) -> list[Option]:
    """The opener's own options. If it names none, those that the page shows and no other list claims."""
    with suppress(NotYetError):  # Some lists take their opener's place.
        own = await opener.call("ownOptions")
        if own["options"]:
            return [{**option, "frame": opener.frame} for option in own["options"]]
    observer = aim.tabs.observer
    options = []
    for _, mark in (await observer.observe()).controls():
        if mark.id and mark.kind == "option" and mark.labels:
            frame, chosen = observer.frame_of(mark.id), "selected" in mark.flags
            facts = {"id": mark.id, "label": mark.labels[0], "disabled": "disabled" in mark.flags}
            options.append({**facts, "frame": frame, "chosen": chosen, "several": False})
    with suppress(NotYetError):
        ours = [option["id"] for option in options if option["frame"] is opener.frame]
        foreign = (await opener.call("foreignOptions", ours))["ids"]
        return [option for option in options if option["id"] not in foreign]
    return options


async def _leaf_to(aim: Aim, opener: Element, name: str) -> None:
    """Scroll a list until it shows the option. A virtual one holds only those in sight."""
    seen: dict[str, Option] = {}
    deadline = time.monotonic() + _LEAFING

    async def turn(place: float | None) -> dict[str, Any]:
        if not (options := await _offered(aim, opener)):
            return {"place": None}
        return await Element(options[0]["frame"], options[0]["id"], opener.shown).call(
            "turnList", opener.id, place
        )

    async def onward() -> dict[str, Any]:
        if not (turned := await turn(None)).get("moved"):
            raise NotYetError("")
        return turned

    place = (await turn(0))["place"]
    if place is None:
        return
    while True:
        options = await _offered(aim, opener)
        if fit(name, [option["label"] for option in options]) < Fit.WITHIN:
            return
        seen |= {option["label"]: {**option, "place": place} for option in options}
        if time.monotonic() > deadline:
            raise ActionError(
                f'{opener.shown} has no "{name}" among its first {len(seen)} options, and has more'
            )
        try:
            place = (await aim.soon(onward, _OPENING))["place"]
        except NotYetError:
            break
    every = list(seen.values())
    await turn(every[_index_of(name, every, opener)]["place"])


async def _search(aim: Aim, opener: Element, focused_before: Element | None, name: str) -> bool:
    """Type the name, if the list is a text field or its opening put the focus into one."""
    if (now := await aim.focused()) is None:
        return False
    element, field = now
    belongs = element.id == opener.id or focused_before is None or element.id != focused_before.id
    if not belongs or field["entry"] != "keys" or field["readonly"] or field["secret"] or "\n" in name:
        return False
    await element.call("selectValue")
    await aim.page.keyboard.type(name)
    return True


async def _is_on_offer(aim: Aim, name: str) -> bool:
    try:
        await point_on(aim.tabs.observer, await aim.find({"role": "option", "name": name}))
    except NotYetError:
        return False
    return True


async def _option_without_role(aim: Aim, opener: Element, name: str) -> Element:
    """Many lists have no roles. One that has just opened comes after other uses of the same words."""
    with suppress(NotYetError):
        option = await aim.find({"name": name, "nth": -1})
        if option.id != opener.id and fold(f'"{name}"') in fold(option.shown):
            foreign = []
            with suppress(NotYetError):
                foreign = (await opener.call("foreignOptions", [option.id] * (option.frame is opener.frame)))[
                    "ids"
                ]
            if not foreign:
                return option
    raise NotYetError(f'{opener.shown} has no option "{name}"')


def _index_of(name: str, options: list[Option], holder: Element) -> int:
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
