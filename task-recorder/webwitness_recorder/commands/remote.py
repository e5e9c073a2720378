"""`webwitness remote`."""

from pathlib import Path
from typing import Any

import click

from webwitness.batches.options import batch_options
from webwitness.terminal import print_progress


@click.command(short_help="Send tasks to a hosted agent (Browser Use Cloud) and store its results.")
@click.argument("tasks")
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), metavar="RUNS", help="The folder for the runs."
)
@click.option(
    "--model", metavar="NAME", help="Such as bu-mini, bu-max or bu-ultra. By default, the service's."
)
@click.option(
    "--max-cost", type=click.FloatRange(min=0, min_open=True), metavar="USD", help="The limit for each task."
)
@click.option("--base-url", metavar="URL", envvar="BROWSER_USE_BASE_URL", help="Another address of the API.")
@click.option("--split", metavar="NAME", help="The split of an hf: dataset.")
@click.option("--again", is_flag=True, help="Send finished tasks again too.")
@click.option("--json", "as_json", is_flag=True, help="Print a summary for scripts.")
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
