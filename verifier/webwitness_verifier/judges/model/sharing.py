"""Asking once what needs no evidence, for both arms."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from webwitness.models import Model, ModelError, Reply, Request
from webwitness.models.messages import ReplyValidator

BOTH_ARMS = "both"


@dataclass(frozen=True, kw_only=True)
class JudgeRequest(Request):
    payer: str
    """An arm, `both` or `answer`."""
    states: Collection[int]
    """Those whose evidence it shows."""


class SharingModel:
    """For one run. Even with no cache there is one reply, or its noise could pass for an effect of format."""

    def __init__(self, model: Model) -> None:
        self.name = model.name
        self._model = model
        self._turn: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._ended: dict[str, Reply | ModelError] = {}

    async def ask(self, request: Request, check: ReplyValidator | None = None) -> Reply:
        if not (isinstance(request, JudgeRequest) and request.payer == BOTH_ARMS):
            return await self._model.ask(request, check)
        async with self._turn[key := request.sha256]:
            if key not in self._ended:
                try:
                    self._ended[key] = await self._model.ask(request, check)
                except ModelError as error:
                    self._ended[key] = error
        if isinstance(ended := self._ended[key], ModelError):
            raise ended
        return ended
