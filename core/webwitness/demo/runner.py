"""Running the demo through the same commands that a user types."""

import io
import os
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

import click

from webwitness.cli import main
from webwitness.demo.server import serve
from webwitness.demo.summary import summary
from webwitness.files.disk import read_json, write_json
from webwitness.terminal import print_progress

_HERE = Path(__file__).parent
_NAME = "webwitness-demo"
_KEPT_SETTINGS = ("WEBWITNESS_BROWSER", "WEBWITNESS_BROWSER_ARGS")


def run_demo(out: str | Path | None = None, *, browser: str | None = None, open_report: bool = False) -> Path:
    """Record, verify, audit and report. Return the folder with the files, which is always a new one."""
    folder = _unused_folder(None if out is None else Path(out))
    task_list, runs, rubrics, results = (
        folder / name for name in ("tasks.json", "runs", "rubrics", "results")
    )
    tasks, rubric = read_json(_HERE / "tasks.json"), read_json(_HERE / "rubric.json")
    with serve(_HERE / "site") as url:
        write_json(task_list, [{**task, "url": url} for task in tasks])
        _run("record", task_list, "--out", runs, *(("--browser", browser) if browser else ()))
    for task in tasks:
        write_json(rubrics / f"{task['id']}.json", {"task_id": task["id"], **rubric})
    _run("rubric", "freeze", rubrics)
    _run("verify", runs, "--rubrics", rubrics, "--out", results)
    _run("audit", results)
    _run("report", results, *(("--open",) if open_report else ()))
    print_progress("")
    click.echo(summary(folder, tasks))
    return folder


def _unused_folder(out: Path | None) -> Path:
    if out is not None and not (out.exists() and any(out.iterdir())):
        return out
    names = (_NAME if number == 1 else f"{_NAME}-{number}" for number in count(1))
    return next(path for name in names if not (path := (out or Path()) / name).exists())


def _run(name: str, *words: str | Path) -> None:
    """Core may not import the recorder or the verifier, so it finds their commands in the group."""
    arguments = [str(word) for word in words]
    print_progress(f"$ webwitness {name} {' '.join(arguments)}")
    command = main.get_command(click.Context(main), name)
    assert command
    # The user's own settings could name a paid judge, a cluster or another task list.
    theirs = [key for key in os.environ if key.startswith("WEBWITNESS_") and key not in _KEPT_SETTINGS]
    hidden = {key: os.environ.pop(key) for key in theirs}
    try:
        # The commands' own tables would fill three screens, so they are shown only after a failure.
        with redirect_stdout(io.StringIO()) as printed:
            # A command keeps the help option of its first call, so it needs the group's settings.
            code = command.main(
                arguments, prog_name=f"webwitness {name}", standalone_mode=False, **main.context_settings
            )
    finally:
        os.environ.update(hidden)
    if code:
        click.echo(printed.getvalue(), nl=False)
        raise click.exceptions.Exit(code)
