"""Verifying a folder of runs."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import cast, get_args
from urllib.parse import unquote

from webwitness.batches.jobs import Job
from webwitness.batches.settings import Batch
from webwitness.batches.threads import NATIVE_LANES
from webwitness.errors import InputError
from webwitness.models import Model, ModelSettings, Spec
from webwitness.runs.reading import open_run
from webwitness_verifier.checks.verdicts import Judgement
from webwitness_verifier.evidence.arms import ARMS, Arm, Scope
from webwitness_verifier.evidence.ocr.ocr import keeping_ocr
from webwitness_verifier.judges.model.judge import ModelJudge
from webwitness_verifier.judges.model.settings import JudgeSettings
from webwitness_verifier.judges.protocol import Judge, open_judge
from webwitness_verifier.results import storage
from webwitness_verifier.results.current import Counted, Current, read_current
from webwitness_verifier.results.endings import Ending, endings_of
from webwitness_verifier.results.gates import NOT_MET, Gate, parse_rate, rate_gate
from webwitness_verifier.results.locking import lock_results
from webwitness_verifier.results.outcomes import UNFINISHED
from webwitness_verifier.results.ownership import task_folders
from webwitness_verifier.results.run_result import RunResult, Why
from webwitness_verifier.results.storage import PREVIOUS
from webwitness_verifier.results.summary import write_summaries
from webwitness_verifier.results.summary_types import Summary, SummaryRow
from webwitness_verifier.results.types import ArmResult, Comparison
from webwitness_verifier.verify.batch import JudgingWorker, Spending, model_identity, plan_jobs
from webwitness_verifier.verify.junit import check_junit, write_junit
from webwitness_verifier.verify.pipeline import judge_arm
from webwitness_verifier.verify.reuse import ArmFiles, Arms


@dataclass(frozen=True)
class Verification:
    """What one call of `verify_runs` did. A run goes by its task's id, with `@2` and so on for a repeat."""

    folder: Path
    summary: Summary
    """The content of summary.json, which covers earlier results in the folder too."""
    work: dict[str, Mapping[str, str]]
    """By run and arm: `judged`, `reused`, `replaced: ` and why, `skipped`, `error` or `pending`."""
    problems: tuple[str, ...]
    """One line for each bad input."""
    spending: Spending
    current: Current
    gate: Gate | None = None
    """Whether this call's runs meet `fail_under`."""

    @cached_property
    def _results(self) -> dict[str, Counted]:
        return {unquote(result.folder.name): result for result in self.current.results}

    @property
    def rows(self) -> dict[str, SummaryRow]:
        """The summary's rows for the runs of this call."""
        rows = zip(self._results, self.summary["tasks"], strict=True)
        return {name: row for name, row in rows if name in self.work}

    @property
    def outcomes(self) -> dict[str, bool | None]:
        """Whether the agent passed, for each run of this call: its `combined` outcome."""
        return {name: row["combined"]["outcome"] for name, row in self.rows.items()}

    @property
    def statuses(self) -> set[str]:
        """Of every arm and escalation of this call's runs."""
        return {
            word for name, result in self._results.items() if name in self.work for word in result.statuses
        }

    @property
    def exit_code(self) -> int:
        if self.problems:
            return 2
        return NOT_MET if self.gate and not self.gate.met else int(not self.statuses.isdisjoint(UNFINISHED))

    def result(self, name: str) -> RunResult:
        return self.current.result(self._results[name].folder)

    def comparison(self, name: str) -> Comparison:
        """The content of a run's comparison.json."""
        return self.result(name).comparison

    def arm(self, name: str, arm: Arm) -> ArmResult:
        """The content of a run's screenshot.json or dom.json."""
        return self.result(name).arm(arm)


def verify_runs(
    runs: str | Path,
    rubrics: str | Path,
    out: str | Path,
    *,
    judge: str | None = None,
    arms: Arms = "both",
    escalate: str | None = None,
    dom_scope: Scope = "page",
    judge_settings: JudgeSettings | None = None,
    model_settings: ModelSettings | None = None,
    batch: Batch | None = None,
    fail_under: float | str | None = None,
    junit: str | Path | None = None,
    progress: Callable[[str], object] | None = None,
) -> Verification:
    """Judge each run twice against its frozen rubric, and write the results to `out`.

    A bad run or rubric is listed in `problems` and the others go on. InputError means that nothing was done.
    With no `judge` it is `local`, unless `out` holds a model's verdicts: then it is refused.
    `escalate` names a model for what that judge leaves undecided, or is `none` to drop such verdicts.
    `fail_under` is the pass rate that `gate` asks for, and `junit` a file that gets a case for each run.
    """
    least = None if fail_under is None else parse_rate(fail_under)
    if junit is not None:
        check_junit(Path(junit))
    out, batch = Path(out), batch or Batch()
    jobs, problems = plan_jobs(Path(runs), Path(rubrics), out, batch)
    first, second = judge_for(out, judge), escalation_for(out, judge, escalate)
    worker = VerifyWorker(first, dom_scope, judge_settings, model_settings, arms, second)
    with lock_results(out, progress):
        if junit is not None:
            Path(junit).unlink(
                missing_ok=True
            )  # CI must not show the last job's cases if this one is killed.
        done = worker.run_all(jobs, out, batch, progress)
        for folder in (out / name for name in done.refused):
            if _withdraw(folder) and progress:
                progress(f"{folder.name}: its earlier results were moved to {folder / PREVIOUS}")
        current = read_current(out, verified=done.judged, refused=done.refused)
        summary, _ = write_summaries(current)
    faults = (*done.refused.values(), *problems, *filter(None, [current.corrections_error]))
    own = {job.folder.name for job in jobs}
    ended = [run for run in endings_of(current, every=True) if run.folder.name in own]
    ended += (
        Ending(out, "(a second run of a task)", 1, "error", "left_out", Why(None, line), None)
        for line in problems
    )
    if junit is not None:
        write_junit(Path(junit), ended)
    gate = None if least is None else rate_gate(ended, least)
    if gate and current.corrections_error:
        gate = Gate(False, "the corrections cannot be read.")
    return Verification(out, summary, done.work, faults, done.spending, current, gate)


