"""The modes: what a model sees of a state, and in which words it acts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from webwitness.observation.lines import Observation
from webwitness.observation.views import viewport_view
from webwitness.runs.writing import Capture
from webwitness.tasks.task import Task
from webwitness_recorder.acting.hints import Hints
from webwitness_recorder.actions.table import GRID
from webwitness_recorder.actions.toolsets import Toolset, toolset_for
from webwitness_recorder.agents.model import overlays, trees
from webwitness_recorder.agents.model.settings import AgentSettings

PAGE_LIMIT = 40_000
"""Characters of a page in one request."""


@dataclass(frozen=True)
class Screen:
    """All that a view may draw on."""

    state: Capture
    hints: Hints | None
    tools: Toolset

    @property
    def view(self) -> Observation:
        return viewport_view(self.state.observation)

    @property
    def boxes(self) -> dict[str, overlays.Box]:
        return dict(self.hints.boxes) if self.hints else {}

    @property
    def size(self) -> tuple[int, int]:
        return overlays.size_of(self.state.screenshot)

    @property
    def scale(self) -> tuple[int, int]:
        """The screen's size in the model's coordinates."""
        return (GRID, GRID) if self.tools.normalize_coordinates else self.size


@dataclass(frozen=True)
class Sight:
    text: str = ""
    image: bytes | None = None
    hints: str = ""


@dataclass(frozen=True)
class Mode:
    toolset: str
    replies: Literal["tools", "calls", "json"]
    see: Callable[[Screen], Sight]
    hints: bool = True
    feedback: bool = False
    """Whether the model hears what changed. A model that is tested on pixels must not be told the DOM."""
    native: bool = False
    """A mode of our own, with a filter and a check of claims. The others keep their benchmark's rules."""
    chat: bool = False
    """Plain words end the task, and its own limit is on replies, each of which may hold many actions."""


def _text(screen: Screen) -> Sight:
    return Sight(screen.view.text, hints=screen.hints.text if screen.hints else "")


def _tolokaforge(screen: Screen) -> Sight:
    text = trees.on_grid(screen.view, screen.boxes, screen.size, addresses=screen.tools.name != "mobile")
    return Sight(text, screen.state.screenshot)


def _ax_tree(screen: Screen) -> Sight:
    whole = screen.state.observation
    text = trees.accessibility_tree(whole) if len(whole.text) <= PAGE_LIMIT else ""
    fits = 0 < len(text) <= PAGE_LIMIT
    return Sight(text if fits else trees.accessibility_tree(screen.view), screen.state.screenshot)


def _som(screen: Screen) -> Sight:
    return Sight(image=overlays.with_marks(screen.state.screenshot, screen.boxes))


def _pixel(screen: Screen) -> Sight:
    return Sight(image=screen.state.screenshot)


def _pixel_grid(screen: Screen) -> Sight:
    return Sight(image=overlays.with_grid(screen.state.screenshot, screen.scale))


def _browser_use(screen: Screen) -> Sight:
    return Sight(
        trees.indexed_tree(screen.view), _som(screen).image, screen.hints.text if screen.hints else ""
    )


MODES = {
    "text": Mode("zip", "tools", _text, feedback=True, native=True),
    "w8": Mode("w8", "tools", _text, feedback=True, native=True),
    "tolokaforge": Mode("browser", "tools", _tolokaforge, feedback=True, chat=True),
    "ax_tree": Mode("bid", "calls", _ax_tree, hints=False),
    "som": Mode("bid", "calls", _som),
    "pixel": Mode("coord", "calls", _pixel, hints=False),
    "pixel_grid": Mode("coord", "calls", _pixel_grid, hints=False),
    "browser_use": Mode("browser_use", "json", _browser_use),
}


def mode_name(task: Task, settings: AgentSettings) -> str:
    """Unless the user chose one, the mode that has the actions which the task names."""
    if settings.mode:
        return settings.mode
    if toolset_for(task):
        return "tolokaforge"
    allowed = set(task.settings.allowed_actions or ())
    return "text" if allowed <= _everyday_tools(Task(task.id, "", "")).definitions.keys() else "w8"


def toolset_of(task: Task, settings: AgentSettings) -> Toolset:
    name = mode_name(task, settings)
    if name == "text":
        return _everyday_tools(task)
    toolset = (name == "tolokaforge" and toolset_for(task)) or MODES[name].toolset
    return Toolset.of(toolset, task, normalize_coordinates=settings.normalize_coordinates)


def _everyday_tools(task: Task) -> Toolset:
    """Zip's tools, and the two without which a wrong link is a dead end."""
    table = Toolset.of("w8", Task(task.id, "", "")).definitions
    allowed = task.settings.allowed_actions
    added = {name: table[name] for name in ("navigate", "back") if allowed is None or name in allowed}
    return Toolset("zip", {**Toolset.of("zip", task).definitions, **added})
