"""The models of one command, under one limit on parallel calls and one budget."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from webwitness.errors import InputError
from webwitness.models.budget import Budget
from webwitness.models.cache import Cache
from webwitness.models.endpoints import Endpoint, find_endpoint
from webwitness.models.handoff import HandoffModel
from webwitness.models.messages import Model
from webwitness.models.preflight import preflight
from webwitness.models.served import ServedModel
from webwitness.models.settings import ModelSettings, Spec
from webwitness.models.usage import Usage
from webwitness.models.wire import Wire

CACHE_FOLDER = ".model-cache"


class Models:
    """Use with `async with`. Replies are cached inside `out`; with `wait`, a handoff waits for each reply."""

    def __init__(
        self, settings: ModelSettings | None = None, *, out: Path | None = None, wait: bool = False
    ) -> None:
        self.settings = settings = settings or ModelSettings()
        folder = settings.cache_dir or (out / CACHE_FOLDER if out else None)
        self._cache = Cache(folder if settings.cache else None, private=settings.cache_dir is not None)
        self._budget = Budget(settings)
        self._wait = wait
        self._open: dict[Spec, ServedModel | HandoffModel] = {}
        self._opening = asyncio.Lock()
        self._wires: list[Wire] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        for wire in self._wires:
            await wire.close()

    @property
    def usage(self) -> Usage:
        """What was really spent: failed calls count, and replies from the cache do not."""
        return self._budget.spent

    @property
    def pending(self) -> list[Path]:
        """The handoff requests that were asked and have no valid reply."""
        handoffs = [model for model in self._open.values() if isinstance(model, HandoffModel)]
        return sorted(folder for model in handoffs for folder in model.pending)

    async def open_all(self, texts: Sequence[str]) -> None:
        """Opening a model sends its key, so all are checked against each other first."""
        self.settings.check_providers(map(Spec.parse, texts))
        for text in texts:
            await self.open(text)

    async def open(self, text: str) -> Model:
        """Raise `InputError` if the spec, the key, the address or the model's name is wrong."""
        spec = Spec.parse(text)
        async with self._opening:
            if spec not in self._open:
                self._open[spec] = await self._start(spec)
        return self._open[spec]

    async def _start(self, spec: Spec) -> ServedModel | HandoffModel:
        settings = self.settings
        if spec.provider == "handoff":
            return HandoffModel(spec, settings, self._budget, self._wait)
        if settings.budget_usd is not None and settings.price(spec) is None:
            raise InputError(f"--budget-usd needs a price for {spec.name}: add --price IN,OUT")
        settings.check_providers([spec, *self._open])
        endpoint = find_endpoint(spec.provider, settings.base_url)
        self._wires.append(wire := _connect(spec, endpoint, settings))
        model = ServedModel(spec, wire, endpoint, settings, self._budget, self._cache)
        await preflight(model)
        return model


def _connect(spec: Spec, endpoint: Endpoint, settings: ModelSettings) -> Wire:
    """Each SDK takes a second or more to import."""
    if spec.provider == "anthropic":
        from webwitness.models.anthropic_wire import AnthropicWire

        return AnthropicWire(spec.model, endpoint, settings)
    from webwitness.models.openai_wire import OpenAIWire

    return OpenAIWire(spec.model, endpoint, settings)
