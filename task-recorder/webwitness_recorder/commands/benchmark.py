"""The command that runs a BrowserGym benchmark."""

from pathlib import Path
from typing import Any

import click

import webwitness_recorder as recorder
from webwitness.cli.options import (
    TopicCommand,
    batch_options,
    browser_option,
    json_option,
)
from webwitness.terminal import one_line, print_json, print_progress
from webwitness_recorder.commands.options import again_option, agent_options, headed_option, out_option
from webwitness_recorder.integrations.browsergym.catalog import BENCHMARKS, MINIWOB_SECONDS, choose_tasks


@click.command(cls=TopicCommand, short_help="Run a model on MiniWoB++ or WebArena, in BrowserGym.")
@click.argument("name", type=click.Choice(list(BENCHMARKS)), metavar="BENCHMARK")
@out_option(help="For the runs and the reports.")
@click.option("--tasks", multiple=True, metavar="NAMES", help="Only these: names or patterns, with commas.")
@click.option("--seed", type=int, default=0, metavar="N", help="The first seed (default 0).")
@click.option(
    "--page-seconds",
    type=click.FloatRange(min=0, min_open=True, max=2_000_000),
    metavar="S",
    help=f"The time limit inside a MiniWoB++ page (default {MINIWOB_SECONDS:g}).",
)
@click.option("--list", "only_list", is_flag=True, help="Print the chosen tasks' names, and run nothing.")
@again_option
@json_option
@headed_option
@browser_option
@agent_options
@batch_options
def benchmark(
    name: str, out: Path | None, tasks: tuple[str, ...], only_list: bool, as_json: bool, **options: Any
) -> None:
    """\b
      webwitness benchmark miniwob --out runs --model anthropic:MODEL --tasks 'click-*' --repeats 3
      webwitness benchmark miniwob --list

    Have a model do the tasks of miniwob, webarena, webarena-tiny, webarena-lite or webarena-verified.
    BrowserGym sets each task up and gives the reward. Each episode is stored as a run, RUNS/<task>.seed<N>,
    and each repeat takes the next seed. The same command resumes.
    """  # fmt: skip
    patterns = [part for given in tasks for part in given.split(",") if part.strip()] if tasks else None
    if only_list:
        click.echo("\n".join(choose_tasks(name, patterns)))
        return
    if out is None:
        raise click.UsageError("Missing option '--out'.")
    from webwitness_recorder.integrations.browsergym.reports import headline

    report = recorder.run_benchmark(name, out, tasks=patterns, progress=print_progress, **options)
    if as_json:
        print_json(report)
    else:
        click.echo(one_line(f"{headline(report)}. The report is {out / 'benchmark_report.md'}"))
    if report["errors"]:
        raise click.exceptions.Exit(1)
