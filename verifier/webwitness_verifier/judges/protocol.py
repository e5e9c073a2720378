"""What a judge is, and finding one by its name. docs/extending.md shows how to add one."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from webwitness.errors import InputError
from webwitness.files.disk import json_sha256
from webwitness.models import Spec
from webwitness_verifier.checks.verdicts import Judgement
from webwitness_verifier.evidence.arms import ARMS, Arm, Case, Evidence
from webwitness_verifier.plugins import blaming, load_plugin, plugin_names
from webwitness_verifier.rubrics.reading import Rubric


class Judge(Protocol):
    def identity(self, arm: Arm) -> Mapping[str, str]:
        """Whatever could change a verdict. A result is reused only while this holds."""

    @property
    def judge(self) -> Callable[[Case, Rubric, Evidence], Judgement | Awaitable[Judgement]]:
        """A method, which may be `async`. If not, it runs in a thread."""


def open_judge(spec: str) -> Judge | Spec:
    """`NAME[:ARG]`. A provider gives only its model's `Spec`, since each worker opens the model itself."""
    given, _, argument = (part.strip() for part in spec.partition(":"))
    names = {name.lower(): name for name in plugin_names("judge")}
    if not (name := names.get(given.lower())):
        raise InputError(f"unknown judge {spec!r}; the judges are {', '.join(sorted(names))}")
    with blaming("judge", name):
        judge = load_plugin("judge", name)(argument)
        if isinstance(judge, Spec):
            return judge
        # The argument may be a path or hold a key, so results keep only its hash.
        chosen = {"name": name, **({"argument": json_sha256(argument)[:12]} if argument else {})}
        own = {arm: {key: str(value) for key, value in judge.identity(arm).items()} for arm in ARMS}
        return _Installed(judge.judge, {arm: own[arm] | chosen for arm in ARMS})


@dataclass(frozen=True)
class _Installed:
    judge: Callable[[Case, Rubric, Evidence], Judgement | Awaitable[Judgement]]
    identities: Mapping[Arm, Mapping[str, str]]

    def identity(self, arm: Arm) -> Mapping[str, str]:
        return self.identities[arm]
