"""`webwitness demo`."""

from pathlib import Path

import click

from webwitness.cli.options import browser_option


@click.command(short_help="Record, verify, audit and report on a small built-in site.")
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The folder for the files (default webwitness-demo). One that holds files gets a new folder inside.",
)
@browser_option
@click.option("--open", "open_report", is_flag=True, help="Open the report in your browser at the end.")
def demo(out: Path | None, browser: str | None, open_report: bool) -> None:
    """\b
      webwitness demo --open

    Serve a small fare search on this machine, record a right attempt and two wrong ones, verify each from
    screenshots and from DOM text, audit what each format lost, and write the report. It needs no key and no
    network.
    """  # fmt: skip
    from webwitness.demo import run_demo

    run_demo(out, browser=browser, open_report=open_report)
