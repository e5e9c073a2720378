"""The look that the verifier's terminal output shares."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from webwitness.runs.reading import run_name
from webwitness.terminal import console, one_line
from webwitness_verifier.results.storage import Json

ARM_NAMES = {"screenshot": "Screenshot", "dom": "DOM"}

_WIDTH = 100
_NAMED = 5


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


def print_caveats(out: Console, summary: Json) -> None:
    """What a summary's figures do not hold, and what corrections did to them."""
    corrections, left_out = summary.get("corrections", {}), summary["left_out"]
    if applied := corrections.get("applied"):
        out.print(f"Corrections applied: {applied}. An arrow leads to the corrected count.")
        for arm, name in ARM_NAMES.items():
            before, after = summary["automatic"][arm], summary["totals"][arm]
            if words := [word for word in ("pass", "fail", "undecided") if before[word] != after[word]]:
                out.print(
                    f"{name} outcomes: "
                    + ", ".join(f"{word} {before[word]} → {after[word]}" for word in words)
                )
    for row in corrections.get("stale", ()):
        name = run_name(row["task_id"], row.get("repeat", 1))
        line = f"Stale correction, not applied: {name}, {row['criterion']}, {row['arm']}: {row['note']}."
        out.print(Text(one_line(line), "yellow"))
    if left_out:
        more = f" The summary has all {len(left_out):,} reasons." if left_out[_NAMED:] else ""
        out.print(Text(f"Tasks left out: {len(left_out):,}.{more}", "yellow"))
    for row in left_out[:_NAMED]:
        out.print(one_line(f"  {row.get('task_id') or row['name']}: {row['reason']}"), soft_wrap=True)
