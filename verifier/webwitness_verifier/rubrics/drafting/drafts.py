"""Two calls a task: write the rubric, then revise it so that outside blockers cost the agent nothing."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import orjson

from webwitness.batches.threads import run_blocking
from webwitness.files.disk import write_json
from webwitness.files.locks import lock_folder
from webwitness.files.schema import load_schema
from webwitness.models import (
    QUOTING_RULE,
    BudgetSpent,
    Message,
    Model,
    ModelError,
    Models,
    ModelSettings,
    Pending,
    Request,
    Spec,
    Usage,
    quote,
)
from webwitness.secrets.masks import Secrets
from webwitness.tasks.secrets import task_secrets
from webwitness.tasks.task import Task, folder_name, read_tasks
from webwitness_verifier.rubrics.drafting.replies import rubric_of
from webwitness_verifier.rubrics.importing import NewRubric
from webwitness_verifier.rubrics.reading import existing_rubric


@dataclass(frozen=True)
class Drafts:
    rubrics: Sequence[NewRubric]
    usage: Usage


def draft_rubrics(
    tasks: str | Path | Sequence[Task],
    out: str | Path,
    *,
    model: str,
    model_settings: ModelSettings | None = None,
    on_rubric: Callable[[NewRubric], object] | None = None,
) -> Drafts:
    """Write an unfrozen rubric for each task that has none in `out`. No file is ever replaced.

    `on_rubric` is called with each of the returned `rubrics` as soon as it is done.
    """
    chosen = read_tasks(tasks) if isinstance(tasks, str | Path) else tasks
    folder = Path(out)
    Spec.parse(model)

    async def draft_all() -> Drafts:
        async with Models(model_settings, out=folder) as models:
            kept = {task.id: path for task in chosen if (path := existing_rubric(folder, task.id))}
            writer = await models.open(model) if len(kept) < len(chosen) else None
            # Tasks take turns whole, so that a budget buys finished rubrics and not first drafts.
            turns = asyncio.Semaphore(models.settings.parallel_calls)

            async def one(task: Task) -> NewRubric:
                async with turns:
                    if writer and task.id not in kept:
                        done = await _draft(task, folder, writer)
                    else:
                        done = NewRubric(task.id, "kept", kept[task.id])
                if on_rubric:
                    on_rubric(done)
                return done

            return Drafts(await asyncio.gather(*map(one, chosen)), models.usage)

    with lock_folder(folder):
        return run_blocking(draft_all())


async def _draft(task: Task, out: Path, model: Model) -> NewRubric:
    redact = Secrets(task_secrets(task)).redact
    task = replace(task, instruction=redact(task.instruction), url=redact(task.url))
    try:
        first = await _ask(model, task, "write")
        revised = await _ask(model, task, "revise", draft=quote("draft", orjson.dumps(first).decode()))
    except (Pending, BudgetSpent) as wait:
        return NewRubric(task.id, "pending", messages=(str(wait),))
    except ModelError as error:
        return NewRubric(task.id, "error", messages=(str(error),))
    # The user may have written one while the model worked.
    if theirs := existing_rubric(out, task.id):
        return NewRubric(task.id, "kept", theirs)
    rubric, notes = rubric_of(revised, task)
    path = out / f"{folder_name(task.id)}.json"
    origin = f"Drafted by {model.name} from the task and its start URL alone."
    write_json(path, {**rubric, "notes": " ".join([origin, *(f"Note: {note}." for note in notes)])})
    return NewRubric(task.id, "written", path, tuple(f"{path}: {note}" for note in notes))


async def _ask(model: Model, task: Task, step: str, **values: str) -> Any:
    """Only the instruction and the URL are sent: a task's script and other fields may hold its answer."""
    given = f"{quote('task', task.instruction)}\n\n{quote('start_url', task.url)}"
    request = Request(
        _prompt("system", quoting_rule=QUOTING_RULE),
        [Message("user", _prompt(step, task=given, **values))],
        load_schema("webwitness_verifier", "draft"),
        name=f"{task.id}/{step}",
    )
    return (await model.ask(request, lambda reply: rubric_of(reply.value, task))).value


def _prompt(name: str, **values: str) -> str:
    text = (files("webwitness_verifier.rubrics.drafting") / f"{name}.txt").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()
