"""`handoff:DIR`: requests as readable files, for a model that is a coding assistant or a person."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from webwitness.errors import InputError
from webwitness.files.disk import json_sha256, read_json, read_text, write_file, write_json
from webwitness.files.schema import load_schema
from webwitness.models.budget import Budget
from webwitness.models.errors import InvalidReply, Pending
from webwitness.models.estimates import estimate_tokens, estimate_usage
from webwitness.models.messages import Reply, ReplyValidator, Request, Text, ToolCall
from webwitness.models.replies import checked, parse, prompt
from webwitness.models.settings import ModelSettings, Spec
from webwitness.terminal import log

_POLL_SECONDS = 0.1
_HEADINGS = {"user": "Input", "assistant": "Your earlier reply"}


class HandoffModel:
    name = "handoff"

    def __init__(self, spec: Spec, settings: ModelSettings, budget: Budget, wait: bool) -> None:
        self.pending: set[Path] = set()
        self._spec = spec
        self._settings = settings
        self._budget = budget
        self._wait = wait
        self._attempts: dict[str, int] = {}
        self._root = Path(spec.model).expanduser()
        if self._root.exists() and not self._root.is_dir():
            raise InputError(f"handoff:{spec.model}: it is a file, not a folder")
        # The folder may be the user's own.
        if not (self._root / "README.md").exists():
            write_file(self._root / "README.md", f"{prompt('handoff.md')}\n".encode())
        self._folders = {path.name.rpartition("-")[2]: path for path in self._root.iterdir() if path.is_dir()}

    async def ask(self, request: Request, check: ReplyValidator | None = None) -> Reply:
        folder = self._folder(request, self._attempt(request, waiting=True))
        if not (folder / "request.md").exists():
            _write_request(folder, request)
        self.pending.add(folder)
        said = ""
        while True:
            try:
                reply = _read_reply(folder, request, check)
                break
            except Pending as pending:
                if not self._wait:
                    raise
                if said != str(pending):
                    log.warning(said := str(pending))
            await asyncio.sleep(_POLL_SECONDS)
        self.pending.discard(folder)
        self._attempt(request, waiting=False)
        written = reply.text + "".join(str(call.arguments) for call in reply.tool_calls)
        usage = estimate_usage(request, self._spec, self._settings, estimate_tokens(written))
        self._budget.spent += usage
        return replace(reply, usage=usage)

    def _attempt(self, request: Request, waiting: bool) -> int | None:
        """Number an agent's attempts at a run, and note whether this one waits for a reply.

        Only an attempt that was cut off while it waited goes on with its replies. Any other is asked anew.
        """
        if not self._wait:
            return None
        run = request.name.partition("/")[0]
        path = self._root / f".attempt-{json_sha256(run)[:12]}.json"
        if run not in self._attempts:
            last = read_json(path) if path.exists() else {"attempt": 0, "waiting": False}
            self._attempts[run] = last["attempt"] + (0 if last["waiting"] else 1)
        write_json(path, {"attempt": self._attempts[run], "waiting": waiting})
        return self._attempts[run]

    def _folder(self, request: Request, attempt: int | None) -> Path:
        """An agent that meets the same page twice must be asked twice, so its step's name counts too."""
        digest = (json_sha256([request.name, attempt, request.sha256]) if attempt else request.sha256)[:12]
        label = re.sub(r"[^\w]+", "-", request.name, flags=re.ASCII).strip("-")[-60:].lstrip("-") or "request"
        return self._folders.setdefault(digest, self._root / f"{label}-{digest}")


def _reply_schema(request: Request) -> dict[str, Any]:
    if request.schema is not None and not request.tools:
        return dict(request.schema)
    return load_schema("webwitness.models", "tool_reply" if request.tools else "text_reply")


def _write_request(folder: Path, request: Request) -> None:
    sections = [f"# Instructions\n\n{request.system}"]
    if request.tools:
        sections.append("# Tools")
        sections += [
            f"## {tool.name}\n\n{tool.description}\n\nArguments: {orjson.dumps(tool.parameters).decode()}"
            for tool in request.tools
        ]
    images = 0
    for message in request.messages:
        sections.append(f"# {_HEADINGS[message.role]}")
        for part in message.parts:
            if isinstance(part, Text):
                sections.append(part.text)
                continue
            images += 1
            name = f"image-{images}.{part.media_type.removeprefix('image/')}"
            write_file(folder / name, part.data)
            sections.append(f"![{name}]({name})")
    schema = _reply_schema(request)
    sections.append(prompt("reply.md", schema=orjson.dumps(schema).decode()))
    write_json(folder / "schema.json", schema)
    # Last, so that whoever sees it finds the rest.
    write_file(folder / "request.md", ("\n\n".join(sections) + "\n").encode(errors="replace"))


def _read_reply(folder: Path, request: Request, check: ReplyValidator | None) -> Reply:
    path, note = folder / "reply.json", folder / "problem.txt"
    if not path.exists():
        note.unlink(missing_ok=True)
        raise Pending(f"waiting for {path}", folder)
    try:
        reply = checked(_as_reply(read_text(path), request), request, check)
    except (InputError, InvalidReply) as error:
        problem = str(error).removeprefix(f"{path}: ").removeprefix("the reply: ")
        text = f"reply.json cannot be used: {problem}\n".encode(errors="replace")
        if not note.exists() or note.read_bytes() != text:
            write_file(note, text)
        raise Pending(f"{path} cannot be used: {problem}", folder) from None
    note.unlink(missing_ok=True)
    return reply


def _as_reply(text: str, request: Request) -> Reply:
    if not text.strip() or (request.schema is not None and not request.tools):
        return Reply(text)
    value = parse(text, _reply_schema(request))
    calls = tuple(
        ToolCall(f"call_{request.sha256[:8]}_{number}", call["name"], call.get("arguments", {}))
        for number, call in enumerate(value.get("tool_calls", []))
    )
    return Reply(value.get("text", ""), tool_calls=calls)
