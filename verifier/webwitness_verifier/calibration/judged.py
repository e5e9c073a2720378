"""The current verdicts, reduced to pass, fail, or why there is neither."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from webwitness_verifier.results.current import Answer, Current
from webwitness_verifier.results.run_result import RunResult
from webwitness_verifier.results.types import VIEWS, AnswerResult, ComparedSide, Comparison, Corrected

_MEANINGS = {"pass": True, "plausible": True, "met": True, "fail": False, "partial": False, "not_met": False}


@dataclass(frozen=True)
class Judged:
    """One arm of one run, or the two combined."""

    task_id: str
    run: str
    arm: str
    judge: str
    outcome: bool | str
    run_sha256: str
    sha256: str | None
    rubric_sha256: str | None = None
    criteria: Mapping[str, bool | str] = field(default_factory=dict)


def read_judged(current: Current, *, corrected: bool = False) -> list[Judged]:
    arms = [row for result in current.results for row in _arms(current.result(result.folder), corrected)]
    return arms + [_answer(answer) for answer in current.answers]


def _arms(result: RunResult, corrected: bool) -> Iterator[Judged]:
    stored = result.comparison
    for arm in VIEWS:
        score = result.corrected_score(arm) if corrected else result.score(arm)
        sides: Mapping[str, ComparedSide | Corrected]
        if arm == "combined":
            sides = (result.combined if corrected else result.automatic).criteria
        else:
            sides = {row["id"]: row[arm]["corrected"] if corrected else row[arm] for row in result.criteria}
        verdicts = {name: side["verdict"] or score.status for name, side in sides.items()}
        yield Judged(
            result.task_id,
            _run(stored),
            arm,
            stored["judge"],
            _MEANINGS.get(score.word, score.word),
            stored["run"]["sha256"],
            None if arm == "combined" else stored[arm]["sha256"],
            stored["rubric_sha256"],
            {name: _MEANINGS.get(verdict, verdict) for name, verdict in verdicts.items()},
        )


def _answer(answer: Answer) -> Judged:
    result, outcome = answer.content, _MEANINGS.get(answer.word, answer.word)
    hashes = result["run"]["sha256"], result["sha256"]
    return Judged(result["task_id"], _run(result), "answer_only", answer.judging.judge, outcome, *hashes)


def _run(result: Comparison | AnswerResult) -> str:
    repeat = result.get("repeat", 1)
    return result["task_id"] + (f"@{repeat}" if repeat > 1 else "")
