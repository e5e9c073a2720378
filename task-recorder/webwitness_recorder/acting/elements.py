"""From a target to an element of the live page, and to a point on it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from webwitness.observation.lines import Observation
from webwitness_recorder.acting.frames import Point, placement_of
from webwitness_recorder.acting.scripts import program, script
from webwitness_recorder.acting.targets import (
    Fit,
    NotYetError,
    Target,
    best_of,
    choose,
    fit,
    match_controls,
    missing,
    shorten,
    show,
)
from webwitness_recorder.actions.table import ActionError
from webwitness_recorder.capture.errors import StaleWorldError
from webwitness_recorder.capture.frames import FrameView
from webwitness_recorder.capture.observer import Observer

_PROGRAM = ("dom", "composites", "lists", "scrolling", "selection", "element")


@dataclass(frozen=True)
class Element:
    frame: FrameView
    id: str | None
    """None stands for the frame itself."""
    shown: str
    """What to call it in an error."""

    async def call(self, verb: str, *args: object) -> dict[str, Any]:
        """Run one of the verbs in element.js."""
        try:
            result: dict[str, Any] = await self.frame.call(program(*_PROGRAM), verb, self.id, *args)
        except StaleWorldError:
            raise NotYetError(f"{self.shown} has left the page") from None
        if "error" in result:
            failure = NotYetError if result.get("wait") else ActionError
            raise failure(f"{self.shown} {result['error']}", result.get("kind", "invalid"))
        return result

    async def call_in_page(self, name: str) -> Any:
        """Run a script on the element in the page's own world. None if the script throws."""
        handle = await page_object(self.frame, f"webwitness.element('{self.id}')")
        request = {"objectId": handle, "functionDeclaration": script(name), "returnByValue": True}
        reply = await self.frame.target.session.send("Runtime.callFunctionOn", request)
        return None if "exceptionDetails" in reply else reply["result"].get("value")


async def page_object(frame: FrameView, expression: str) -> str:
    """The page's own handle on a node that an expression names in our world."""
    session = frame.target.session
    ours = await frame.evaluate(expression)
    node = await session.send("DOM.describeNode", {"objectId": ours.get("objectId")})
    theirs = await session.send("DOM.resolveNode", {"backendNodeId": node["node"]["backendNodeId"]})
    return str(theirs["object"]["objectId"])


async def by_id(observer: Observer, control_id: str, latest: Observation) -> Element:
    """Without observing again, which would give a new page's elements the old page's ids."""
    prefix = control_id.rstrip("0123456789")
    for frame in (frame for frame in observer.frames if frame.prefix == prefix):
        with suppress(NotYetError):
            name = (await Element(frame, control_id, "").call("name"))["name"]
            return Element(frame, control_id, _shown(latest, control_id, f"{control_id} {name}"))
    raise ActionError(
        f"there is no element {control_id} on the page now; use an id from its latest state", "missing"
    )


async def at_point(observer: Observer, point: Point, latest: Observation) -> tuple[Element, bool]:
    """What lies at a point of the viewport, in whichever frame, and whether it is disabled."""
    frame = observer.frames[0]
    while True:
        hit = await Element(frame, None, "the page").call(
            "at", *(await placement_of(frame)).from_page(*point)
        )
        if hit["key"] is None:
            return Element(frame, hit["id"], _shown(latest, hit["id"], hit["name"])), hit["disabled"]
        frame = await frame.child(hit["key"])


def _shown(observation: Observation, control_id: str, otherwise: str) -> str:
    lines = (line for line in observation.lines if f"[{control_id}" in line.content)
    found = (
        show(line, mark, context=False) for line in lines for mark in line.marks() if mark.id == control_id
    )
    return next(found, otherwise)


