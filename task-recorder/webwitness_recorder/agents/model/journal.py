"""A run's logs, metrics and summary. They go through the run's writer, which removes secrets."""

import time
from collections.abc import Mapping
from typing import Any

import orjson

from webwitness.models import Usage
from webwitness.runs.writing import RunWriter
from webwitness.terminal import one_line
from webwitness_recorder.agents.model import metrics


class Journal:
    def __init__(self, writer: RunWriter, about: Mapping[str, Any]) -> None:
        self.step = 0
        self.usage = Usage()
        self._writer = writer
        self._about = about
        self._start = time.monotonic()
        self._events: list[metrics.Event] = []
        self._log: list[str] = []
        self._debug: list[str] = []

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    def count(self, event: str, **fields: Any) -> None:
        if "seconds" in fields:
            fields["seconds"] = round(fields["seconds"], 3)
        self._events.append({"event": event, "step": self.step, "at": round(self.seconds, 3), **fields})

    def say(self, line: str) -> None:
        """A line for both logs."""
        # Before escaping, which would spell a secret in a way that is not looked for.
        line = f"{self.seconds:7.1f}s  {one_line(self._writer.secrets.redact(line))}\n"
        self._log.append(line)
        self._debug.append(line)

    def detail(self, title: str, text: str) -> None:
        """A block for the debug log, indented so that a page cannot forge a line of the log's own."""
        body = "".join(f"    | {line}\n" for line in text.split("\n"))
        self._debug.append(f"{self.seconds:7.1f}s  {title}\n{body}")

    def save(self, status: str = "interrupted", stop_reason: str | None = None) -> None:
        """Call before the writer's own `save`, which lists these files' hashes."""
        usage = self.usage.to_json()
        usage["cost_usd"] = usage.pop("cost")
        self._writer.usage = usage
        self._writer.details["stop_reason"] = stop_reason
        summary = {
            "status": status,
            "stop_reason": stop_reason,
            **self._about,
            **metrics.summarise([self._events]),
        }
        files = {
            "agent.log": "".join(self._log).encode(errors="replace"),
            "agent_debug.log": "".join(self._debug).encode(errors="replace"),
            metrics.FILE: b"".join(
                orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in self._events
            ),
            "run_summary.json": orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE),
        }
        for name, data in files.items():
            self._writer.add_file(name, data)
