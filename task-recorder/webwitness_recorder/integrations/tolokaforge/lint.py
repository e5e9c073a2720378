"""Finding the faults of a task's grading before an agent is run on it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from playwright.async_api import Browser

from webwitness.batches.threads import run_blocking
from webwitness.tasks.task import Task, read_tasks
from webwitness_recorder.browser.launch import open_browser
from webwitness_recorder.browser.tabs import open_tabs
from webwitness_recorder.loop import FAILURES, failure
from webwitness_recorder.mock_web.grading import Check, grade
from webwitness_recorder.mock_web.web import MockWeb
from webwitness_recorder.policy.masking import Masking
from webwitness_recorder.policy.rules import Rules
from webwitness_recorder.policy.task_checks import checked


@dataclass(frozen=True)
class Finding:
    task_id: str
    level: Literal["error", "warning"]
    message: str


def lint_tasks(tasks: str | Path, *, browser: str | None = None) -> list[Finding]:
    """Open each task's first page, do nothing, and report the checks that pass even so."""
    listed = [checked(task, f"{tasks}: task {task.id!r}", need_secrets=False) for task in read_tasks(tasks)]

    async def lint() -> list[Finding]:
        async with open_browser(browser) as chromium:
            return [finding for task in listed for finding in await lint_task(chromium, task)]

    return run_blocking(lint())


async def lint_task(browser: Browser, task: Task) -> list[Finding]:
    rules, mock, selector = Rules.of(task, model=False), MockWeb.of(task), task.settings.success_selector
    errors, warnings = [], [f"{part} is not supported" for part in task.settings.not_supported]
    try:
        async with open_tabs(browser, task.url, task.viewport, True, rules=rules, mock=mock) as tabs:
            events = (await tabs.capture()).observation.events
            warnings += (f"the first page reports {event}" for event in events if event.startswith("http"))
            if selector and await tabs.shows(selector):
                errors.append(f"passes with no action: the first page shows {selector}")
    except FAILURES as error:
        errors.append(str(failure(error).error))
    if mock and mock.checks:
        result = grade(mock.checks, mock.store.data)
        if result["passed"]:
            errors.append("passes with no action: every state check holds once the first page has loaded")
        for number, check in enumerate(result["checks"], 1):
            if check["passed"] is None:
                errors.append(f"{_name(number, check)} cannot be graded: {check['reason']}")
            elif check["passed"] and not result["passed"]:
                warnings.append(f"{_name(number, check)} holds with no action")
    elif not selector:
        warnings.append("has no state checks and no success selector, so only a rubric can grade it")
    masking = Masking(task)
    masking.trust_the_rest()
    masked = masking.text
    return [
        *(Finding(task.id, "error", masked(message)) for message in errors),
        *(Finding(task.id, "warning", masked(message)) for message in warnings),
    ]


def _name(number: int, check: Check) -> str:
    return f"check {number} ({check.get('description') or check.get('path') or check.get('path_glob')})"
