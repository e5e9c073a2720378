"""From a task and the user's settings to an agent."""

from collections.abc import Sequence

from webwitness.batches.jobs import BatchError
from webwitness.errors import InputError
from webwitness.models import Models, Spec
from webwitness.tasks.readers.near_misses import hint
from webwitness.tasks.task import Task
from webwitness_recorder.agents.model.agent import ModelAgent
from webwitness_recorder.agents.model.modes import MODES, mode_name, toolset_of
from webwitness_recorder.agents.model.settings import AgentSettings
from webwitness_recorder.agents.protocol import Agent, ScriptAgent


def agent_name(task: Task, settings: AgentSettings) -> str:
    """As run.json stores it. A run that another agent made is not a run of this one."""
    if _follows_script(task, settings):
        return "script"
    models = "+".join(dict.fromkeys(settings.model_names().values()))
    return f"{settings.agent or 'unified'}/{mode_name(task, settings)} {models}"


def check_agents(tasks: Sequence[Task], settings: AgentSettings) -> list[str]:
    """Raise InputError for whatever would fail, and return the models that the tasks need."""
    needed: list[str] = []
    for task in tasks:
        if not _follows_script(task, settings):
            needed = _check_models(task, settings)
            toolset_of(task, settings)
            if settings.filter_model and not MODES[mode := mode_name(task, settings)].native:
                raise InputError(f"--filter-model shortens the text and w8 modes, and this is {mode}")
        elif task.script is None:
            raise InputError(f"{_no_script(task)}, so --agent script cannot do it")
    return needed


async def open_models(models: Models, specs: Sequence[str]) -> None:
    """Check each key, server and model name, so that a wrong one stops the batch before its first task."""
    try:
        await models.open_all(specs)
    except InputError as error:
        raise BatchError(str(error)) from None


def make_agent(task: Task, settings: AgentSettings, models: Models) -> Agent:
    agent: Agent
    if _follows_script(task, settings):
        agent = ScriptAgent(task.script or ())
    else:
        agent = ModelAgent(agent_name(task, settings), task, settings, models)
    agent.success_selector = settings.success_selector or task.settings.success_selector
    return agent


def _follows_script(task: Task, settings: AgentSettings) -> bool:
    return settings.agent == "script" or (settings.agent is None and task.script is not None)


def _no_script(task: Task) -> str:
    return f"task {task.id!r} has no script{hint(task.extra, 'script')}"


def _check_models(task: Task, settings: AgentSettings) -> list[str]:
    if settings.orchestrator_model and settings.agent != "split":
        raise InputError("--orchestrator-model needs --agent split")
    specs = []
    for role in settings.roles():
        if (text := settings.model_of(role)) is None:
            need = f"--agent {settings.agent}" if settings.agent else f"{_no_script(task)}, so it"
            whom = "" if role == "worker" else f" for the {role}"
            raise InputError(
                f"{need} needs a model{whom}: give --model anthropic:MODEL, openai:MODEL or handoff:DIR"
            )
        spec = Spec.parse(text)
        if settings.max_cost is not None and settings.model_settings.price(spec) is None:
            raise InputError(f"--max-cost needs a price for {spec.name}: add --price IN,OUT")
        specs.append(text)
    return specs
