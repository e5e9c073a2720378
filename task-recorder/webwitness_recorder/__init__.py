"""Recording what a browser agent saw: one observation and one screenshot per state."""

from typing import TYPE_CHECKING

from webwitness.exports import lazy_exports

if TYPE_CHECKING:
    from webwitness_recorder.agents.model.metrics import read_metrics
    from webwitness_recorder.agents.model.settings import AgentSettings
    from webwitness_recorder.batch import Recording
    from webwitness_recorder.browser.install import setup_browser
    from webwitness_recorder.capture.errors import CaptureError
    from webwitness_recorder.capture.observer import observe
    from webwitness_recorder.integrations.browsergym.runner import run_benchmark
    from webwitness_recorder.integrations.own_agents.browser_use import record_browser_use
    from webwitness_recorder.integrations.own_agents.contexts import is_recorded, record_page
    from webwitness_recorder.integrations.remote.batch import record_remote
    from webwitness_recorder.integrations.stepping import StepRuntime
    from webwitness_recorder.integrations.tolokaforge.lint import lint_tasks
    from webwitness_recorder.pages import observe_url, watch
    from webwitness_recorder.recording import preview_tasks, record, record_async

__all__ = [
    "AgentSettings",
    "CaptureError",
    "Recording",
    "StepRuntime",
    "is_recorded",
    "lint_tasks",
    "observe",
    "observe_url",
    "preview_tasks",
    "read_metrics",
    "record",
    "record_async",
    "record_browser_use",
    "record_page",
    "record_remote",
    "run_benchmark",
    "setup_browser",
    "watch",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "capture.errors": ["CaptureError"],
        "integrations.browsergym.runner": ["run_benchmark"],
        "browser.install": ["setup_browser"],
        "integrations.tolokaforge.lint": ["lint_tasks"],
        "agents.model.metrics": ["read_metrics"],
        "agents.model.settings": ["AgentSettings"],
        "integrations.stepping": ["StepRuntime"],
        "capture.observer": ["observe"],
        "integrations.own_agents.browser_use": ["record_browser_use"],
        "integrations.own_agents.contexts": ["is_recorded", "record_page"],
        "pages": ["observe_url", "watch"],
        "recording": ["preview_tasks", "record", "record_async"],
        "integrations.remote.batch": ["record_remote"],
        "batch": ["Recording"],
    },
)
