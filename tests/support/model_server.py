"""A loopback server that speaks Anthropic's and OpenAI's wire formats, so that tests run the real SDKs."""

import base64
import json
import threading
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-0123456789abcdefghij"
IMAGE_TOKENS = 1000


class Fault(Enum):
    PROSE = auto()
    EMPTY = auto()
    CUT_OFF = auto()
    REFUSAL = auto()
    RATE_LIMIT = auto()
    SERVER_ERROR = auto()
    TOO_LARGE = auto()
    TIMEOUT = auto()
    DISCONNECT = auto()
    NOT_THE_API = auto()


class Calls:
    """A reply of tool calls, each a name and its arguments. OpenAI's arguments may be any string."""

    def __init__(self, *calls, text=""):
        self.calls = calls
        self.text = text


@dataclass
class Raw:
    """An exact HTTP response. The body is JSON unless it is a string."""

    status: int
    body: object
    headers: dict | None = None


def error(status, message, headers=None):
    return Raw(status, {"type": "error", "error": {"type": "error", "message": message}}, headers)


_ERRORS = {
    Fault.RATE_LIMIT: error(429, "Slow down.", {"retry-after-ms": "1"}),
    Fault.SERVER_ERROR: error(500, "Something broke.", {"retry-after-ms": "1"}),
    Fault.TOO_LARGE: error(400, "prompt is too long: 250000 tokens > 200000 maximum"),
    Fault.NOT_THE_API: Raw(200, "<html>Sign in to this network</html>", {"Content-Type": "text/html"}),
}


class Seen:
    """One request, read out of either format."""

    def __init__(self, provider, body):
        self.provider = provider
        self.body = body
        self.model = body["model"]
        self.turns = [turn for turn in body["messages"] if turn["role"] != "system"]
        systems = [turn["content"] for turn in body["messages"] if turn["role"] == "system"]
        self.system = _text(_parts([body.get("system"), *systems]))
        parts = _parts(turn.get("content") for turn in self.turns)
        self.text = _text(parts)
        self.images = [
            base64.b64decode(
                part["source"]["data"] if "source" in part else part["image_url"]["url"].split(",")[1]
            )
            for part in parts
            if part["type"] in ("image", "image_url")
        ]
        shape = body.get("output_config", {}).get("format") or body.get("response_format", {}).get(
            "json_schema"
        )
        self.schema = shape and shape["schema"]
        self.tools = [tool.get("function", tool)["name"] for tool in body.get("tools", [])]
        self.tokens = len(self.system + self.text) // 4 + IMAGE_TOKENS * len(self.images) + 1


def _parts(contents):
    parts = []
    for content in contents:
        for part in [{"type": "text", "text": content}] if isinstance(content, str) else content or []:
            parts += _parts([part["content"]]) if part["type"] == "tool_result" else [part]
    return parts


def _text(parts):
    return "\n\n".join(part["text"] for part in parts if part["type"] == "text")


