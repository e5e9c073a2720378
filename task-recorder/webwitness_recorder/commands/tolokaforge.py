"""The commands for writing tasks: `lint` and `serve`."""

import time
from dataclasses import asdict

import click

from webwitness.cli.options import (
    browser_option,
    json_option,
)
from webwitness.errors import InputError
from webwitness.terminal import one_line, print_json, print_progress


@click.command(short_help="Report tasks that pass with no action.")
@click.argument("tasks")
@browser_option
@json_option
def lint(tasks: str, browser: str | None, as_json: bool) -> None:
    """\b
      webwitness lint tasks/

    Open each task's first page, do nothing, and report the state checks and success selectors that pass even
    so, or that cannot be graded. The exit code is 1 if there is an error.
    """  # fmt: skip
    from webwitness_recorder.integrations.tolokaforge.lint import lint_tasks

    findings = lint_tasks(tasks, browser=browser)
    errors = sum(finding.level == "error" for finding in findings)
    if as_json:
        print_json({"findings": list(map(asdict, findings))})
    else:
        for finding in findings:
            click.echo(one_line(f"{finding.task_id}: {finding.level}: {finding.message}"))
    print_progress(f"errors: {errors}, warnings: {len(findings) - errors}")
    raise click.exceptions.Exit(1 if errors else 0)


@click.command(short_help="Serve a task's mock pages, to try it by hand.")
@click.argument("task")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
def serve(task: str, port: int) -> None:
    """\b
      webwitness serve tasks/checkout/task.yaml

    Serve one task's pages and its JSON store on this machine, until Ctrl-C. Each time that the store changes,
    print what the state checks make of it. `record` needs no server.
    """  # fmt: skip
    from webwitness.tasks.task import read_tasks
    from webwitness_recorder.integrations.tolokaforge.server import serving
    from webwitness_recorder.mock_web.grading import grade
    from webwitness_recorder.mock_web.web import MockWeb
    from webwitness_recorder.policy.task_checks import checked

    first, *others = read_tasks(task)
    if others:
        raise InputError(f"{task}: holds {len(others) + 1} tasks; name the file of one")
    first = checked(first, task, need_secrets=False)
    mock = MockWeb.of(first)
    if mock is None:
        raise InputError(f"{task}: has no mock pages and no state checks")
    with serving(mock, port) as url:
        click.echo(first.url.replace(mock.url, url))
        print_progress(f"The store is at {url}/dump. Ctrl-C stops the server.")
        version = None
        while True:
            if mock.checks and version != mock.store.version:
                version = mock.store.version
                passed = [check["passed"] for check in grade(mock.checks, mock.store.data)["checks"]]
                print_progress(f"{passed.count(True)} of {len(passed)} state checks pass")
            time.sleep(0.2)
