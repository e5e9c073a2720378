"""Running our code in each frame's isolated world, whichever process holds the frame."""

import asyncio
import itertools
import uuid
from collections.abc import Callable
from contextlib import suppress
from string import ascii_lowercase
from typing import Any

import orjson
from playwright.async_api import CDPSession, Error, Frame, Page, Response

from webwitness_recorder.capture.errors import CaptureError, StaleWorldError
from webwitness_recorder.capture.scripts import world_script

WORLD = "webwitness"
_BINDING = "webwitnessMessage"


class Target:
    """One renderer's connection: the page's own, or that of a cross-site frame."""

    def __init__(self, session: CDPSession, frame_id: str) -> None:
        self.session = session
        self.frame_id = frame_id
        self.unseen_nodes = 0
        """How many more nodes the browser counted than our walk, when closed roots were last looked for."""

    @classmethod
    async def open(cls, page: Page, frame: Frame | None, on_message: Callable[[str], None]) -> "Target":
        session = await page.context.new_cdp_session(frame or page)
        session.on("Runtime.bindingCalled", lambda event: on_message(event["payload"]))
        script = {"source": world_script(), "worldName": WORLD, "runImmediately": True}
        replies = await asyncio.gather(
            session.send("Page.getFrameTree"),
            session.send("Page.enable"),
            session.send("DOM.enable"),
            session.send("Runtime.enable"),
            session.send("Runtime.addBinding", {"name": _BINDING, "executionContextName": WORLD}),
            session.send("Page.addScriptToEvaluateOnNewDocument", script),
        )
        return cls(session, replies[0]["frameTree"]["frame"]["id"])


class Frames:
    """A page's frames as they are met. Each keeps its id prefix for as long as it lives."""

    def __init__(self, page: Page, target: Target, on_message: Callable[[str], None]) -> None:
        self.main = FrameView(self, target, target.frame_id, "", None, 0)
        self._page = page
        self._on_message = on_message
        self._by_id: dict[str, FrameView] = {}
        self._remote: dict[Frame, Target] = {}
        self.pdf_replies: dict[str, tuple[str, int]] = {}
        page.on("response", self._note_pdf)
        self._prefixes = (
            "".join(letters)
            for n in itertools.count(1)
            for letters in itertools.product(ascii_lowercase, repeat=n)
        )

    def view(self, frame_id: str, parent: "FrameView", key: int) -> "FrameView":
        if frame_id not in self._by_id:
            self._by_id[frame_id] = FrameView(
                self, parent.target, frame_id, next(self._prefixes), parent, key
            )
        return self._by_id[frame_id]

    def _note_pdf(self, response: Response) -> None:
        if response.headers.get("content-type", "").lower().startswith("application/pdf"):
            length = response.headers.get("content-length", "")
            self.pdf_replies[response.url] = (
                response.request.method,
                int(length) if length.isdecimal() else 0,
            )

    async def connect(self, frame: Frame) -> None:
        if frame.parent_frame and frame not in self._remote:
            # Playwright refuses a frame that shares its parent's process.
            with suppress(Error):
                target = await Target.open(self._page, frame, self._on_message)
                self._remote.setdefault(frame, target)

    async def remote_target(self, frame_id: str, failed: Target) -> Target | None:
        """The connection of a frame that lives in a process of its own."""
        self._remote = {
            frame: target
            for frame, target in self._remote.items()
            if not frame.is_detached() and not (target is failed and target.frame_id == frame_id)
        }

        def known() -> Target | None:
            return next((target for target in self._remote.values() if target.frame_id == frame_id), None)

        others = [frame for frame in self._page.frames if frame.parent_frame and frame not in self._remote]
        # All at once, and only until ours answers: another frame's process may hang.
        pending = [] if known() else [asyncio.ensure_future(self.connect(frame)) for frame in others]
        for done in asyncio.as_completed(pending):
            await done
            if known():
                break
        return known()


