"""Running the async recorder on a page of Playwright's sync API.

That API is an event loop in a greenlet. Our coroutines run on the same loop, and make each blocking call in a
greenlet of its own, as Playwright does for event handlers.
"""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, cast

from greenlet import greenlet
from playwright import async_api

_Result = TypeVar("_Result")
_ADAPTER = "_webwitness_async"
_HANDLERS = "_webwitness_handlers"


def is_sync(value: object) -> bool:
    return type(value).__module__.startswith("playwright.sync_api")


def as_async(page: Any) -> async_api.Page:
    """Use it only in a coroutine that `wait` runs."""
    return cast(async_api.Page, _adapt(page))


def as_sync(adapted: Any) -> Any:
    return adapted._inner


def wait(page: Any, work: Coroutine[Any, Any, _Result]) -> _Result:
    """Run a coroutine on the loop of a sync page."""
    # The only private names that we use. Every sync call goes through them.
    if page._dispatcher_fiber.dead:
        # As after Ctrl-C. Older releases would wait for ever.
        work.close()
        raise async_api.Error("Playwright has stopped")
    result: _Result = page._sync(work)
    return result


class _Async:
    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._inner, name)
        if not inspect.ismethod(value):
            return _adapt(value)
        twin = getattr(getattr(async_api, type(self._inner).__name__, None), name, None)

        def call(*args: Any, **kwargs: Any) -> Any:
            named = {key: _original(item, self._inner) for key, item in kwargs.items()}
            return _adapt(value(*(_original(item, self._inner) for item in args), **named))

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            return await _in_greenlet(lambda: call(*args, **kwargs))

        return call_async if inspect.iscoroutinefunction(twin) else call


def _adapt(value: Any) -> Any:
    if isinstance(value, list):
        return [_adapt(item) for item in value]
    # Kept on the object, so that the same page is always the same adapter and dies with it.
    return vars(value).setdefault(_ADAPTER, _Async(value)) if is_sync(value) else value


def _original(value: Any, owner: Any) -> Any:
    if isinstance(value, _Async):
        return value._inner
    if not inspect.isroutine(value):
        return value
    wanted = len(inspect.signature(value).parameters)

    def handler(*values: Any) -> Any:
        result = value(*map(_adapt, values[:wanted]))
        return wait(owner, result) if inspect.iscoroutine(result) else result

    # `remove_listener` must be given the very function that `on` was.
    return vars(owner).setdefault(_HANDLERS, {}).setdefault(value, handler)


def _in_greenlet(call: Callable[[], _Result]) -> "asyncio.Future[_Result]":
    result: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()

    def run() -> None:
        try:
            value = call()
        except Exception as error:
            if not result.done():
                result.set_exception(error)
        else:
            if not result.done():
                result.set_result(value)

    greenlet(run).switch()
    return result