def example(schema, root=None):
    """The plainest value that fits a schema as it is sent: zeros, empty lists, the first of an enum."""
    root = root or schema
    if "$ref" in schema:
        return example(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    if "anyOf" in schema:
        return example(schema["anyOf"][0], root)
    kind = schema["type"] if isinstance(schema["type"], str) else schema["type"][0]
    if kind == "object":
        return {name: example(inner, root) for name, inner in schema.get("properties", {}).items()}
    return {"array": [], "string": "text", "integer": 0, "number": 0, "boolean": False, "null": None}[kind]


class ModelServer:
    """Answers from `queue` first, then by `respond(seen)`: a dict, a string, `Calls`, a `Fault` or `Raw`."""

    def __init__(self):
        self.models = ["test-model", "other-model"]
        self.listing = None  # A `Raw` to send in place of the list of models.
        self.key = KEY  # None lets every request in.
        self.cached_tokens = 0
        self.respond = lambda seen: example(seen.schema) if seen.schema else "OK"
        self.requests = []
        self.most_at_once = 0
        self.crashes = []
        self._queue = deque()
        self._at_once = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def queue(self, *replies):
        self._queue.extend(replies)

    def __enter__(self):
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.environment = {
            "OPENAI_BASE_URL": self.url,
            "ANTHROPIC_BASE_URL": self.url.removesuffix("/v1"),
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_API_KEY": KEY,
        }
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, seen):
        """The response to one request, or None to hang up."""
        if seen.model not in self.models:
            return error(404, f"The model `{seen.model}` does not exist.")
        with self._lock:
            self.requests.append(seen)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            reply = self._queue.popleft() if self._queue else None
        try:
            reply = self.respond(seen) if reply is None else reply
        except Exception as crash:
            self.crashes.append(crash)
            reply = error(400, f"The test's respond() raised {crash!r}")
        finally:
            with self._lock:
                self._at_once -= 1
        if reply is Fault.TIMEOUT:
            self._closing.wait()
        if reply in (Fault.TIMEOUT, Fault.DISCONNECT):
            return None
        if isinstance(reply, Fault) and reply in _ERRORS:
            return _ERRORS[reply]
        return reply if isinstance(reply, Raw) else Raw(200, self._completion(seen, reply))

    def _completion(self, seen, reply):
        calls = reply.calls if isinstance(reply, Calls) else ()
        if isinstance(reply, Fault):
            # Cut off where the text is still valid, so that only the stop reason gives it away.
            whole = json.dumps(example(seen.schema)) if seen.schema else "I will"
            texts = {Fault.PROSE: "I would give this full marks.", Fault.REFUSAL: "I cannot help with that."}
            text = {**texts, Fault.CUT_OFF: whole, Fault.EMPTY: ""}[reply]
        else:
            text = (
                reply.text
                if isinstance(reply, Calls)
                else reply
                if isinstance(reply, str)
                else json.dumps(reply)
            )
        calls = [(f"call_{len(self.requests)}_{number}", *call) for number, call in enumerate(calls)]
        tokens = seen.tokens, min(self.cached_tokens, seen.tokens), len(text) // 4 + 10 * len(calls) + 1
        write = _anthropic if seen.provider == "anthropic" else _openai
        return {"id": "reply", "model": seen.model, **write(reply, text, calls, *tokens)}


def _anthropic(reply, text, calls, read, cached, written):
    stop = "max_tokens" if reply is Fault.CUT_OFF else "refusal" if reply is Fault.REFUSAL else None
    return {
        "type": "message",
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Let me see.", "signature": "signed"},
            *([{"type": "text", "text": text}] if text else []),
            *({"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in calls),
        ],
        "stop_reason": stop or ("tool_use" if calls else "end_turn"),
        "usage": {"input_tokens": read - cached, "cache_read_input_tokens": cached, "output_tokens": written},
    }


def _openai(reply, text, calls, read, cached, written):
    message = {"role": "assistant", "content": None, "refusal" if reply is Fault.REFUSAL else "content": text}
    if calls:
        message["tool_calls"] = [
            {
                "id": id,
                "type": "function",
                "function": {
                    "name": name,
                    "arguments": given if isinstance(given, str) else json.dumps(given),
                },
            }
            for id, name, given in calls
        ]
    stop = "length" if reply is Fault.CUT_OFF else "tool_calls" if calls else "stop"
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
            "prompt_tokens_details": {"cached_tokens": cached},
        },
    }


class _Http(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """A client that timed out has hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        owner = self.server.owner
        models = [{"id": name, "type": "model", "object": "model"} for name in owner.models]
        listing = owner.listing or Raw(200, {"object": "list", "data": models, "has_more": False})
        self._send(self._refusal("/v1/models") or listing)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        provider = "anthropic" if "anthropic-version" in self.headers else "openai"
        refusal = self._refusal("/v1/messages" if provider == "anthropic" else "/v1/chat/completions")
        if response := refusal or self.server.owner.answer(Seen(provider, body)):
            self._send(response)

    def _refusal(self, path):
        if self.path.partition("?")[0] != path:
            return error(404, "Not found")
        given = self.headers["x-api-key"] or self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.server.owner.key not in (None, given):
            return error(401, f"Incorrect API key provided: {given}")
        return None

    def _send(self, response):
        data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.status)
        headers = {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **(response.headers or {}),
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@pytest.fixture
def model_server(monkeypatch):
    """Both providers point at the server, in this process and in commands that it starts."""
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        for name in ("ANTHROPIC_AUTH_TOKEN", "WEBWITNESS_PRICE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr("webwitness.models.served.FIRST_PAUSE", 0.001)
        yield server
    if server.crashes:
        raise server.crashes[0]
