"""One run's results: which arms are reused, which are due, and storing them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from webwitness.batches.threads import checkpoint
from webwitness.errors import InputError
from webwitness.files.disk import read_json
from webwitness.runs.reading import Run
from webwitness_verifier.checks.verdicts import Judgement
from webwitness_verifier.evidence.arms import ARMS, Arm, Case, Evidence, Scope, open_evidence
from webwitness_verifier.judges.protocol import Judge
from webwitness_verifier.results import storage as results
from webwitness_verifier.results.outcomes import UNFINISHED, breakage, earned
from webwitness_verifier.results.ownership import mark
from webwitness_verifier.results.storage import Json
from webwitness_verifier.rubrics.reading import read_frozen_rubric
from webwitness_verifier.verify.pipeline import arm_inputs

_CHANGES = {
    "rubric": "the rubric",
    "case": "the run's task, actions or answer",
    "evidence": "the evidence",
    "judge": "the judge, its settings or its version",
    "scope": "the scope",
}


class RunResults:
    """Making one reads and checks every input, and writes nothing."""

    def __init__(self, run: Run, rubric_file: Path, folder: Path, judge: Judge, dom_scope: Scope) -> None:
        self.rubric = rubric = read_frozen_rubric(rubric_file)
        if rubric.task_id != run.task.id:
            raise InputError(
                f"{rubric_file}: task_id is {rubric.task_id!r}, but the run is of task {run.task.id!r}"
            )
        for name in (*results.TASK_FILES, results.AUDIT_FILE):
            results.refuse_newer_file(folder / name)
        self.case = Case.of(run)
        self.due: list[Evidence] = []
        self.work: dict[Arm, str] = {}
        self.arms: dict[Arm, Json] = {}
        self._run = run
        self._folder = folder
        self._inputs: dict[Arm, Json] = {}
        self._replaced: list[str] = []
        self._places = {
            "run": results.locate_run(run, folder),
            "rubric": results.locate(rubric_file, rubric.sha256, folder),
        }
        for arm in ARMS:
            evidence = open_evidence(run, arm, dom_scope)
            self._inputs[arm] = arm_inputs(self.case, rubric, evidence, judge)
            path = folder / f"{arm}.json"
            if why := breakage(run.ending, run.error):
                result = results.arm_result(arm, rubric, self._inputs[arm], Judgement("error", reason=why))
                found = Found(result, "error", results.holds(path, self._whole(result)))
            else:
                found = find_reusable(path, "arm", self._inputs[arm])
            self.work[arm] = found.work
            self._replaced += [] if found.in_place else [path.name]
            if found.result:
                self.arms[arm] = found.result
            else:
                self.due.append(evidence)

    def begin(self) -> None:
        """Before judging, so that a kill leaves no comparison of results that are gone."""
        mark(self._folder)
        if self._replaced:
            retire(self._folder, "comparison.json", *self._replaced, results.AUDIT_FILE)
        for arm, result in self.arms.items():
            self._store(arm, result)

    def add(self, arm: Arm, judgement: Judgement) -> None:
        self._store(arm, results.arm_result(arm, self.rubric, self._inputs[arm], judgement))

    def finish(self) -> None:
        checkpoint()
        path, comparison = (
            self._folder / "comparison.json",
            results.comparison_of(self._run, self.rubric, self.arms),
        )
        if not results.holds(path, comparison):
            results.set_aside(self._folder, [results.AUDIT_FILE])
            results.store(path, comparison)

    def _store(self, arm: Arm, result: Json) -> None:
        checkpoint()
        self.arms[arm] = self._whole(result)
        results.store(self._folder / f"{arm}.json", self.arms[arm])

    def _whole(self, result: Json) -> Json:
        required = {criterion.id for criterion in self.rubric.criteria if criterion.required}
        verdicts = [row["verdict"] for row in result["criteria"] if row["id"] in required]
        return results.sealed({**earned(result, verdicts), **self._places})


@dataclass(frozen=True)
class Found:
    result: Json | None
    """None if it must be judged."""
    work: str
    """`reused`, `judged`, `error` or `replaced: …`."""
    in_place: bool
    """Whether the current file is that result. If not, it is to be set aside."""


def find_reusable(path: Path, schema: str, inputs: Json) -> Found:
    """The current result if it still holds, or else an earlier one that holds again."""
    stored, why = _reusable(path, schema, inputs)
    if stored:
        return Found(stored, "reused", True)
    stored = next(filter(None, (_reusable(old, schema, inputs)[0] for old in results.earlier(path))), None)
    return Found(stored, "reused" if stored else f"replaced: {why}" if why else "judged", False)


def retire(folder: Path, *names: str) -> None:
    """Set results aside. One that is `error` or `pending` holds no verdict, and is dropped."""
    for name in names:
        with suppress(InputError, LookupError, TypeError, AttributeError):
            stored = read_json(folder / name)
            if any(
                side.get("status") in UNFINISHED for side in (stored, *(stored.get(arm, {}) for arm in ARMS))
            ):
                (folder / name).unlink()
    results.set_aside(folder, names)


def _reusable(path: Path, schema: str, inputs: Mapping[str, object]) -> tuple[Json | None, str | None]:
    if not path.exists():
        return None, None
    try:
        stored = results.read_result(path, schema)
    except InputError:
        return None, "the stored result was edited or damaged"
    if stored["status"] == "pending":
        return None, None
    if changed := [words for key, words in _CHANGES.items() if stored["inputs"].get(key) != inputs.get(key)]:
        return None, f"{' and '.join(changed)} changed"
    return (None, "its status was error") if stored["status"] == "error" else (stored, None)
