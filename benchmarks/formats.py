"""Do real task lists and runs load whole, go through verify, audit and report, and survive an export?

    uv run python benchmarks/formats.py SAMPLES

SAMPLES is any folder of other tools' runs, with task lists in SAMPLES/task-lists. Each list is also saved as
CSV, TSV, XLSX and YAML, and must give the same tasks. Each run gets a rubric made from its own answer: the
verdicts mean nothing, but every stage must reach one. The exit code is 1 if anything fails.
"""

import csv
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import openpyxl
import yaml

from webwitness import open_run, read_tasks
from webwitness.files.disk import write_json
from webwitness.tasks.task import folder_name
from webwitness_verifier import (
    audit_results,
    export_runs,
    freeze_rubrics,
    import_runs,
    verify_runs,
    write_report,
)

EXPORTS = ("online-mind2web-v1", "online-mind2web-v2", "runner", "universal-verifier")


def saved_again(rows, folder):
    grid = [list(rows[0]), *([row[name] for name in rows[0]] for row in rows)]
    for name, separator, encoding in (
        ("a.csv", ",", "utf-8"),
        ("b.csv", ";", "utf-8-sig"),
        ("c.tsv", "\t", "utf-16"),
    ):
        with (folder / name).open("w", newline="", encoding=encoding) as file:
            csv.writer(file, delimiter=separator).writerows([["Our tasks"], [], *grid])
        yield folder / name
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append(row)
    book.save(folder / "d.xlsx")
    (folder / "e.yaml").write_text(yaml.safe_dump(rows, allow_unicode=True), "utf-8")
    yield from (folder / "d.xlsx", folder / "e.yaml")


def check_lists(samples, scratch):
    for path in sorted(samples.glob("task-lists/*")):
        text = path.read_text("utf-8")
        rows = json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.strip().split("\n")))
        tasks = read_tasks(path)
        yield f"{path.name}: tasks read", len(tasks), len(rows)
        same = [read_tasks(copy) == tasks for copy in saved_again(rows, scratch)]
        yield f"{path.name}: other forms with the same tasks", sum(same), len(same)


def rubric(run):
    word = max((run.final_answer or "nothing").split(), key=lambda word: word.isalpha() * len(word))
    criteria = [
        {"id": kind, "criterion": f"Has {word}", "max_points": 1, "evidence": [{"kind": kind, "text": word}]}
        for kind in ("answer", "text")
    ]
    return {"task_id": run.task.id, "criteria": criteria}


def check_stages(runs, scratch):
    rubrics, results = scratch / "rubrics", scratch / "results"
    for run in runs:
        write_json(rubrics / f"{folder_name(run.task.id)}.json", rubric(run))
    freeze_rubrics(rubrics)
    verification = verify_runs(scratch / "runs", rubrics, results)
    yield (
        "runs verified",
        len(list(results.glob("*/comparison.json"))) - len(verification.problems),
        len(runs),
    )
    audit = audit_results(results)
    yield "runs audited", len(list(results.glob("*/audit.json"))) - len(audit.problems), len(runs)
    findings = Counter()
    for run in runs:
        _, on_page = json.loads((results / run.name / "audit.json").read_text("utf-8"))["criteria"]
        for arm, kind in (("screenshot", "screenshots"), ("dom", "dom")):
            if kind in run.details["import"]["not_recorded"]:
                findings[on_page[arm]["finding"]] += 1
    yield "missing formats audited as not_recorded", findings["not_recorded"], findings.total()
    yield "reports written", int(write_report(results).exit_code == 0), 1


def held(run, name):
    """What the format can hold of a run."""
    facts = [run.task.id, run.task.instruction, run.final_answer]
    if name == "runner":
        return [*facts, run.checks, run.cost]
    steps = [
        (step.action, step.details.get("thought")) for step in run.steps if step.action["type"] != "finish"
    ]
    return [*facts, steps, [run.hash(state.index, "screenshot.png") for state in run.states]]


def check_exports(runs, scratch):
    for name in EXPORTS:
        export_runs(scratch / "runs", name, scratch / name)
        import_runs(scratch / name, scratch / f"{name}-back")
        kept = [held(open_run(scratch / f"{name}-back" / run.name), name) == held(run, name) for run in runs]
        yield f"the same after export as {name} and import", sum(kept), len(kept)


def checks(samples, scratch):
    yield from check_lists(samples, scratch)
    items = import_runs(samples, scratch / "runs")
    runs = [open_run(item.folder) for item in items if item.folder]
    yield "runs imported", len(runs), len(items)
    pictures = sum(name.endswith(".png") for run in runs for name in run.files)
    yield "screenshots imported", pictures, len(list(samples.rglob("*.png")))
    yield from check_stages(runs, scratch)
    yield from check_exports(runs, scratch)


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for what, count, total in checks(Path(sys.argv[1]), Path(scratch)):
            print(f"{count:4} of {total:<4} {what}", flush=True)
            failed |= count != total
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
