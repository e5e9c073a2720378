"""A results folder as a reviewer sees it: verdicts, audit and corrections, with the run and the rubric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from webwitness.errors import InputError
from webwitness.files import read_json
from webwitness.runs import Run, open_run, run_name
from webwitness.schema import check_format_version
from webwitness_verifier import results
from webwitness_verifier.corrections import (
    Correction,
    corrected_score,
    read_corrections,
    reviewed_criteria,
    standing,
)
from webwitness_verifier.evidence import Arm
from webwitness_verifier.results import Json
from webwitness_verifier.rubrics import Rubric, read_frozen_rubric

AUDIT_FILE = "audit.json"


class MissingRunError(InputError):
    """The run is not where its result says. That voids nothing, unlike a run that has changed."""


@dataclass(frozen=True)
class TaskResult:
    folder: Path
    comparison: Json
    all_corrections: Sequence[Correction] = ()

    @property
    def task_id(self) -> str:
        return str(self.comparison["task_id"])

    @property
    def name(self) -> str:
        """The task's id as a folder's name, with `@2` and so on for a repeat."""
        return run_name(self.task_id, self.comparison.get("repeat", 1))

    @property
    def rubric_path(self) -> Path:
        return (self.folder / str(self.comparison["rubric"]["path"])).resolve()

    @cached_property
    def audit(self) -> Json | None:
        """None unless audit.json is whole and was made from this comparison."""
        try:
            audit = read_sealed(self.folder / AUDIT_FILE)
        except InputError:
            return None
        return audit if audit.get("comparison_sha256") == self.comparison["sha256"] else None

    @cached_property
    def corrections(self) -> list[Json]:
        own = [correction for correction in self.all_corrections if correction.run_name == self.name]
        return standing(own, self.comparison)

    @cached_property
    def criteria(self) -> list[Json]:
        return reviewed_criteria(self.comparison, self.audit, self.corrections)

    def corrected_score(self, arm: Arm) -> Json:
        return corrected_score(self.criteria, self.comparison, arm)

    def arm(self, arm: Arm) -> Json:
        """The content of screenshot.json or dom.json. Raises InputError."""
        path = self.folder / f"{arm}.json"
        result = read_sealed(path)
        if result["sha256"] != self.comparison[arm]["sha256"]:
            raise InputError(f"{path}: is not the result that comparison.json was made from; verify again")
        return result

    def run(self) -> Run:
        """Raises InputError if the run is missing, or is not the one that was verified."""
        return run_of(self.folder, self.comparison)

    def rubric(self) -> Rubric:
        """Raises InputError if the rubric is missing, or is not the one that was used."""
        path = self.rubric_path
        rubric = read_frozen_rubric(path)
        if rubric.sha256 != self.comparison["rubric"]["sha256"]:
            raise InputError(f"{path}: the rubric has changed since it was used; verify again")
        return rubric


@dataclass(frozen=True)
class Results:
    folder: Path
    corrections: Sequence[Correction]
    task_folders: Sequence[Path]

    def task(self, folder: Path) -> TaskResult:
        """Raises InputError if its comparison.json is damaged."""
        return TaskResult(folder, read_sealed(folder / "comparison.json"), self.corrections)

    def tasks(self) -> Iterator[TaskResult | InputError]:
        """One at a time, so that memory does not grow with the folder."""
        for folder in self.task_folders:
            try:
                yield self.task(folder)
            except InputError as error:
                yield error


def open_results(folder: str | Path) -> Results:
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    if (folder / "comparison.json").exists():
        raise InputError(f"{folder}: holds one task's results; give the folder above it")
    task_folders = sorted(path.parent for path in folder.glob("*/comparison.json"))
    if not task_folders:
        raise InputError(
            f"{folder}: holds no results (no <task id>/comparison.json); run `webwitness verify`"
        )
    return Results(folder, read_corrections(folder), task_folders)


def run_of(folder: Path, result: Json) -> Run:
    """The run that a result in `folder` judges. Raises InputError if it is missing or has changed."""
    path = (folder / result["run"]["path"]).resolve()
    if not (path / "run.json").exists():
        raise MissingRunError(f"{path}: the run of task {result['task_id']!r} is missing")
    if results.run_has_changed(folder, result):
        raise InputError(f"{path}: the run has changed since it was verified; verify again")
    return open_run(path)


def missing_runs(errors: Sequence[str]) -> list[str]:
    """One line for them all, since a folder may lack thousands."""
    if not errors:
        return []
    others = {1: "", 2: ", and so is 1 more"}.get(len(errors), f", and so are {len(errors) - 1:,} more")
    return [f"{errors[0]}{others}; the stored verdicts and findings still count"]


def read_sealed(path: Path) -> Json:
    """A file that matches its own hash is as it was written, which spares the far slower schema check."""
    value: Json = read_json(path)
    check_format_version(value, results.FORMAT_VERSION, path)
    if not isinstance(value, dict) or value.get("sha256") != results.sealed(value)["sha256"]:
        raise InputError(f"{path}: does not match its own sha256; it was edited")
    return value
