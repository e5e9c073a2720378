"""`webwitness grep`."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

import click

from webwitness.cli.options import PATH, json_option
from webwitness.terminal import one_line, print_json, print_progress
from webwitness_verifier.commands.ending import end

_PLACES = {"visible": "on screen", "dimmed": "on screen", "url": "address", None: "unknown"}


@click.command(short_help="Find a pattern in stored runs, and say whether it was on screen.")
@click.argument("pattern")
@click.argument("runs", type=PATH)
@click.option("-F", "--fixed-strings", "literal", is_flag=True, help="Take PATTERN as text only.")
@click.option(
    "--ocr",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    show_default=True,
    help="When to read screenshots. `auto`: those that show a picture, or have no layout.",
)
@json_option
def grep(
    pattern: str, runs: Path, literal: bool, ocr: Literal["auto", "always", "never"], as_json: bool
) -> None:
    """\b
      webwitness grep '$412' runs
      webwitness grep 'order #\\d+' runs

    Print each line of each state in RUNS that has PATTERN, as text or as a regular expression, whatever its
    case: the task, the state, the formats that hold it, whether it was on screen, and the line.
    """
    from webwitness_verifier import grep_runs

    problems: list[str] = []
    matches = grep_runs(pattern, runs, literal=literal, ocr=ocr, on_problem=problems.append)
    if as_json:
        print_json({"matches": [asdict(match) for match in matches], "problems": problems})
    else:
        count = 0
        for match in matches:
            count += 1
            name = one_line(match.task_id) + (f"@{match.repeat}" if match.repeat > 1 else "")
            place = _PLACES.get(match.sight) or str(match.sight).replace("_", " ")
            columns = (
                click.style(name, fg="cyan"),
                f"state {match.state:<2}",
                f"{'+'.join(match.formats) or 'neither':<14}",
                click.style(f"{place:<10}", fg="green" if match.on_screen else "yellow"),
                one_line(match.text),
            )
            click.echo("  ".join(columns))
        if not count:
            print_progress("No state has that pattern.")
    end(problems, 2 if problems else 0)
