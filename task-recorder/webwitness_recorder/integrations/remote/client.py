"""The few calls of the API that a batch needs.

The published SDK refuses a reply that names a model newer than itself, after the session has been paid
for. So the calls are made here, and the tests check them against the SDK.
"""

from collections.abc import Mapping
from typing import Any

import httpx2
import orjson
from tenacity import AsyncRetrying, RetryCallState, wait_exponential

from webwitness.batches.jobs import BatchError
from webwitness.errors import InputError
from webwitness.files.schema import load_schema, validate

BASE_URL = "https://api.browser-use.com/api/v3"
KEY_VARIABLE = "BROWSER_USE_API_KEY"

_TRIES = 7
# An account runs only so many sessions at once, and one must end before the next is let in.
_TRIES_FOR_A_PLACE = 30
_TRIES_TO_CONNECT = 3
_UNSENT = (httpx2.ConnectError, httpx2.ConnectTimeout)
_FIRST_PAUSE = 1.0
_MAX_PAUSE = 60.0
_MAX_SCREENSHOT_BYTES = 64 * 2**20
_FOR_EVERY_TASK = {
    401: f"check {KEY_VARIABLE}",
    402: "check the account's balance",
    403: "check the key's rights",
}


class ServiceError(InputError):
    """One call failed. Other tasks may still succeed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, base_url: str, key: str) -> None:
        self._base_url, self._key = base_url.rstrip("/"), key
        self._http = httpx2.AsyncClient(timeout=60)

    async def close(self) -> None:
        await self._http.aclose()

    async def create(self, request: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return await self._call("POST", "/sessions", "session", json=request)
        except ServiceError as error:
            if error.status in (404, 405):
                raise BatchError(f"{error}; check --base-url") from None
            if error.status == 422 and "model" in str(error):
                raise BatchError(f"{error}; check --model") from None
            raise

    async def session(self, session_id: str) -> dict[str, Any]:
        return await self._call("GET", f"/sessions/{session_id}", "session")

    async def stop(self, session_id: str) -> dict[str, Any]:
        return await self._call("POST", f"/sessions/{session_id}/stop", "session")

    async def messages(self, session_id: str) -> list[dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {}
        while True:
            params = {"limit": 100, **({"after": next(reversed(found))} if found else {})}
            page = await self._call("GET", f"/sessions/{session_id}/messages", "messages", params=params)
            before = len(found)
            found |= {message["id"]: message for message in page["messages"]}
            if not page.get("hasMore") or len(found) == before:
                return list(found.values())

    async def screenshot(self, url: str) -> bytes:
        """The address is signed, so the key is not sent. Errors leave the address out for the same reason."""
        try:
            address, base = httpx2.URL(url), httpx2.URL(self._base_url)
            if address.scheme != "https" and (address.scheme, address.netloc) != (base.scheme, base.netloc):
                raise ServiceError("its address is neither https nor the service's own")
            async with self._http.stream("GET", address) as response:
                if response.status_code != 200:
                    raise ServiceError(f"HTTP {response.status_code}")
                data = bytearray()
                async for piece in response.aiter_bytes():
                    data += piece
                    if len(data) > _MAX_SCREENSHOT_BYTES:
                        raise ServiceError(f"it is larger than {_MAX_SCREENSHOT_BYTES // 2**20} MB")
                return bytes(data)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ServiceError(type(error).__name__) from None

    async def _call(self, method: str, path: str, shape: str, **options: Any) -> dict[str, Any]:
        response = await self._send(method, path, options)
        status = response.status_code
        if not response.is_success:
            message = f"the service answered HTTP {status}: {_detail(response, self._key)}"
            if status in _FOR_EVERY_TASK:
                raise BatchError(f"{message}; {_FOR_EVERY_TASK[status]}")
            raise ServiceError(message, status)
        definitions = load_schema("webwitness_recorder", "remote")["$defs"]
        try:
            value: dict[str, Any] = orjson.loads(response.content)
            validate(value, {"$defs": definitions, **definitions[shape]}, "the service's reply")
        except orjson.JSONDecodeError:
            raise ServiceError("the service's reply is not JSON") from None
        except InputError as error:
            raise ServiceError(str(error)) from None
        return value

    async def _send(self, method: str, path: str, options: Mapping[str, Any]) -> httpx2.Response:
        headers = {"X-Browser-Use-API-Key": self._key}
        retrying = AsyncRetrying(
            retry=lambda state: state.attempt_number < _tries(method, state), wait=_pause
        )
        try:
            return await retrying(
                self._http.request, method, self._base_url + path, headers=headers, **options
            )
        except httpx2.HTTPError as error:
            message = f"{self._base_url} did not answer: {str(error) or type(error).__name__}"
            unreachable = method == "POST" and isinstance(error, _UNSENT)
            raise (BatchError if unreachable else ServiceError)(message) from None


def _outcome(state: RetryCallState) -> object:
    return state.outcome and (state.outcome.exception() or state.outcome.result())


def _tries(method: str, state: RetryCallState) -> int:
    """A POST is sent again only if it surely did nothing: a second session would be paid for twice."""
    outcome = _outcome(state)
    status = outcome.status_code if isinstance(outcome, httpx2.Response) else 0
    if method == "GET":
        return _TRIES if status == 429 or status >= 500 or isinstance(outcome, httpx2.HTTPError) else 1
    if isinstance(outcome, _UNSENT):
        return _TRIES_TO_CONNECT
    return _TRIES_FOR_A_PLACE if status == 429 else 1


def _pause(state: RetryCallState) -> float:
    outcome = _outcome(state)
    asked = outcome.headers.get("Retry-After", "") if isinstance(outcome, httpx2.Response) else ""
    return min(int(asked) if asked.isdecimal() else wait_exponential(_FIRST_PAUSE)(state), _MAX_PAUSE)


def _detail(response: httpx2.Response, key: str) -> str:
    try:
        detail = orjson.loads(response.content)["detail"]
        if isinstance(detail, list):
            detail = "; ".join(f"{item['loc'][-1]}: {item['msg']}" for item in detail)
    except (ValueError, LookupError, TypeError):
        detail = response.text
    text = " ".join(str(detail).replace(key, "…").split()) or response.reason_phrase
    return text if len(text) <= 600 else f"{text[:600]}…"
