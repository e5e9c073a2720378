"""`webwitness audit` and `webwitness correct`."""

from pathlib import Path
from typing import Literal

import click

from webwitness.cli.options import PATH, json_option
from webwitness.terminal import one_line, print_json, print_progress
from webwitness_verifier.commands.ending import end

_FINDINGS = ["used", "missed", "lost", "absent", "not_recorded", "undetermined"]
_VERDICTS = ["met", "partial", "not_met", "unverifiable", "not_applicable"]


@click.command(short_help="Say where evidence was lost, in which format, and why.")
@click.argument("results", type=PATH)
@click.option("--explain", is_flag=True, help="Give the finding for every criterion of every task.")
@json_option
def audit(results: Path, explain: bool, as_json: bool) -> None:
    """\b
      webwitness audit results

    For each criterion in RESULTS and each format, find whether the page had the facts, whether the format
    kept them, and whether the verdict follows them. It writes audit.json for each task, and the totals into
    summary.json. It needs no browser and no model.
    """
    from webwitness_verifier import audit_results, print_audit

    done = audit_results(results, progress=print_progress)
    if as_json:
        print_json({**done.summary, "problems": done.problems, "warnings": done.warnings})
    else:
        print_audit(done, explain=explain)
    for warning in done.warnings:
        print_progress(f"Warning: {warning}")
    end(done.problems, done.exit_code)


@click.command(short_help="Overrule a finding or a verdict, with a name and a reason.")
@click.argument("results", type=PATH)
@click.argument("task")
@click.argument("criterion")
@click.option("--arm", required=True, type=click.Choice(["screenshot", "dom"]), help="The arm to correct.")
@click.option("--finding", type=click.Choice(_FINDINGS), help="The right finding.")
@click.option("--cause", help="Its cause, for `lost` and `missed`.")
@click.option("--verdict", type=click.Choice(_VERDICTS), help="The right verdict.")
@click.option("--points", type=float, help="Its points, for `partial`.")
@click.option(
    "--by", required=True, metavar="NAME", envvar="WEBWITNESS_REVIEWER", show_envvar=True, help="Who says so."
)
@click.option("--reason", required=True, help="Why.")
@json_option
def correct(
    results: Path,
    task: str,
    criterion: str,
    arm: Literal["screenshot", "dom"],
    finding: str | None,
    cause: str | None,
    verdict: str | None,
    points: float | None,
    by: str,
    reason: str,
    as_json: bool,
) -> None:
    """\b
      webwitness correct results nonstop fare --arm screenshot --finding lost --cause covered \\
          --by Ada --reason "The chat bubble hides the last digit."

    Add a correction of one CRITERION of one TASK to RESULTS/corrections.json, which no rerun changes. The
    totals then give both figures. A later correction replaces an earlier one; to take one back, delete it
    from the file.
    """
    from webwitness_verifier import add_correction

    changes = {"finding": finding, "cause": cause, "verdict": verdict}
    stored = add_correction(
        results, task, criterion, arm, by=by, reason=reason, points=points, progress=print_progress, **changes
    )
    if as_json:
        print_json(stored)
    else:
        now = ", ".join(filter(None, (verdict, finding, cause)))
        click.echo(
            one_line(f"{task}, {criterion}, {arm}: now {now}. Saved in {results / 'corrections.json'}")
        )
