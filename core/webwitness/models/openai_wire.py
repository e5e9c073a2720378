"""OpenAI's Chat Completions API, through its SDK, for OpenAI and every compatible server."""

import re
from typing import Any

import openai
import orjson

from webwitness.models.endpoints import Endpoint
from webwitness.models.messages import Image, Message, Reply, Request, Text, ToolCall
from webwitness.models.replies import schema_in_words
from webwitness.models.settings import ModelSettings
from webwitness.models.usage import Usage
from webwitness.models.wire import Completion, count, http_failure, sdk_failures, stop_of, wire_schema


class OpenAIWire:
    def __init__(self, model: str, endpoint: Endpoint, settings: ModelSettings) -> None:
        self._model = model
        self._extra = settings.extra
        self._takes_schema = True
        self._cap = "max_completion_tokens"
        self._client = openai.AsyncOpenAI(
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            timeout=settings.timeout,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"request": [endpoint.refuse_elsewhere]}),
        )

    async def complete(self, request: Request) -> Completion:
        body = self._body(request)
        with sdk_failures(openai, "OpenAI"):
            raw = await self._client.chat.completions.with_raw_response.create(**body, extra_body=self._extra)
            return _completion(orjson.loads(raw.http_response.content))

    async def model_names(self) -> list[str]:
        with sdk_failures(openai, "OpenAI"):
            return [model.id.removeprefix("models/") for model in (await self._client.models.list()).data]

    def adapt(self, complaint: str) -> bool:
        if re.search("response.format|json.schema|structured output", complaint, re.IGNORECASE):
            self._takes_schema = False
        elif "max_completion_tokens" in complaint and re.search(
            "unknown|unrecog|unsupp|extra", complaint, re.I
        ):
            self._cap = "max_tokens"
        else:
            return False
        return True

    async def close(self) -> None:
        await self._client.close()

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._model, self._cap: request.max_output_tokens}
        system = request.system
        if request.schema is not None and self._takes_schema:
            schema = wire_schema(request.schema)
            name = re.sub(r"[^\w-]+", "_", schema.get("title", "reply"), flags=re.ASCII)[:64]
            shape = {"name": name, "schema": schema, "strict": _requires_all(schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif request.schema is not None:
            system += "\n\n" + schema_in_words(request.schema)
        if request.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
        opening = [{"role": "system", "content": system}] if system.strip() else []
        turns = [{"role": role, "content": _content(parts)} for role, parts in request.turns]
        return {**body, "messages": [*opening, *turns]}


def _requires_all(schema: Any) -> bool:
    """Strict mode refuses a schema that has an optional field."""
    inner = [
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", []),
    ]
    inner += [schema["items"]] if "items" in schema else []
    return set(schema.get("properties", [])) == set(schema.get("required", [])) and all(
        map(_requires_all, inner)
    )


def _content(parts: list[Text | Image]) -> str | list[dict[str, Any]]:
    """Text alone goes as one string: servers for text-only models often take nothing else."""
    if all(isinstance(part, Text) for part in parts):
        return Message("user", parts).text
    return [
        {"type": "text", "text": part.text}
        if isinstance(part, Text)
        else {"type": "image_url", "image_url": {"url": f"data:{part.media_type};base64,{part.base64}"}}
        for part in parts
    ]


def _completion(response: Any) -> Completion:
    if error := response.get("error"):
        # OpenRouter reports a provider's failure inside a 200.
        raise http_failure(count(error, "code") or 502, error, {})
    choice, used = response["choices"][0], response.get("usage")
    message = choice["message"]
    content = message.get("refusal") or message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    read = count(used, "prompt_tokens")
    reply = Reply(
        text=str(content),
        tool_calls=tuple(_tool_call(call, n) for n, call in enumerate(message.get("tool_calls") or [])),
        usage=Usage(
            input_tokens=read,
            cached_tokens=count(used, "prompt_tokens_details", "cached_tokens"),
            cache_write_tokens=count(used, "prompt_tokens_details", "cache_write_tokens"),
            # Gemini bills thinking as output, and counts it only in the total.
            output_tokens=max(count(used, "completion_tokens"), count(used, "total_tokens") - read),
        ),
    )
    return Completion(reply, "refusal" if message.get("refusal") else stop_of(choice.get("finish_reason")))


def _tool_call(call: Any, number: int) -> ToolCall:
    identity, name = call.get("id") or f"call_{number}", str(call["function"]["name"])
    arguments = call["function"].get("arguments") or {}
    try:
        arguments = orjson.loads(arguments) if isinstance(arguments, str) else arguments
    except orjson.JSONDecodeError as error:
        return ToolCall(identity, name, {}, f"the arguments are not valid JSON: {error.msg}")
    if not isinstance(arguments, dict):
        return ToolCall(identity, name, {}, "the arguments must be a JSON object")
    return ToolCall(identity, name, arguments)
