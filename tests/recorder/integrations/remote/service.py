"""A loopback stand-in for Browser Use Cloud. The published SDK's models check every request and reply."""

import io
import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from browser_use_sdk.generated.v3 import models
from PIL import Image
from pydantic import ValidationError

KEY = "bu_test_key_123"
TIMES = {"createdAt": "2026-01-01T00:00:00Z", "updatedAt": "2026-01-01T00:00:00Z"}
ANSWERED = {"status": "stopped", "output": "$412", "isTaskSuccessful": True, "totalCostUsd": "0.25"}


def picture():
    data = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(data, "PNG")
    return data.getvalue()


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/api/v3"
        self.course = [{"status": "idle"}, {"status": "running"}, ANSWERED]
        """What each poll of a session says. The last one repeats."""
        self.faults = []
        """(method, status) pairs, each the answer to the next such request."""
        self.created, self.polls, self.stopped, self.requests = [], {}, [], []

    def session(self, session_id, fields):
        value = {"id": session_id, "model": "bu-max", "liveUrl": "https://live.example/x", **TIMES, **fields}
        return checked(models.SessionResponse, value)

    def messages(self, session_id, after):
        rows = [
            {"type": "user_message", "summary": "The task"},
            {
                "type": "browser_action",
                "summary": "Clicking #5",
                "screenshotUrl": f"{self.origin}/1.png?sig=a",
            },
            {
                "type": "browser_action_error",
                "summary": "Covered",
                "screenshotUrl": f"{self.origin}/1.png?sig=b",
            },
            {"type": "browser_action", "summary": "Scrolling", "screenshotUrl": f"{self.origin}/gone.png"},
        ]
        base = {"sessionId": session_id, "role": "ai", "data": "{}", "createdAt": TIMES["createdAt"]}
        start = uuid.UUID(after).int + 1 if after else 0
        page = [{"id": str(uuid.UUID(int=n)), **base, **row} for n, row in enumerate(rows)][start : start + 2]
        return checked(models.MessageListResponse, {"messages": page, "hasMore": start + 2 < len(rows)})


def checked(model, value):
    assert set(value) <= {field.alias or name for name, field in model.model_fields.items()}
    model.model_validate(value)
    return value


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        key = self.headers.get("X-Browser-Use-API-Key")
        service.requests.append((self.command, address.path, key))
        if address.path.endswith(".png"):
            return self.reply(200, picture()) if address.path == "/1.png" else self.reply(403, {})
        if key != KEY:
            return self.reply(401, {"detail": f"Invalid API key {key}"})
        if service.faults and service.faults[0][0] == self.command:
            return self.reply(service.faults.pop(0)[1], {"detail": "Not now"})
        match [self.command, *address.path.removeprefix("/api/v3/").split("/")]:
            case ["POST", "sessions"]:
                return self.create(json.loads(body))
            case ["GET", "sessions", name] if name in service.polls:
                service.polls[name] += 1
                return self.reply(200, service.session(name, service.course[: service.polls[name]][-1]))
            case ["GET", "sessions", name, "messages"]:
                return self.reply(200, service.messages(name, parse_qs(address.query).get("after", [""])[0]))
            case ["POST", "sessions", name, "stop"]:
                service.stopped.append(name)
                return self.reply(200, service.session(name, {"status": "stopped", "totalCostUsd": "0.1"}))
        return self.reply(404, {"detail": "Not found"})

    do_POST = do_GET

    def create(self, request):
        try:
            self.server.created.append(checked(models.RunTaskRequest, request))
        except ValidationError as error:
            return self.reply(422, {"detail": json.loads(error.json())})
        name = str(uuid.uuid4())
        self.server.polls[name] = 0
        return self.reply(200, self.server.session(name, {"status": "created"}))

    def reply(self, status, content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serve():
    with Service() as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()
