"""The counts at the top of the report, taken from the tasks that it shows."""

from collections import Counter, defaultdict
from pathlib import Path

from webwitness_verifier.evidence import ARMS
from webwitness_verifier.outcomes import outcome_word
from webwitness_verifier.pass_rates import pass_rates
from webwitness_verifier.report.entries import Entry
from webwitness_verifier.results import Json
from webwitness_verifier.review import missing_runs


class Tally:
    def __init__(self) -> None:
        self.criteria = self.disagreements = self.not_audited = self.unfinished = self.left_out = 0
        self._problems: list[str] = []
        self._missing: list[str] = []
        self.counted: list[Path] = []
        """The folders whose comparisons are in the totals."""
        self._rows: list[Json] = []
        self.judges: set[str] = set()
        self.scopes: set[str] = set()
        self.tags: Counter[str] = Counter()
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        """By arm, with `answer` for the answer-only judge."""
        self.corrected: dict[str, Counter[str]] = defaultdict(Counter)

    @property
    def problems(self) -> list[str]:
        return self._problems + missing_runs(self._missing)

    @property
    def answers(self) -> Counter[str]:
        return self.outcomes.get("answer", Counter())

    @property
    def pass_rates(self) -> Json:
        return pass_rates(self._rows)

    def add(self, entry: Entry) -> None:
        self.tags.update(entry.tags())
        missing = None if entry.left_out else entry.missing_run
        self._missing += [missing] if missing else []
        self._problems += (problem for problem in entry.problems if problem != missing)
        self.unfinished += entry.unfinished
        if entry.left_out:
            self.left_out += 1
            return
        if task := entry.task:
            self.counted.append(entry.folder)
            plain: Json = {"repeat": 1, "task_fields": {}}
            self._rows.append(
                {key: task.comparison.get(key, plain.get(key)) for key in ("task_id", *plain, *ARMS)}
            )
            self.criteria += len(task.criteria)
            self.disagreements += sum(criterion["agree"] is False for criterion in task.criteria)
            self.not_audited += task.audit is None
            self.judges.add(task.comparison["judge"])
            self.scopes.add(task.comparison["dom_scope"])
            for arm in ARMS:
                self.outcomes[arm][outcome_word(task.comparison[arm])] += 1
                self.corrected[arm][outcome_word(task.corrected_score(arm))] += 1
        if entry.answer_only:
            self.judges.add(entry.answer_only["inputs"]["judge"]["name"])
            self.outcomes["answer"][outcome_word(entry.answer_only)] += 1
