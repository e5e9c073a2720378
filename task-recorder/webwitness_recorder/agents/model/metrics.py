"""Where a run's time and tokens went, from the events of its metrics.jsonl."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from webwitness.errors import InputError
from webwitness.files.disk import parse_user_json, read_text
from webwitness.files.schema import load_schema, validate
from webwitness.runs.reading import run_folders

Event = Mapping[str, Any]

FILE = "metrics.jsonl"
_COUNTS = ("calls", "input_tokens", "cached_tokens", "output_tokens")
_SLOWEST = 5
_ENDED = ("finished", "blocked", "max_steps")


def read_metrics(path: str | Path) -> dict[str, Any]:
    """Add up a `metrics.jsonl`, a run, or a folder of runs. `without_metrics` names those left out."""
    path = Path(path)
    files = [path] if path.is_file() else [folder / FILE for folder in run_folders(path)]
    runs = {file.resolve().parent.name: _events(file) for file in files if file.exists()}
    if not runs:
        raise InputError(f"{path}: holds no {FILE}; only runs that a model drove have one")
    steps = [
        {"run": name, "step": step, "seconds": _seconds(events), "input_tokens": _sum(events, "input_tokens")}
        for name, run in runs.items()
        for step, events in _grouped(run, "step").items()
        if step
    ]
    return {
        "runs": len(runs),
        # They did cost time and tokens, so the sums have them.
        "runs_in_error": sum(not run or run[-1].get("status") not in _ENDED for run in runs.values()),
        "without_metrics": [file.parent.name for file in files if not file.exists()],
        **summarise(list(runs.values())),
        "slowest_steps": sorted(steps, key=lambda step: -step["seconds"])[:_SLOWEST],
    }


def summarise(runs: Sequence[Sequence[Event]]) -> dict[str, Any]:
    kinds = _grouped((event for run in runs for event in run), "event")
    seconds = round(sum(run[-1]["at"] for run in runs if run), 3)
    time = {kind: _seconds(kinds[kind]) for kind in ("start", "model", "tool", "snapshot", "view")}
    return {
        "steps": sum(max((event["step"] for event in run), default=0) for run in runs),
        "seconds": seconds,
        "time": {**time, "other": round(max(0, seconds - sum(time.values())), 3)},
        **_usage(kinds["model"]),
        "roles": {
            name: {"seconds": _seconds(events), **_usage(events)}
            for name, events in _grouped(kinds["model"], "name").items()
        },
        "tools": {
            name: {"calls": len(events), "errors": _errors(events).total(), "seconds": _seconds(events)}
            for name, events in _grouped(kinds["tool"], "name").items()
        },
        "errors": dict(_errors([*kinds["tool"], *kinds["refused"]])),
        "stuck": len(kinds["stuck"]),
        "claims_refused": _errors(kinds["claim"]).total(),
    }


def _events(path: Path) -> list[Event]:
    events = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            events.append(parse_user_json(line, path, number))
            validate(events[-1], load_schema(__package__, "metric"), f"{path}: line {number}")
    return events


def _usage(events: Sequence[Event]) -> dict[str, Any]:
    costs = [event.get("cost") for event in events if event.get("calls")]
    return {
        **{key: _sum(events, key) for key in _COUNTS},
        # A part must not pass for the total.
        "cost_usd": round(sum(filter(None, costs)), 9) if costs and None not in costs else None,
        "estimated": any(event.get("estimated") for event in events),
    }


def _grouped(events: Iterable[Event], key: str) -> defaultdict[Any, list[Event]]:
    groups = defaultdict(list)
    for event in events:
        groups[event.get(key, "")].append(event)
    return groups


def _errors(events: Iterable[Event]) -> Counter[str]:
    return Counter(event["error"] for event in events if event.get("error"))


def _sum(events: Iterable[Event], key: str) -> Any:
    return sum(event.get(key, 0) for event in events)


def _seconds(events: Iterable[Event]) -> Any:
    return round(_sum(events, "seconds"), 3)
