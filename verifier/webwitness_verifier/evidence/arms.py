"""What a judge is given: the case that both arms share, and one arm's evidence."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Protocol

from webwitness.batches.threads import checkpoint
from webwitness.errors import InputError
from webwitness.files.disk import json_sha256, read_bytes, sha256
from webwitness.observation.lines import Observation
from webwitness.observation.views import viewport_view
from webwitness.runs.reading import Run, StateFile
from webwitness.runs.requests import Requests

Arm = Literal["screenshot", "dom"]
Scope = Literal["page", "viewport"]

ARMS: tuple[Arm, ...] = ("screenshot", "dom")
RECORDED = ("request", "result")
"""The kinds of check that read what the recorder noted beside the pages."""

_OPTIONAL = ("requests", "results", "lacks_answer")
_MAY_DRAW_NUMBERS = ("imported:browser-use", "imported:webvoyager", "imported:online-mind2web")


@dataclass(frozen=True)
class Action:
    action: Mapping[str, Any]
    state: int | None
    """The state that it led to."""
    failed: bool


class Asking(Protocol):
    """What a case needs to know of a check."""

    @property
    def kind(self) -> str: ...

    @property
    def name(self) -> str | None: ...


@dataclass(frozen=True)
class Case:
    """All that is not evidence. Addresses, titles and error text come from the page, so they stay out."""

    instruction: str
    actions: tuple[Action, ...]
    answer: str | None
    status: str
    state_count: int
    requests: tuple[Requests | None, ...] = ()
    """By state, and None where they were not recorded."""
    results: Mapping[str, bool] = field(default_factory=dict)
    """Whether each of the run's own checks passed."""
    lacks_answer: bool = False
    """The run's source had no place for an answer, so the agent may have given one."""

    @classmethod
    def of(cls, run: Run, checks: Iterable[Asking] | None = None) -> "Case":
        """Given `checks`, it has only the requests and results that they ask for."""
        asked = None if checks is None else {(check.kind, check.name) for check in checks}
        reads_requests = asked is None or ("request", None) in asked
        requests = tuple(run.requests(state.index) for state in run.states if reads_requests)
        results = {
            name: result["passed"]
            for name, result in run.checks.items()
            if isinstance(result.get("passed"), bool) and (asked is None or ("result", name) in asked)
        }
        actions = tuple(Action(step.action, step.state, step.error is not None) for step in run.steps)
        case = cls(
            run.task.instruction, actions, run.final_answer, run.status, len(run.states), requests, results
        )
        return replace(case, lacks_answer="answer" in run.details.get("import", {}).get("not_recorded", ()))

    @property
    def public(self) -> "Case":
        """For any judge but the local one. A stored result would tell it the verdict."""
        return replace(self, requests=(), results={})

    @property
    def sha256(self) -> str:
        """What it was not given counts for nothing, so that a stored verdict stays good."""
        value = asdict(self)
        return json_sha256({key: item for key, item in value.items() if item or key not in _OPTIONAL})


@dataclass(frozen=True)
class Screenshot:
    path: Path
    data: bytes
    sha256: str
    painted: bool = False
    """Whether a secret may have been painted over in it."""
    numbered: bool = False
    """Whether the agent's tool may have drawn numbered boxes on it."""
    flaw: str | None = None
    """Of one from a trace's film: it is `small`, or also perhaps of an `other_moment`."""


class Evidence(Protocol):
    """One format of a run's states."""

    @property
    def arm(self) -> Arm: ...

    @property
    def scope(self) -> Scope: ...

    @property
    def hashes(self) -> Mapping[int, str]:
        """By state. A state that was not recorded in this format is left out."""

    def read(self, state: int) -> Observation | Screenshot:
        """Raises InputError if the file is not the one that was recorded."""


@dataclass(frozen=True)
class _StoredEvidence:
    """Holds the paths of its own files and not the run, so a judge has no way to the other arm."""

    arm: Arm
    scope: Scope
    hashes: Mapping[int, str]
    paths: Mapping[int, Path]
    painted: Collection[int]
    numbered: bool
    flaws: Mapping[int, str | None]

    def read(self, state: int) -> Observation | Screenshot:
        checkpoint()
        path = self.paths[state]
        data = read_bytes(path)
        if sha256(data) != self.hashes[state]:
            raise InputError(f"{path}: does not match its hash in run.json; it changed during verification")
        if self.arm == "screenshot":
            painted, flaw = state in self.painted, self.flaws[state]
            return Screenshot(path, data, self.hashes[state], painted, self.numbered, flaw)
        try:
            observation = Observation(data.decode())
        except UnicodeDecodeError:
            raise InputError(f"{path}: not valid UTF-8") from None
        return viewport_view(observation) if self.scope == "viewport" else observation


def open_evidence(run: Run, arm: Arm, dom_scope: Scope = "page") -> Evidence:
    """Check every file of the arm now, since a judge may skip states and a reused result reads none."""
    name: StateFile = "screenshot.png" if arm == "screenshot" else "observation.txt"
    hashes = {state.index: digest for state in run.states if (digest := run.hash(state.index, name))}
    for state in hashes:
        run.read(state, name)
    paths = {state: run.path(state, name) for state in hashes}
    scope = dom_scope if arm == "dom" else "viewport"
    numbered = str(run.agent).startswith(_MAY_DRAW_NUMBERS)
    flaws = {state.index: state.details.get("screenshot_flaw") for state in run.states}
    return _StoredEvidence(arm, scope, hashes, paths, painted_states(run), numbered, flaws)


def painted_states(run: Run) -> set[int]:
    """A run that marks none may still have some, if its actions held a secret."""
    marked = {state.index for state in run.states if state.details.get("painted")}
    had_secret = any(re.search(r"••••|\{\{\w+}}", str(step.action)) for step in run.steps)
    return marked or {state.index for state in run.states if had_secret}