class FrameView:
    """One frame's isolated world."""

    def __init__(
        self, frames: Frames, target: Target, frame_id: str, prefix: str, parent: "FrameView | None", key: int
    ) -> None:
        self.target = target
        self.prefix = prefix
        self._frames = frames
        self.id = frame_id
        self._parent = parent
        self._key = key
        self._context: int | None = None
        self._token = ""
        self._entering = asyncio.Lock()
        self._children: dict[int, FrameView] = {}
        self.pdf: asyncio.Future[Any] | None = None
        """The reading of the document, if that is a PDF."""

    def pdf_reply(self, url: str) -> tuple[str, int]:
        """The method by which a PDF was asked for, and its stated length."""
        return self._frames.pdf_replies.get(url.partition("#")[0], ("GET", 0))

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a JavaScript function with JSON arguments, and return its awaited result as JSON."""
        source = function.rstrip().rstrip(";")
        invocation = f"(async () => webwitness.reply(await (\n{source}\n)(...{_js(arguments)})))()"
        return orjson.loads((await self.evaluate(invocation))["value"])

    async def evaluate(self, expression: str) -> dict[str, Any]:
        """Evaluate to a string or an object. Raises StaleWorldError if the document goes away meanwhile."""
        for _ in range(2):
            context = await self.context()
            # After a navigation, another process may give a context's number to the page's own world.
            guarded = f"globalThis.webwitness?.token === {_js(self._token)} ? {expression} : 0"
            request = {"expression": guarded, "contextId": context, "awaitPromise": True}
            try:
                reply = await self.target.session.send("Runtime.evaluate", request)
            except Error as error:
                self._context = None
                # Only these two say that nothing ran, so only they are safe to try again.
                if "Cannot find context" in error.message or (self._parent and "closed" in error.message):
                    continue
                raise StaleWorldError(_first_line(error.message)) from None
            if failure := reply.get("exceptionDetails"):
                description = failure.get("exception", {}).get("description", failure["text"])
                raise CaptureError(f"the page could not be read: {' '.join(description.split()[:40])}")
            result: dict[str, Any] = reply["result"]
            if result["type"] != "number":
                return result
            self._context = None
        raise StaleWorldError("the page kept navigating")

    async def context(self) -> int:
        async with self._entering:
            if self._context is None:
                try:
                    self._context = await self._enter()
                except Error as error:
                    raise StaleWorldError(_first_line(error.message)) from None
            return self._context

    async def child(self, key: int) -> "FrameView":
        """The frame that one of this document's <iframe> elements holds."""
        if key not in self._children:
            owner = await self.evaluate(f"webwitness.frameOwner({key})")
            try:
                node = await self.target.session.send("DOM.describeNode", {"objectId": owner.get("objectId")})
            except Error as error:
                raise StaleWorldError(_first_line(error.message)) from None
            if "frameId" not in node["node"]:
                raise StaleWorldError("it holds no document")
            self._children[key] = self._frames.view(node["node"]["frameId"], self, key)
        return self._children[key]

    def forget_child(self, key: int) -> None:
        """An <iframe> that is moved in the tree gets a new frame."""
        self._children.pop(key, None)

    @property
    def owner(self) -> "tuple[FrameView, int] | None":
        """The frame around this one, and the key of its <iframe> there."""
        return (self._parent, self._key) if self._parent else None

    async def _enter(self) -> int:
        request = {"frameId": self.id, "worldName": WORLD}
        previous = self.target
        # A frame moves between processes as it navigates, so start from its parent's each time.
        self.target = self._parent.target if self._parent else self.target
        try:
            world = await self.target.session.send("Page.createIsolatedWorld", request)
        except Error:
            remote = await self._frames.remote_target(self.id, previous) if self._parent else None
            if remote is None:
                raise
            self.target = remote
            world = await remote.session.send("Page.createIsolatedWorld", request)
        context: int = world["executionContextId"]
        self._token = uuid.uuid4().hex
        self._children.clear()
        self.pdf = None
        self.target.unseen_nodes = 0
        claim = f"globalThis.webwitness?.claim?.({_js(self._token)}, {_js(self.prefix)})"
        # The script is already there in a document that loaded after we connected.
        for source in (claim, f"{world_script()}\n{claim}"):
            reply = await self.target.session.send(
                "Runtime.evaluate", {"expression": source, "contextId": context}
            )
            if reply["result"].get("value") is True:
                return context
        raise CaptureError(f"the page could not be read: {reply['result'].get('description')}")


def _js(value: object) -> str:
    return orjson.dumps(value).decode()


def _first_line(message: str) -> str:
    return message.partition("\n")[0].rpartition("): ")[2]