def judge_for(out: Path, judge: str | None) -> str:
    """A `--judge` that was forgotten must not put the local judge's verdicts in a model's place."""
    for folder in task_folders(out) if judge is None else ():
        for path in (folder / f"{arm}.json" for arm in ARMS):
            name, spec = _judge_of([*folder.glob(path.name), *storage.earlier(path)][:1])
            if name != "local":
                raise InputError(
                    f"{out}: was verified by {name}; add --judge {spec} to go on with it, "
                    f"or --judge local to replace its verdicts, which are then kept in {PREVIOUS}/"
                )
    return "local" if judge is None else judge


def escalation_for(out: Path, judge: str | None, escalate: str | None) -> str | None:
    """Nor must a forgotten `--escalate` drop a model's verdicts. Another judge replaces them all."""
    if escalate is not None:
        return None if escalate.strip().lower() == "none" else escalate
    for folder in task_folders(out) if _is_local(judge or "local") else ():
        name, spec = _judge_of(folder / f"{part}.json" for part in storage.ESCALATED.values())
        if name != "local":
            raise InputError(
                f"{out}: was escalated to {name}; add --escalate {spec} to go on with it, "
                f"or --escalate none to drop its verdicts, which are then kept in {PREVIOUS}/"
            )
    return None


def _is_local(judge: object) -> bool:
    return str(judge).strip().lower() == "local"


def _judge_of(paths: Iterable[Path]) -> tuple[str, str]:
    """The name and the spec of the judge of the first result that can be read."""
    for path in paths:
        with suppress(InputError):
            identity = storage.read_sealed(path, ArmResult)["inputs"]["judge"]
            spec = f"{identity['name']}:{identity['folder']}" if "folder" in identity else identity["name"]
            return identity["name"], spec + ":ARG" * ("argument" in identity)
    return "local", "local"


class VerifyWorker(JudgingWorker[ArmFiles]):
    """At most one of its two judges is a model."""

    def __init__(
        self,
        judge: str | Judge,
        dom_scope: Scope,
        judge_settings: JudgeSettings | None,
        model_settings: ModelSettings | None,
        arms: Arms = "both",
        escalate: str | None = None,
    ) -> None:
        if arms not in get_args(Arms):
            raise InputError(f"arms must be one of {', '.join(get_args(Arms))}, not {arms!r}")
        if dom_scope not in ("page", "viewport"):
            raise InputError(f"dom_scope must be 'page' or 'viewport', not {dom_scope!r}")
        self._arms = arms
        self._dom_scope = dom_scope
        self._first = open_judge(judge) if isinstance(judge, str) else judge
        self._second = None if escalate is None else open_judge(escalate)
        if _is_local(escalate):
            raise InputError("--escalate takes a model, such as openai:MODEL, and not the local judge")
        if self._second and isinstance(self._first, Spec):
            raise InputError("--escalate follows the local judge, but --judge names a model; use one of them")
        model = next((one for one in (self._first, self._second) if isinstance(one, Spec)), None)
        self._judge_settings = judge_settings or JudgeSettings()
        if not model and self._judge_settings != JudgeSettings():
            raise InputError(
                "--profile, --votes and --context-tokens are for a model judge; add --judge SPEC"
            )
        if _is_local(judge) and not escalate:
            self.concurrency = NATIVE_LANES
        super().__init__(
            f"{model.provider}:{model.model}" if model else None, model_settings or ModelSettings()
        )

    def _opened(self, judge: Judge | Spec, model: Model | None = None) -> Judge:
        """Without a model, a model judge can still say who it is."""
        if not isinstance(judge, Spec):
            return judge
        identity = model_identity(str(self.spec), self.settings)
        return ModelJudge(cast(Model, model), self._judge_settings, identity)

    def look_up(self, job: Job) -> ArmFiles:
        run = open_run(job.inputs["run"])
        if job.data:
            raise InputError(job.data)
        first, second = self._opened(self._first), self._opened(self._second) if self._second else None
        return ArmFiles(run, job.inputs["rubric"], job.folder, first, self._dom_scope, self._arms, second)

    async def judge(self, files: ArmFiles, part: str, model: Model | None) -> Judgement:
        started = time.monotonic()
        judge = self._opened(self._second if self._second and part not in ARMS else self._first, model)
        judgement = await judge_arm(files.case, files.asked(part), files.evidence[part], judge)
        return replace(judgement, usage={"seconds": round(time.monotonic() - started, 3), **judgement.usage})

    async def judge_due(self, job: Job, files: ArmFiles) -> None:
        with keeping_ocr(job.folder):
            await super().judge_due(job, files)


def _withdraw(folder: Path) -> bool:
    with suppress(storage.NewerFormatError):
        for name in (*storage.TASK_FILES, storage.AUDIT_FILE):
            storage.refuse_newer_file(folder / name)
        return storage.set_aside(folder)
    return False
