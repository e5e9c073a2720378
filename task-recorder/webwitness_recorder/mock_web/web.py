"""Answering a browser's requests for a task's pages and its store."""

import mimetypes
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import orjson
from playwright.async_api import BrowserContext, Route

from webwitness.runs.writing import RunWriter
from webwitness.tasks.task import Task
from webwitness_recorder.mock_web.grading import Check, grade
from webwitness_recorder.mock_web.store import Store

WEB_URL = "http://mock-web:8080"
STORE_URL = "http://json-db:8000"

# The task's own folder also holds its grading, so only these are served from there.
_PAGE_FILE = re.compile(r"\.(html?|css|m?js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[ot]tf)$", re.IGNORECASE)
_STORE_CALL = re.compile(r"(?:/api(?:/db)?|/db|/trials/[^/]+)?/(state|dump|query|update|reset)/?")
_TASK_PREFIX = re.compile(r"^/task/[^/]+/[^/]+(?=/|$)")
# Unlike the module's own table, this one ignores the Windows registry, where .js is often text/plain.
_TYPES = mimetypes.MimeTypes()
# Not a 301, since Playwright would send the request that follows to the network.
_ADD_SLASH = b"<script>location.replace(`${location.pathname}/${location.search}${location.hash}`)</script>"


@dataclass(frozen=True)
class Reply:
    status: int
    content_type: str
    body: bytes


@dataclass(frozen=True)
class MockWeb:
    folder: Path
    url: str
    store: Store
    checks: Sequence[Check]

    @classmethod
    def of(cls, task: Task) -> "MockWeb | None":
        """With a new store. None for a task that has no use for one."""
        settings = task.settings
        url = "{0.scheme}://{0.netloc}".format(urlsplit(settings.mock_web or WEB_URL))
        homes = (task.url, *settings.apps.values())
        if not any(f"{home}/".startswith(f"{url}/") for home in homes) and not settings.state_checks:
            return None
        return cls(task.folder or Path(), url, Store(dict(settings.initial_state)), settings.state_checks)

    async def attach(self, context: BrowserContext) -> None:
        """Answer inside the context, so that tasks share an address but never a store, and need no port."""

        async def answer(route: Route) -> None:
            request = route.request
            path, body = urlsplit(request.url).path, request.post_data_buffer or b""
            reply = self.respond(request.method, path, body, navigation=request.is_navigation_request())
            headers = {"Content-Type": reply.content_type, "Access-Control-Allow-Origin": "*"}
            await route.fulfill(status=reply.status, headers=headers, body=reply.body)

        await context.add_init_script(f"window.__JSON_DB_BASE = '{STORE_URL}';")
        await context.route(re.compile(f"^({re.escape(self.url)}|{re.escape(STORE_URL)})/"), answer)

    def respond(self, method: str, path: str, body: bytes, *, navigation: bool = False) -> Reply:
        call = _STORE_CALL.fullmatch(path)
        file = self.file_at(path)
        # A site may well have a page called /state.
        if call and not (file and method == "GET"):
            # A tab shows its reply to the agent. A form may still write, which gives nothing away.
            if navigation and (method == "GET" or call[1] == "query"):
                return Reply(403, "text/plain; charset=utf-8", b"The store answers only the pages' scripts.")
            try:
                if (result := self.store.call(method, call[1], _parsed(body))) is not None:
                    return Reply(200, "application/json", orjson.dumps(result))
            except ValueError as error:
                return Reply(400, "application/json", orjson.dumps({"detail": str(error)}))
        if file is None:
            return Reply(404, "text/plain; charset=utf-8", b"The task has no such page.")
        # Without its slash, a folder's page would look for its files in the folder above.
        if file.name == "index.html" and not path.endswith(("/", file.name)):
            return Reply(200, "text/html; charset=utf-8", _ADD_SLASH)
        data = file.read_bytes()
        return Reply(200, _content_type(file, data), data)

    def file_at(self, path: str) -> Path | None:
        return self._file_at(path) or self._file_at(_TASK_PREFIX.sub("", path))

    def sources(self) -> dict[str, Path]:
        """What another machine needs in order to serve these pages."""
        pages = {path.name: path for path in self.folder.iterdir() if _PAGE_FILE.search(path.name)}
        folders = {name: self.folder / name for name in ("mock_web", "www", "../_assets")}
        return folders | pages

    def store_results(self, writer: RunWriter) -> None:
        writer.add_file("store.json", orjson.dumps(self.store.data, option=orjson.OPT_INDENT_2))
        if self.checks:
            writer.checks["state_checks"] = grade(self.checks, self.store.data)

    def _file_at(self, path: str) -> Path | None:
        relative = unquote(path).strip("/")
        if re.search(r"(^|/)\.|[\\:\0]", relative) or len(relative) > 250:
            return None
        for root in self._roots():
            for file in (root / relative, root / relative / "index.html"):
                if file.is_file() and (root != self.folder or _PAGE_FILE.search(file.name)):
                    # A link in a downloaded task must not show the user's files to a model.
                    homes = (self.folder.resolve(), self.folder.resolve().parent / "_assets")
                    return file if any(map(file.resolve().is_relative_to, homes)) else None
        return None

    def _roots(self) -> Iterator[Path]:
        www = self.folder / "www"
        yield from (self.folder / "mock_web", www, *sorted(www.glob("*/")), self.folder)
        yield self.folder.resolve().parent / "_assets"


def _parsed(body: bytes) -> Any:
    """JSON, or else the fields of a form."""
    try:
        return orjson.loads(body or b"{}")
    except orjson.JSONDecodeError:
        text = body.decode(errors="replace")
        if not re.fullmatch(r"[\w%.+*-]+=\S*", text):
            raise ValueError("the body is neither JSON nor a URL-encoded form") from None
        # Tick boxes share a name.
        fields = parse_qs(text, keep_blank_values=True)
        return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def _content_type(file: Path, data: bytes) -> str:
    kind = _TYPES.guess_type(file.name)[0] or "application/octet-stream"
    # A page that names its own encoding keeps it.
    unnamed = kind.startswith("text/") and b"charset" not in data[:1024].lower()
    return f"{kind}; charset=utf-8" if unnamed else kind
