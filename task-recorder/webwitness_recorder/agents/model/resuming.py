"""Whether the agent's settings would have given another run than the one that is stored."""

from webwitness.runs.reading import Run
from webwitness.tasks.task import Task
from webwitness_recorder.agents.model.agent import settings_of
from webwitness_recorder.agents.model.settings import AgentSettings

# Each limit, and the stop reason that it gives.
_LIMITS = {
    "max_steps": "max_steps",
    "counts_replies": "max_steps",
    "max_seconds": "max_seconds",
    "max_cost": "max_cost",
    "stuck_limit": "stuck",
}


def changed_setting(run: Run, task: Task, settings: AgentSettings) -> str | None:
    """A limit counts only if the old one stopped the run, or the new one would have."""
    selector = settings.success_selector or task.settings.success_selector
    if selector != run.checks.get("success_selector", {}).get("selector"):
        return "the success selector has changed"
    stored = run.details.get("agent", {})
    used = {"max_steps": len(run.steps), "max_seconds": run.seconds, "max_cost": run.cost}
    used |= run.details.get("used", {})
    for name, value in settings_of(task, settings).items():
        # What an earlier release did not store cannot be compared.
        if stored.get(name, value) == value:
            continue
        stopped = name not in _LIMITS or run.details.get("stop_reason") == _LIMITS[name]
        if stopped or (value and (used.get(name) or 0) > value):
            return f"the setting {name} has changed"
    return None
