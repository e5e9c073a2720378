"""One task in one hosted session, stored as a run."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from webwitness.errors import InputError
from webwitness.files.images import as_png
from webwitness.runs.reading import State, Status, Step
from webwitness.runs.writing import RunWriter
from webwitness_recorder.integrations.remote.client import Client, ServiceError

REJOIN = "session_to_rejoin"
"""In a run's details, for as long as its session has been neither read to the end nor stopped."""

_ENDED = ("stopped", "timed_out", "error")
_POLL_SECONDS = 2.0
_IDLE_SECONDS = 120.0
_STOP_SECONDS = 10.0


class Session:
    def __init__(self, client: Client, writer: RunWriter) -> None:
        self._client, self._writer = client, writer
        self._latest: dict[str, Any] = {}
        self._shown: tuple[int, bytes] | None = None

    async def run(self, request: Mapping[str, Any], earlier: str | None) -> None:
        """`earlier` is the session of an attempt that was killed. It went on, so it is not paid for again."""
        try:
            if not (earlier and await self._rejoin(earlier)):
                await self._start(request)
            await self._wait()
        except asyncio.CancelledError:
            await self._stop()
            raise
        await self._store_trace()
        del self._writer.details[REJOIN]
        self._writer.finish(*self._ending())

    async def _rejoin(self, session_id: str) -> bool:
        # Noted first, so that a failure here does not lose the session.
        self._writer.details[REJOIN] = session_id
        self._writer.save()
        try:
            self._note(await self._client.session(session_id))
        except ServiceError as error:
            if error.status != 404:
                raise
        return bool(self._latest)

    async def _start(self, request: Mapping[str, Any]) -> None:
        creating = asyncio.ensure_future(self._client.create(request))
        try:
            self._note(await asyncio.shield(creating))
        except asyncio.CancelledError:
            # The service may have begun, and only its reply names the session to stop.
            with suppress(InputError, TimeoutError):
                self._note(await asyncio.wait_for(creating, _STOP_SECONDS))
            raise

    async def _wait(self) -> None:
        """A session is `idle` both before its task starts and after it ends."""
        session_id, ran, since = self._latest["id"], False, time.monotonic()
        while (status := self._latest["status"]) not in _ENDED:
            ran = ran or status == "running"
            answered = any(self._latest.get(name) is not None for name in ("output", "isTaskSuccessful"))
            if status != "idle":
                since = time.monotonic()
            elif ran or answered or time.monotonic() - since > _IDLE_SECONDS:
                await self._release()
                break
            await asyncio.sleep(_POLL_SECONDS)
            self._note(await self._client.session(session_id))

    async def _release(self) -> None:
        """An idle session keeps its browser, which costs money."""
        with suppress(InputError, TimeoutError):
            await asyncio.wait_for(self._client.stop(self._latest["id"]), _STOP_SECONDS)

    async def _stop(self) -> None:
        """If this fails, or the session has ended already, the next attempt rejoins it."""
        if self._latest and self._latest["status"] not in _ENDED:
            with suppress(InputError, TimeoutError):
                stopped = await asyncio.wait_for(self._client.stop(self._latest["id"]), _STOP_SECONDS)
                self._note(stopped)
                del self._writer.details[REJOIN]
                self._writer.save()

    def _note(self, session: dict[str, Any]) -> None:
        self._latest = session
        cost = _dollars(session.get("totalCostUsd"))
        facts = {
            "model": session.get("model"),
            "session_id": session["id"],
            "status": session["status"],
            "cost": cost,
            "claimed_success": session.get("isTaskSuccessful"),
        }
        if facts != self._writer.details.get("remote"):
            self._writer.details |= {"remote": facts, REJOIN: session["id"]}
            self._writer.usage |= {
                "cost_usd": cost,
                "input_tokens": session.get("totalInputTokens"),
                "output_tokens": session.get("totalOutputTokens"),
            }
            self._writer.save()

    async def _store_trace(self) -> None:
        """The service's messages, and their screenshots. The answer stands without them."""
        try:
            messages = await self._client.messages(self._latest["id"])
        except InputError as error:
            self._writer.details["not_fetched"] = f"the steps: {error}"
            messages = []
        steps: list[Step] = []
        for message in messages:
            url, words = message.get("screenshotUrl"), message.get("summary") or message.get("data") or ""
            details = {"shown_with": await self._state(url)} if url else {}
            if message.get("type") == "browser_action":
                steps.append(Step({"type": "other", "description": words}, None, details=details))
            elif message.get("type") == "browser_action_error" and steps:
                steps[-1] = Step(steps[-1].action, None, words or "failed", details=steps[-1].details)
        if self._latest.get("screenshotUrl"):
            await self._state(self._latest["screenshotUrl"])
        for step in steps:
            self._writer.add_step(step)

    async def _state(self, url: str) -> int:
        """Several messages in a row often show one picture, under addresses that are signed anew."""
        try:
            png = as_png(await self._client.screenshot(url), "the download")
        except InputError as error:
            self._shown = None
            warnings = (f"the screenshot could not be fetched: {error}",)
            return self._writer.add_state_files(State(0, warnings=warnings), {})
        if self._shown is None or self._shown[1] != png:
            self._shown = self._writer.add_state_files(State(0), {"screenshot.png": png}), png
        return self._shown[0]

    def _ending(self) -> tuple[Status, str | None, str | None]:
        session = self._latest
        output = session.get("output")
        text = output if isinstance(output, str) or output is None else orjson.dumps(output).decode()
        if session["status"] in ("error", "timed_out"):
            said = text or session.get("lastStepSummary")
            return "error", None, f"the session ended as {session['status']}{f': {said}' if said else ''}"
        if text or session.get("isTaskSuccessful"):
            return "finished", text or None, None
        spent, limit = _dollars(session.get("totalCostUsd")), _dollars(session.get("maxCostUsd"))
        if spent and limit and spent >= limit:
            return "max_steps", None, None
        if session.get("isTaskSuccessful") is False:
            return "blocked", None, None
        return "error", None, f"the session is {session['status']} and gave no answer"


def _dollars(amount: str | float | None) -> float | None:
    return None if amount is None else float(amount)
