"""What the demo prints: the outcomes, and the audit's findings on the right attempt."""

from pathlib import Path
from textwrap import fill
from typing import Any

from webwitness.files.disk import read_json, read_text
from webwitness.terminal import one_line

_ARMS = {"screenshot": "Screenshot", "dom": "DOM"}
_OUTCOMES = {True: "pass", False: "fail", None: "undecided"}


def summary(folder: Path, tasks: list[dict[str, Any]]) -> str:
    results = folder / "results"
    text = read_text(Path(__file__).with_name("summary.txt")).format(
        instruction=tasks[0]["instruction"],
        outcomes="\n".join(_outcomes(results, task) for task in tasks),
        findings="\n".join(_findings(results / "right")),
        folder=one_line(folder.resolve()),
        report=(results / "report.html").resolve().as_uri(),
    )
    return text.rstrip()


def _outcomes(results: Path, task: dict[str, Any]) -> str:
    comparison = read_json(results / task["id"] / "comparison.json")
    combined, screenshot, dom = (_OUTCOMES[comparison[view]["outcome"]] for view in ("combined", *_ARMS))
    return f"{task['id']:<16}{task['attempt']:<29}{combined:<12}{screenshot:<13}{dom}"


def _findings(folder: Path) -> list[str]:
    audited = {row["id"]: row for row in read_json(folder / "audit.json")["criteria"]}
    lines = []
    for row in read_json(folder / "comparison.json")["criteria"]:
        if row["agree"]:
            continue
        lines.append(row["criterion"] + ("" if row["required"] else " (not required)"))
        for arm, name in _ARMS.items():
            found = audited[row["id"]][arm]
            finding = ": ".join(filter(None, (found["finding"], found["cause"])))
            start = f"  {name:<12}{row[arm]['verdict'].replace('_', ' '):<14}"
            text = f"{finding}. {one_line(found['reason'])}"
            lines.append(fill(text, 100, initial_indent=start, subsequent_indent=" " * len(start)))
    return lines
