"""Have a model that has not seen the audit check 50 of its findings against the stored runs.

\b
    uv run python -m benchmarks.suite.blind_check ask suite-output questions
    uv run python -m benchmarks.suite.blind_check score suite-output questions

`ask` fills a folder that holds no verdict and no finding. Give it to the model, which writes answers.json.
"""

import json
import random
import shutil
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path

import click

from benchmarks.suite.figures import ARMS, needs_page, read
from webwitness.files.disk import write_json

COUNT, SEED = 50, 0
INSTRUCTIONS = Path(__file__).with_suffix(".md")


def draw(out: Path) -> list[dict]:
    """One finding of each arm, finding and cause in turn, at random within each."""
    results, kinds = out / "results", defaultdict(list)
    for task_id in sorted(json.loads((results / "truth.json").read_bytes())):
        criteria = _criteria(out, task_id)
        for row in read(results, task_id, "audit")["criteria"]:
            # Every format holds the answer, so such a criterion would be a free agreement.
            for arm in ARMS if needs_page(criteria[row["id"]]) else ():
                finding, cause = row[arm]["finding"], row[arm]["cause"]
                # What a judge made of a fact is not in the run, so `used` and `missed` are one answer.
                audit = "held" if finding in ("used", "missed") else cause or finding
                kind = f"{arm} {finding} {cause or ''}".strip()
                kinds[kind].append(
                    {"task_id": task_id, "criterion": row["id"], "arm": arm, "kind": kind, "audit": audit}
                )
    chance = random.Random(SEED)
    for findings in kinds.values():
        chance.shuffle(findings)
    drawn = list(filter(None, chain.from_iterable(zip_longest(*map(kinds.get, sorted(kinds))))))[:COUNT]
    chance.shuffle(drawn)
    return drawn


def _criteria(out: Path, task_id: str) -> dict[str, dict]:
    rubric = json.loads((out / "rubrics" / f"{task_id}.json").read_bytes())
    return {criterion["id"]: criterion for criterion in rubric["criteria"]}


def _questions(out: Path) -> list[dict]:
    return [
        {"number": number, "run": f"runs/{finding['task_id']}", "format": finding["arm"]}
        | {
            key: _criteria(out, finding["task_id"])[finding["criterion"]][key]
            for key in ("criterion", "evidence")
        }
        for number, finding in enumerate(draw(out), 1)
    ]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("out", type=Path)
@click.argument("folder", type=Path)
def ask(out: Path, folder: Path) -> None:
    questions = _questions(out)
    for run in {question["run"] for question in questions}:
        shutil.copytree(out / run, folder / run, dirs_exist_ok=True)
    write_json(folder / "questions.json", questions)
    shutil.copy(INSTRUCTIONS, folder / "README.md")


@main.command()
@click.argument("out", type=Path)
@click.argument("folder", type=Path)
def score(out: Path, folder: Path) -> None:
    if json.loads((folder / "questions.json").read_bytes()) != _questions(out):
        raise click.UsageError(f"the findings in {out} have changed since these questions were asked")
    answers = {row["number"]: row for row in json.loads((folder / "answers.json").read_bytes())}
    rows = [
        {**finding, "model": answers[number]["answer"], "reason": answers[number]["reason"]}
        for number, finding in enumerate(draw(out), 1)
    ]
    write_json(out / "results/blind-check.json", {"labels": "model-labelled", "findings": rows})
    agreed = Counter(row["kind"] for row in rows if row["model"] == row["audit"])
    print(f"The model agrees on {agreed.total()} of {len(rows)}")
    for kind, count in sorted(Counter(row["kind"] for row in rows).items()):
        print(f"  {kind}: {agreed[kind]} of {count}")
    for row in rows:
        if row["model"] != row["audit"]:
            print(f"{row['task_id']} {row['criterion']}, {row['kind']}. {row['model']}: {row['reason']}")


if __name__ == "__main__":
    main()
