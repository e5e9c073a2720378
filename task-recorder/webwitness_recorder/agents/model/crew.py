"""Asking the model of each role, within the run's limits on time and cost."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from webwitness.models import Image, Message, ModelError, Models, Reply, Request, Tool, Usage
from webwitness_recorder.agents.model.journal import Journal
from webwitness_recorder.agents.model.prompting import prompt, reply_schema
from webwitness_recorder.agents.model.settings import AgentSettings

BAD_REPLIES = ("invalid", "cut_off", "refusal")
"""The failures that are the model's own, and not its provider's."""

Parts = Sequence[str | Image]


class LimitReached(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Crew:
    def __init__(self, models: Models, settings: AgentSettings, journal: Journal, run_name: str) -> None:
        self._models = models
        self._settings = settings
        self._journal = journal
        self._run_name = run_name
        self._logged: set[str] = set()

    def seconds_left(self) -> float | None:
        limit = self._settings.max_seconds
        return None if limit is None else limit - self._journal.seconds

    def check_limits(self) -> None:
        seconds, dollars = self.seconds_left(), self._settings.max_cost
        if seconds is not None and seconds <= 0:
            raise self._out_of_time()
        if dollars is not None and (self._journal.usage.cost or 0) >= dollars:
            raise LimitReached("max_cost", f"reached the limit of ${dollars:g}")

    async def work(self, system: str, parts: Parts, tools: Sequence[Tool]) -> Reply:
        return await self._ask(
            "worker", Request(system, [Message("user", parts)], tools=tools, name=self._name("worker"))
        )

    async def decide(self, role: str, job: str, parts: Parts) -> Any:
        """The JSON reply to one of the prompts."""
        request = Request(prompt(job), [Message("user", parts)], reply_schema(job), name=self._name(job))
        return (await self._ask(role, request)).value

    async def consult(self, role: str, job: str, parts: Parts) -> Any:
        """`decide`, for advice that the run can do without: None if the reply is unusable."""
        try:
            return await self.decide(role, job, parts)
        except ModelError as error:
            if error.kind not in BAD_REPLIES:
                raise
            self._journal.say(f"going on without the {role}: {error}")
            return None

    async def _ask(self, role: str, request: Request) -> Reply:
        self.check_limits()
        journal = self._journal
        model = await self._models.open(self._settings.model_of(role) or "")
        if request.system not in self._logged:
            self._logged.add(request.system)
            journal.detail(f"instructions for the {role}", request.system)
        journal.detail(f"request {request.name}", request.messages[0].text)
        started, usage, kind = journal.seconds, Usage(), "stopped"
        try:
            async with asyncio.timeout(self.seconds_left()):
                reply = await model.ask(request)
            usage, kind = reply.usage, ""
        except ModelError as error:
            usage, kind = error.usage, error.kind
            raise
        except TimeoutError:
            raise self._out_of_time() from None
        finally:
            journal.usage += usage
            counts = usage.to_json() | {"seconds": journal.seconds - started}
            journal.count("model", name=role, model=model.name, error=kind or None, **counts)
        calls = [f"{call.name} {json.dumps(call.arguments, ensure_ascii=False)}" for call in reply.tool_calls]
        journal.detail(f"reply {request.name}", "\n".join(filter(None, [reply.text, *calls])))
        return reply

    def _name(self, job: str) -> str:
        return f"{self._run_name}/{self._journal.step:03d}-{job}"

    def _out_of_time(self) -> LimitReached:
        return LimitReached("max_seconds", f"reached the limit of {self._settings.max_seconds:g} s")
