"""What a reply must satisfy beyond its schema. The messages go back to the model."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from webwitness.models import InvalidReply, Reply
from webwitness_verifier.rubrics.reading import Criterion

_HIGHEST_RATING = 10

Json = dict[str, Any]
"""A model's reply, or a part of one. Its shape is in replies.schema.json."""


@dataclass(frozen=True)
class Bounds:
    """What one request's reply may refer to."""

    criteria: Collection[Criterion]
    steps: int
    states: Collection[int] = ()
    findings: Collection[str] = ()

    def check(self, reply: Reply) -> None:
        maximum = {criterion.id: criterion.max_points for criterion in self.criteria}
        for name, value in reply.value.items():
            rows = [row for row in (value if isinstance(value, list) else [value]) if isinstance(row, dict)]
            for row in rows:
                self._check_row(name, row, maximum)
            if name in ("scores", "action_scores"):
                _each_once(name, rows, maximum)
            elif name == "conditions":
                _each_once(name, rows, [criterion.id for criterion in self.criteria if criterion.condition])

    def _check_row(self, name: str, row: Json, maximum: dict[str, float]) -> None:
        _known(
            name, "criterion", [row["criterion"]] if "criterion" in row else row.get("criteria", ()), maximum
        )
        _known(name, "state", [row["state"]] if "state" in row else (), self.states)
        _known(name, "finding", row.get("findings", ()), self.findings)
        if row.get("step") is not None and not 1 <= row["step"] <= self.steps:
            raise InvalidReply(f"{name}: there is no step {row['step']}; there are {self.steps}, or use null")
        if "rating" in row and not 0 <= row["rating"] <= _HIGHEST_RATING:
            raise InvalidReply(f"{name}: the rating {row['rating']} is not from 0 to {_HIGHEST_RATING}")
        if "points" in row and not 0 <= row["points"] <= maximum[row["criterion"]]:
            most = maximum[row["criterion"]]
            raise InvalidReply(f"{name}: {row['criterion']!r} has {row['points']} points, not 0 to {most:g}")


def _known(name: str, kind: str, given: Iterable[object], known: Collection[object]) -> None:
    for item in given:
        if item not in known:
            choices = ", ".join(map(repr, known)) or "none"
            raise InvalidReply(f"{name}: the {kind} {item!r:.80} is unknown here; the choices are {choices}")


def _each_once(name: str, rows: list[Json], expected: Collection[str]) -> None:
    counts = Counter(row["criterion"] for row in rows)
    for criterion in expected:
        if counts[criterion] != 1:
            raise InvalidReply(f"{name}: {criterion!r} must have one entry, and has {counts[criterion]}")
