"""Anthropic's Messages API, through its SDK."""

import re
from typing import Any

import anthropic
import orjson

from webwitness.models.endpoints import Endpoint
from webwitness.models.messages import Image, Reply, Request, Text, ToolCall
from webwitness.models.replies import schema_in_words
from webwitness.models.settings import ModelSettings
from webwitness.models.usage import Usage
from webwitness.models.wire import Completion, count, sdk_failures, stop_of, wire_schema

_CACHE = {"cache_control": {"type": "ephemeral"}}
# A request may have four, and the system prompt takes one.
_CACHE_MARKS = 3


class AnthropicWire:
    def __init__(self, model: str, endpoint: Endpoint, settings: ModelSettings) -> None:
        self._model = model
        self._extra = settings.extra
        self._takes_schema = True
        is_token = endpoint.key_variable.endswith("TOKEN")
        self._client = anthropic.AsyncAnthropic(
            api_key=None if is_token else endpoint.key or "none",
            auth_token=endpoint.key if is_token else None,
            base_url=endpoint.url,
            timeout=settings.timeout,
            max_retries=0,
            http_client=anthropic.DefaultAsyncHttpxClient(
                event_hooks={"request": [endpoint.refuse_elsewhere]}
            ),
        )

    async def complete(self, request: Request) -> Completion:
        body = self._body(request)
        extra = {key: value for key, value in self._extra.items() if key != "output_config"}
        with sdk_failures(anthropic, "Anthropic"):
            raw = await self._client.messages.with_raw_response.create(**body, extra_body=extra)
            return _completion(orjson.loads(await raw.http_response.aread()))

    async def model_names(self) -> list[str]:
        with sdk_failures(anthropic, "Anthropic"):
            return [model.id for model in (await self._client.models.list(limit=1000)).data]

    def adapt(self, complaint: str) -> bool:
        if re.search("output_config|output.format|structured output", complaint, re.IGNORECASE):
            self._takes_schema = False
            return True
        return False

    async def close(self) -> None:
        await self._client.close()

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self._model,
            "max_tokens": request.max_output_tokens,
            "messages": _turns(request),
        }
        if "output_config" in self._extra:
            body["output_config"] = self._extra["output_config"]
        system = request.system
        if request.schema is not None and self._takes_schema:
            shape = {"type": "json_schema", "schema": wire_schema(request.schema)}
            body["output_config"] = {**body.get("output_config", {}), "format": shape}
        elif request.schema is not None:
            system += "\n\n" + schema_in_words(request.schema)
        if system.strip():
            body["system"] = [{"type": "text", "text": system, **_CACHE}]
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
        return body


def _turns(request: Request) -> list[dict[str, Any]]:
    turns: list[dict[str, Any]] = [
        {"role": role, "content": [_block(part) | (_CACHE if part.cache else {}) for part in parts]}
        for role, parts in request.turns
    ]
    marked = [block for turn in turns for block in turn["content"] if "cache_control" in block]
    for block in marked[:-_CACHE_MARKS]:
        del block["cache_control"]
    return turns


def _block(part: Text | Image) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image", "source": {"type": "base64", "media_type": part.media_type, "data": part.base64}}


def _completion(response: Any) -> Completion:
    blocks, used = response["content"], response.get("usage")
    read, written = count(used, "cache_read_input_tokens"), count(used, "cache_creation_input_tokens")
    reply = Reply(
        text="".join(block["text"] for block in blocks if block["type"] == "text"),
        tool_calls=tuple(
            ToolCall(block["id"], block["name"], dict(block["input"]))
            for block in blocks
            if block["type"] == "tool_use"
        ),
        usage=Usage(
            input_tokens=count(used, "input_tokens") + read + written,
            cached_tokens=read,
            cache_write_tokens=written,
            output_tokens=count(used, "output_tokens"),
        ),
    )
    return Completion(reply, stop_of(response.get("stop_reason")))
