"""`webwitness remote`."""

from pathlib import Path
from typing import Any

import click

from webwitness.cli.options import (
    POSITIVE,
    TopicCommand,
    batch_options,
    json_option,
    split_option,
)
from webwitness.terminal import print_progress
from webwitness_recorder.commands.options import out_option


@click.command(
    cls=TopicCommand, short_help="Send tasks to a hosted agent (Browser Use Cloud) and store its results."
)
@click.argument("tasks")
@out_option(required=True)
@click.option(
    "--model", metavar="NAME", help="Such as bu-mini, bu-max or bu-ultra. By default, the service's."
)
@click.option("--max-cost", type=POSITIVE, metavar="USD", help="The limit for each task.")
@click.option("--base-url", metavar="URL", envvar="BROWSER_USE_BASE_URL", help="Another address of the API.")
@split_option
@click.option("--again", is_flag=True, help="Send finished tasks again too.")
@json_option
@batch_options
def remote(tasks: str, out: Path, as_json: bool, **options: Any) -> None:
    """\b
      webwitness remote tasks.json --out runs --model bu-max --concurrency 20
      webwitness remote hf:osunlp/Online-Mind2Web --split test --limit 10 --out runs

    Have Browser Use Cloud (API v3) do each task, and store its answer, status, session id and cost, with
    the steps and screenshots that it reports. The key comes from BROWSER_USE_API_KEY.

    The same command resumes. Ctrl-C and the time limit stop the sessions in progress.
    """  # fmt: skip
    from webwitness_recorder import record_remote
    from webwitness_recorder.commands.listings import print_recordings

    print_recordings(record_remote(tasks, out, progress=print_progress, **options), out, as_json)
