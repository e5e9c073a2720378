"""`webwitness report`."""

from pathlib import Path

import click

from webwitness.cli.options import PATH, json_option
from webwitness.terminal import one_line, print_json, print_progress
from webwitness_verifier.commands.ending import end


@click.command(short_help="Write report.html and criteria.csv, or one file to send.")
@click.argument("results", type=PATH)
@click.option(
    "--bundle",
    type=PATH,
    metavar="FILE",
    help="Write one file that needs no other instead: NAME.html, or NAME.zip for many runs.",
)
@click.option(
    "--task",
    "tasks",
    multiple=True,
    metavar="ID",
    help="Put only this task in the bundle. It may be a pattern such as 'shop-*', and may be repeated.",
)
@click.option("--no-audit", is_flag=True, help="Do not audit results that lack an audit.")
@click.option("--open", "launch", is_flag=True, help="Open the report in your browser.")
@json_option
def report(
    results: Path, bundle: Path | None, tasks: tuple[str, ...], no_audit: bool, launch: bool, as_json: bool
) -> None:
    """\b
      webwitness report results --open
      webwitness report results --bundle send.html --task nonstop

    Write RESULTS/report.html, which opens from disk with no server and no network, and RESULTS/criteria.csv.
    The report shows loss by cause, and each verdict beside the screenshot and the text that it cites. Results
    that have not been audited are audited first.
    """
    import webbrowser

    from webwitness_verifier import write_report

    done = write_report(results, bundle=bundle, tasks=tasks, audit=not no_audit, progress=print_progress)
    if as_json:
        paths = {"path": str(done.path), "csv": done.csv and str(done.csv)}
        print_json({**paths, "tasks": done.tasks, "unfinished": done.unfinished, "problems": done.problems})
    elif done.csv:
        click.echo(f"Report:   {one_line(done.path)}\nCriteria: {one_line(done.csv)}")
    else:
        click.echo(f"Bundle: {one_line(done.path)} ({done.path.stat().st_size / 1e6:.1f} MB)")
    for line in done.left_out:
        print_progress(line)
    if launch and not webbrowser.open(done.path.resolve().as_uri()):
        print_progress("Found no browser to open it with.")
    if done.unfinished:
        print_progress(f"Tasks that are pending or ended in error: {done.unfinished}.")
    end(done.problems, done.exit_code)
