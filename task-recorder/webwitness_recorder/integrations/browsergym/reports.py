"""A benchmark's reports, made from its stored runs."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

from webwitness.errors import InputError
from webwitness.files.cells import as_cell
from webwitness.files.disk import read_bytes, read_json, write_file, write_json
from webwitness.runs.folders import EARLIER
from webwitness.runs.reading import open_run, run_name
from webwitness.tasks.task import Task
from webwitness_recorder.integrations.browsergym.catalog import is_pass

Row = dict[str, Any]

_COLUMNS = (
    *("task", "seed", "reward", "passed", "status", "stop_reason", "steps", "seconds"),
    *("input_tokens", "output_tokens", "cost_usd", "goal", "answer", "error", "run"),
)
_JSON = "benchmark_report.json"
# How each report begins, which tells it from a user's file of that name.
_BEGINNINGS = {
    _JSON: rb'\{\s+"benchmark": "[\w-]+",\s+"agent": ".*",\s+"settings": \{',
    "benchmark_report.md": rb"# ([\w-]+)\s+\1: \d+ of \d+ episodes passed, ",
    "failed_tasks.md": rb"# Failed episodes\s+(None\.\s+\Z|\| Run \| Reward \| Status \| Stop reason \|)",
    "per_task_results.csv": rb"(\xef\xbb\xbf)?" + ",".join(_COLUMNS).encode() + rb"\r?\n",
}


def check_reports(out: Path) -> None:
    for name, beginning in _BEGINNINGS.items():
        if (path := out / name).exists() and not re.match(beginning, read_bytes(path)):
            raise InputError(
                f"{path}: is in the way, and is not webwitness's; move it, or choose another --out"
            )


def write_reports(
    out: Path, episodes: Sequence[Task], about: Mapping[str, Any], say: Callable[[str], object]
) -> dict[str, Any]:
    check_reports(out)
    rows = [_row(out, task) for task in episodes]
    by_task = defaultdict(list)
    for row in rows:
        by_task[row["task"]].append(row)
    failed = [row for row in rows if row["passed"] is False]
    broken = [row for row in rows if row["passed"] is None]
    report = {
        **about,
        **_totals(rows),
        "tasks": {name: _totals(group) for name, group in by_task.items()},
        "failed": [row["run"] for row in failed],
        "in_error": [row["run"] for row in broken],
        "results": rows,
    }
    if kept := _keep_earlier(out, report):
        say(f"the earlier reports, of other episodes or another agent, are now in {kept}")
    failures = _failures(failed) + (
        f"\n## In error, and not counted\n\n{_failures(broken)}" if broken else ""
    )
    write_json(out / _JSON, report)
    write_file(out / "benchmark_report.md", _summary(report, failures).encode())
    write_file(out / "failed_tasks.md", f"# Failed episodes\n\n{failures}".encode())
    write_file(out / "per_task_results.csv", _spreadsheet(rows))
    return report


def headline(report: Mapping[str, Any]) -> str:
    cost = "" if report["cost_usd"] is None else f", ${report['cost_usd']:.2f}"
    score, spread = report["score"], report["standard_error"]
    mean = "" if score is None else f"mean reward {score:.3f} ± {spread:.3f}, "
    counted = report["episodes"] - report["errors"]
    return (
        f"{report['benchmark']}: {report['passed']} of {counted} episodes passed, "
        f"{mean}{report['errors']} more in error{cost}"
    )


def _keep_earlier(out: Path, report: Mapping[str, Any]) -> Path | None:
    """Move the reports aside, unless the new one covers all that they do."""
    if not (out / _JSON).exists():
        return None
    old = read_json(out / _JSON)
    covered = {row["run"] for row in old["results"]} <= {row["run"] for row in report["results"]}
    if covered and all(old[key] == report[key] for key in ("benchmark", "agent", "settings")):
        return None
    kept = next(path for n in count(1) if not (path := out / EARLIER / "benchmark_report" / str(n)).exists())
    kept.mkdir(parents=True)
    for name in _BEGINNINGS:
        if (out / name).exists():
            (out / name).rename(kept / name)
    return kept


def _row(out: Path, task: Task) -> Row:
    name = run_name(task.id)
    row: Row = dict.fromkeys(_COLUMNS)
    row |= {"task": task.extra["benchmark_task"], "seed": task.extra["seed"], "run": name}
    try:
        run = open_run(out / name)
    except InputError as error:
        return row | {"status": "error", "error": str(error)}
    verdict = run.checks.get("browsergym", {})
    if run.status not in ("error", "interrupted"):
        row |= {"reward": verdict.get("reward", 0.0), "passed": is_pass(verdict)}
    return row | {
        "status": run.status,
        "stop_reason": run.details.get("stop_reason"),
        "steps": len(run.steps),
        "seconds": run.seconds,
        **{key: run.usage.get(key) for key in ("input_tokens", "output_tokens", "cost_usd")},
        "goal": run.task.instruction if verdict else None,
        "answer": run.final_answer,
        "error": run.error or verdict.get("info", {}).get("error"),
    }


def _totals(rows: Sequence[Row]) -> dict[str, Any]:
    """An episode in error has no reward, and stands beside the mean."""
    rewards = [row["reward"] for row in rows if row["reward"] is not None]
    costs = [row["cost_usd"] for row in rows if row["input_tokens"]]
    return {
        "episodes": len(rows),
        "passed": sum(row["passed"] is True for row in rows),
        "errors": len(rows) - len(rewards),
        "score": round(fmean(rewards), 4) if rewards else None,
        "standard_error": round(pstdev(rewards) / len(rewards) ** 0.5, 4) if rewards else None,
        **{key: sum(row[key] or 0 for row in rows) for key in ("steps", "input_tokens", "output_tokens")},
        "seconds": round(sum(row["seconds"] or 0 for row in rows), 1),
        "cost_usd": round(sum(costs), 6) if costs and None not in costs else None,
    }


def _summary(report: Mapping[str, Any], failures: str) -> str:
    keys = ("episodes", "passed", "errors", "score", "steps", "seconds", "input_tokens", "output_tokens")
    tasks = _table(("task", *keys), [{"task": name, **totals} for name, totals in report["tasks"].items()])
    return (
        f"# {report['benchmark']}\n\n{headline(report)}. The ± is one standard error.\n\n"
        f"Agent: {_markdown(report['agent'])}\n\n## Tasks\n\n{tasks}\n"
        f"## Failed episodes\n\n{failures}"
    )


def _failures(failed: Sequence[Row]) -> str:
    keys = ("run", "reward", "status", "stop_reason", "steps", "goal", "answer", "error")
    return _table(keys, failed) if failed else "None.\n"


def _table(keys: Sequence[str], rows: Sequence[Row]) -> str:
    heads = [key.replace("_", " ").capitalize() for key in keys]
    lines = [heads, ["---"] * len(keys), *([_markdown(row[key]) for key in keys] for row in rows)]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _markdown(value: object) -> str:
    return "" if value is None else re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(str(value).split()))


def _spreadsheet(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for row in rows:
        writer.writerow(as_cell(row[key]) for key in _COLUMNS)
    return text.getvalue().encode("utf-8-sig")
