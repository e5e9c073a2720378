"""The command that shows where time and tokens went."""

from pathlib import Path
from typing import Any

import click

import webwitness_recorder as recorder
from webwitness.cli.options import (
    PATH,
    json_option,
)
from webwitness.terminal import console, one_line, print_json, print_progress

_TIME = {
    "start": "opening the first page",
    "model": "waiting for models",
    "tool": "acting",
    "snapshot": "settling and storing states",
    "view": "making the model's view",
    "other": "other",
}


@click.command(short_help="Show where a model's time and tokens went.")
@click.argument("runs", type=PATH)
@json_option
def metrics(runs: Path, as_json: bool) -> None:
    """\b
      webwitness metrics runs
      webwitness metrics runs/nonstop/metrics.jsonl --json

    Add up time, tokens, cost and errors by stage, role and tool, for one run or a folder of runs.
    """  # fmt: skip
    figures = recorder.read_metrics(runs)
    if skipped := figures["without_metrics"]:
        print_progress(f"Left out, as no model drove them: {', '.join(skipped)}")
    if as_json:
        print_json(figures)
        return
    total = figures["seconds"]
    broken = f" ({figures['runs_in_error']} in error)" if figures["runs_in_error"] else ""
    click.echo(f"Runs: {figures['runs']}{broken}. Steps: {figures['steps']}. Time: {total:.1f} s.")
    _table(
        ("Time", "Seconds", "Share"),
        [(_TIME[key], f"{part:.2f}", f"{part / (total or 1):.0%}") for key, part in figures["time"].items()],
    )
    roles = {**figures["roles"], "all": {**figures, "seconds": figures["time"]["model"]}}
    _table(
        ("Role", "Calls", "Seconds", "Tokens in", "Cached", "Tokens out", "Cost"),
        [_role(name, role) for name, role in roles.items()],
    )
    _table(
        ("Tool", "Calls", "Errors", "Seconds"),
        [(name, t["calls"], t["errors"], f"{t['seconds']:.2f}") for name, t in figures["tools"].items()],
    )
    _table(("Error", "Count"), list(figures["errors"].items()))
    _table(
        ("Slowest steps", "Seconds", "Tokens in"),
        [
            (f"{step['run']} {step['step']}", f"{step['seconds']:.2f}", f"{step['input_tokens']:,}")
            for step in figures["slowest_steps"]
        ],
    )
    if figures["estimated"]:
        click.echo("\nSome tokens are estimates: no provider counted them.")


def _role(name: str, role: dict[str, Any]) -> tuple[object, ...]:
    tokens = (f"{role[key]:,}" for key in ("input_tokens", "cached_tokens", "output_tokens"))
    cost = "no price" if role["cost_usd"] is None else f"${role['cost_usd']:.4f}"
    return name, role["calls"], f"{role['seconds']:.2f}", *tokens, cost


def _table(heads: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    from rich.table import Table

    if not rows:
        return
    table = Table(box=None, pad_edge=False)
    for number, head in enumerate(heads):
        table.add_column(head, justify="right" if number else "left")
    for row in rows:
        table.add_row(*map(one_line, row))
    click.echo()
    console().print(table)
