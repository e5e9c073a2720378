"""Everything that a results folder holds about one attempt, whole or not."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from webwitness.errors import InputError
from webwitness.runs import Run
from webwitness.tasks import folder_name
from webwitness_verifier.evidence import ARMS
from webwitness_verifier.outcomes import UNFINISHED
from webwitness_verifier.results import Json
from webwitness_verifier.review import MissingRunError, Results, TaskResult, open_results, read_sealed, run_of
from webwitness_verifier.rubrics import Criterion
from webwitness_verifier.summary import read_left_out

_ANSWER_ONLY = "answer_only.json"


@dataclass
class Entry:
    folder: Path
    task_id: str | None = None
    task: TaskResult | None = None
    answer_only: Json | None = None
    run: Run | None = None
    rubric: dict[str, Criterion] = field(default_factory=dict)
    arms: dict[str, Json] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """One line for each file that is missing, damaged or changed."""
    missing_run: str | None = None
    """The one of them that says so, if the run is missing."""
    refusal: str | None = None
    """Why summary.json left it out."""

    @property
    def name(self) -> str:
        """Unique in the report, which the task's id is not if it was repeated."""
        return self.folder.name

    @property
    def label(self) -> str:
        if self.task_id and self.name.startswith(plain := folder_name(self.task_id)):
            return self.task_id + self.name.removeprefix(plain)
        return unquote(self.name)

    @property
    def criteria(self) -> list[Json]:
        return self.task.criteria if self.task else []

    @property
    def left_out(self) -> bool:
        """As in summary.json, so that the totals agree, unless its files have been repaired since."""
        return bool(self.problems and (self.refusal or not (self.task or self.answer_only)))

    @property
    def unfinished(self) -> bool:
        judged = [*(self.task.comparison[arm] for arm in ARMS if self.task), self.answer_only]
        return any(result["status"] in UNFINISHED for result in judged if result)

    def tags(self) -> list[str]:
        """The filters of the task table that this entry passes."""
        tags = {tag for criterion in self.criteria for tag in criterion_tags(criterion) if not self.left_out}
        if self.problems or self.unfinished or (self.run and self.run.status in ("error", "interrupted")):
            tags.add("errors")
        if self.task and self.task.corrections:
            tags.add("corrections")
        return sorted(tags)


def criterion_tags(criterion: Json) -> Iterator[str]:
    """A finding counts as the audit made it and as it was corrected, since the summary gives both."""
    if criterion["agree"] is False:
        yield "disagreements"
    for arm in ARMS:
        for found in filter(None, (criterion[arm]["audit"], criterion[arm]["corrected"])):
            yield from (f"{arm}:{word}" for word in (found["finding"], found["cause"]) if word)
            if tag := {"lost": "losses", "missed": "mistakes"}.get(found["finding"]):
                yield tag
    for scope, held in (criterion["dom_scopes"] or {}).items():
        for found in (held, criterion["dom"]["corrected"]):
            # What lay off screen is lost to the viewport alone.
            if found["finding"] == "lost" and (
                found is held or found["cause"] not in ("off_screen", "clipped")
            ):
                yield f"dom_{scope}:{found['cause']}"


def open_folder(folder: Path) -> Results:
    """`open_results`, which also takes a folder with only answer-only results."""
    whole = folder.resolve()
    if any(folder.glob(f"*/{_ANSWER_ONLY}")) and not any(folder.glob("*/comparison.json")):
        return Results(whole, (), ())
    opened = open_results(folder)
    return Results(whole, opened.corrections, [whole / path.name for path in opened.task_folders])


def list_entries(results: Results) -> dict[Path, str | None]:
    """Each attempt's folder, which a refused one may lack, with the reason for a refusal."""
    judged = {*results.task_folders, *(path.parent for path in results.folder.glob(f"*/{_ANSWER_ONLY}"))}
    entries: dict[Path, str | None] = dict.fromkeys(judged)
    entries |= {results.folder / name: why for name, why in read_left_out(results.folder).items()}
    return {folder: entries[folder] for folder in sorted(entries, key=_natural)}


def _natural(folder: Path) -> tuple[list[str | int], str]:
    """Task 2 before task 10. Digits amid a hash are no number."""
    parts = re.split(r"(?<![0-9])([0-9]+)(?![0-9a-z])", unquote(folder.name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], folder.name


def read_entry(results: Results, folder: Path, refusal: str | None) -> Entry:
    entry = Entry(folder, refusal=refusal)
    for read in (_read_comparison, _read_answer_only, _read_run, _read_rubric, _read_arms):
        try:
            read(entry, results)
        except InputError as error:
            entry.problems.append(str(error))
            if isinstance(error, MissingRunError):
                entry.missing_run = str(error)
    return entry


def _read_comparison(entry: Entry, results: Results) -> None:
    if (entry.folder / "comparison.json").exists():
        entry.task = results.task(entry.folder)
        entry.task_id = entry.task.task_id
    elif entry.refusal:
        raise InputError(f"task {entry.label!r} has no result: {entry.refusal}")


def _read_answer_only(entry: Entry, _: Results) -> None:
    if not (path := entry.folder / _ANSWER_ONLY).exists():
        return
    result = read_sealed(path)
    if entry.task and result["run"]["sha256"] != entry.task.comparison["run"]["sha256"]:
        raise InputError(f"{path}: judges another run than comparison.json does; verify again")
    entry.answer_only, entry.task_id = result, result["task_id"]


def _read_run(entry: Entry, _: Results) -> None:
    if result := entry.task.comparison if entry.task else entry.answer_only:
        entry.run = run_of(entry.folder, result)


def _read_rubric(entry: Entry, _: Results) -> None:
    # Results that were sent alone lack both, which is one problem.
    if entry.task and (not entry.missing_run or entry.task.rubric_path.exists()):
        entry.rubric = {criterion.id: criterion for criterion in entry.task.rubric().criteria}


def _read_arms(entry: Entry, _: Results) -> None:
    if entry.task:
        entry.arms = {arm: entry.task.arm(arm) for arm in ARMS}