async def find(
    observer: Observer, target: Target, prefer: tuple[str, ...] = (), within: FrameView | None = None
) -> Element:
    """An exact name beats a containing one, and then a control beats plain text."""
    observation = await observer.observe()
    prefix = None if within is None or "id" in target else within.prefix
    quality, controls = match_controls(observation, target, prefer, prefix)
    preferred = any(mark.kind in prefer for _, mark in controls)
    if quality >= Fit.WITHIN and not preferred and "id" not in target:
        text_quality, texts = await _find_text([within] if within else observer.frames, target)
        if text_quality < quality:
            words = choose(await _in_front(texts), target)
            control = (await words.call("controlFor", prefer[0]))["id"] if prefer else words.id
            return Element(words.frame, control, words.shown)
    if not controls:
        raise missing(observation, target)
    matches = [
        (Element(observer.frame_of(mark.id), mark.id, show(line, mark, context=False)), show(line, mark))
        for line, mark in controls
        if mark.id
    ]
    matches = await _in_front(matches)
    return choose(matches if "nth" in target else await _as_one(matches), target)


async def _as_one(matches: list[tuple[Element, str]]) -> list[tuple[Element, str]]:
    """A link that fills a menu item, or a tick box in a wrapper with its role, is one thing to a user."""
    outer, inner = matches[0][0], matches[-1][0]
    if len(matches) == 2 and outer.frame is inner.frame and (await outer.call("onlyWraps", inner.id))["yes"]:
        return matches[1:]
    return matches


async def _in_front(matches: list[tuple[Element, str]]) -> list[tuple[Element, str]]:
    """Without those behind a dialog's backdrop, whether or not the dialog says that it is modal."""
    behind = set()
    for frame in {element.frame for element, _ in matches} if len(matches) > 1 else ():
        ids = [element.id for element, _ in matches if element.frame is frame]
        behind |= set((await Element(frame, None, "the page").call("behindVeil", ids))["ids"])
    return [match for match in matches if match[0].id not in behind] or matches


async def point_on(observer: Observer, element: Element, *, enabled: bool = True) -> Point:
    """Where in the viewport the pointer reaches the element, after scrolling if it must."""
    main = observer.frames[0]
    if element.frame is main:
        spot = await element.call("point", enabled, False)
        return spot["x"], spot["y"]

    async def through_frames(force_scroll: bool) -> Point:
        spot = await element.call("point", enabled, force_scroll)
        placement = await placement_of(element.frame)
        x, y = placement.to_page(spot["x"], spot["y"])
        await Element(main, None, element.shown).call("frameAt", x, y)
        # Another process's frame scrolls the page around it a moment late.
        if await placement_of(element.frame) != placement:
            raise NotYetError(f"{element.shown} keeps moving", "failed")
        return x, y

    try:
        return await through_frames(force_scroll=False)
    except NotYetError:
        return await through_frames(force_scroll=True)


async def focused(observer: Observer, latest: Observation) -> tuple[Element, dict[str, Any]] | None:
    """The element that keys go to, and what kind of field it is."""
    for frame in observer.frames:
        with suppress(NotYetError):  # An advert's frame may be reloading.
            if field := await Element(frame, None, "").call("focused"):
                return Element(frame, field["id"], _shown(latest, field["id"], field["name"])), field
    return None


async def _find_text(frames: list[FrameView], target: Target) -> tuple[Fit, list[tuple[Element, str]]]:
    name, near = target.get("name", ""), target.get("near")
    ranked = []
    for frame in frames:
        try:
            hits = await frame.call(script("find_text"), name, target.get("role", "").strip().lower(), near)
        except StaleWorldError:
            continue
        for hit in hits:
            quality = max(fit(name, hit["texts"]), Fit.FOLDED) if name else Fit.FOLDED
            if quality == Fit.NONE or (near and fit(near, [hit["around"]]) == Fit.NONE):
                continue
            text = next(iter(hit["texts"]), "")
            shown = f'the text "{shorten(text)}"'
            context = f' in "{shorten(hit["around"])}"' if hit["around"] not in ("", text) else ""
            match = Element(frame, hit["id"], shown), shown + context
            ranked.append(((quality, len(hit["around"]) if near else 0), match))
    return min((rank[0] for rank, _ in ranked), default=Fit.NONE), best_of(ranked)
