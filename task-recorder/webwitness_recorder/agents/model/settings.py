"""What a user can choose about the agent. This module stays light, since `--help` imports it."""

from dataclasses import dataclass, field
from typing import Any

from webwitness.errors import InputError
from webwitness.models.settings import ModelSettings, Spec

AGENTS = ("script", "unified", "split")
MODES = ("text", "w8", "tolokaforge", "ax_tree", "som", "pixel", "pixel_grid", "browser_use")
ROLES = ("oracle", "filter", "orchestrator", "worker")

DEFAULT_MAX_STEPS = 30
DEFAULT_ORACLE_INTERVAL = 5


@dataclass(frozen=True, kw_only=True)
class AgentSettings:
    """The options of `webwitness record` that choose and limit the agent. See docs/agents.md."""

    agent: str | None = None
    """By default `script` for a task with a script, and `unified` otherwise."""
    model: str | None = None
    mode: str | None = None
    """By default `tolokaforge` for one of Tolokaforge's tasks, and `text` otherwise."""
    oracle_model: str | None = None
    filter_model: str | None = None
    orchestrator_model: str | None = None
    worker_model: str | None = None
    oracle_interval: int | None = None
    history: int = 5
    max_steps: int | None = None
    """By default the task's own `max_steps`, or else 30."""
    max_seconds: float | None = None
    max_cost: float | None = None
    stuck_limit: int = 8
    normalize_coordinates: bool = False
    success_selector: str | None = None
    model_settings: ModelSettings = field(default_factory=ModelSettings)

    def __post_init__(self) -> None:
        for name, known in (("agent", AGENTS), ("mode", MODES)):
            if getattr(self, name) not in (None, *known):
                raise InputError(f"unknown {name} {getattr(self, name)!r}; choose from {', '.join(known)}")
        for name in ("history", "max_steps", "max_seconds", "max_cost"):
            # Written so that NaN fails too.
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise InputError(f"--{name.replace('_', '-')} must be more than 0")
        for name in ("oracle_interval", "stuck_limit"):
            if (getattr(self, name) or 0) < 0:
                raise InputError(f"--{name.replace('_', '-')} must be 0 or more")
        # Even if no task will need the model: the mistake would otherwise show only with a later list.
        for name in ("model", *(f"{role}_model" for role in ROLES)):
            try:
                if getattr(self, name) is not None:
                    Spec.parse(getattr(self, name))
            except InputError as error:
                source = "--model or WEBWITNESS_MODEL" if name == "model" else f"--{name.replace('_', '-')}"
                raise InputError(f"{source}: {error}") from None

    def model_of(self, role: str) -> str | None:
        spec: str | None = getattr(self, f"{role}_model") or self.model
        return spec

    def roles(self) -> tuple[str, ...]:
        """The roles in play. The unified agent is a worker, with an oracle or a filter only on request."""
        if self.agent == "split":
            return ROLES
        asked = {"oracle": self.oracle_model or self.oracle_interval is not None, "filter": self.filter_model}
        return (*(role for role, wanted in asked.items() if wanted), "worker")

    def model_names(self) -> dict[str, str]:
        """By role, in the form that is safe to store."""
        return {role: Spec.parse(spec).name for role in self.roles() if (spec := self.model_of(role))}

    def to_json(self) -> dict[str, Any]:
        names = (
            "oracle_interval",
            "history",
            "max_seconds",
            "max_cost",
            "stuck_limit",
            "normalize_coordinates",
        )
        return {"models": self.model_names(), **{name: getattr(self, name) for name in names}}
