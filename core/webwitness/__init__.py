"""Task lists, stored runs and observations: what the recorder and the verifier share."""

from typing import TYPE_CHECKING

from webwitness.exports import lazy_exports

if TYPE_CHECKING:
    from webwitness.batches.settings import Batch
    from webwitness.errors import InputError
    from webwitness.observation.lines import Observation
    from webwitness.observation.views import changes, viewport_view
    from webwitness.runs.reading import Run, open_run
    from webwitness.tasks.task import Task, read_tasks

__all__ = [
    "Batch",
    "InputError",
    "Observation",
    "Run",
    "Task",
    "changes",
    "open_run",
    "read_tasks",
    "viewport_view",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "batches.settings": ["Batch"],
        "errors": ["InputError"],
        "observation.lines": ["Observation"],
        "runs.reading": ["Run", "open_run"],
        "tasks.task": ["Task", "read_tasks"],
        "observation.views": ["changes", "viewport_view"],
    },
)
