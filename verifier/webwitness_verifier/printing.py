"""The look that the verifier's terminal output shares."""

from rich import box
from rich.console import Console
from rich.table import Table

from webwitness.terminal import console

ARM_NAMES = {"screenshot": "Screenshot", "dom": "DOM"}

_WIDTH = 100


def narrow_console() -> Console:
    """Reasons are prose, which is hard to read in long lines."""
    out = console()
    out.width = min(out.width, _WIDTH)
    return out


def plain_table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table
