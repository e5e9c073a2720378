"""Pass rates by task field, such as site and level."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from webwitness_verifier.results.outcomes import Score, breakage
from webwitness_verifier.results.summary_types import PassRate, PassRateGroup, SummaryRow
from webwitness_verifier.results.types import View, by_view

_USUAL = ("site", "level")


def pass_rates(rows: Sequence[SummaryRow]) -> dict[str, list[PassRateGroup]]:
    """By field, a row for each value, after corrections. The value None is for the tasks without one."""
    tasks = len({row["task_id"] for row in rows})
    fields = [{**row["task_fields"], "repeat": row["repeat"]} for row in rows]
    rates = {}
    for name in sorted(
        {name for each in fields for name in each}, key=lambda name: (name not in _USUAL, name)
    ):
        groups = defaultdict(list)
        for row, each in zip(rows, fields, strict=True):
            value = each.get(name)
            groups[None if value is None else str(value).strip().casefold()].append((value, row))
        # A field that is the same for all tasks, or different for each, such as a note, groups nothing.
        if len(groups) > 1 and (name in (*_USUAL, "repeat") or len(groups) < tasks):
            listed = [_group(members[0][0], [row for _, row in members]) for members in groups.values()]
            rates[name] = sorted(listed, key=lambda group: _order(group["value"]))
    return rates


def _group(value: str | float | None, rows: list[SummaryRow]) -> PassRateGroup:
    def rate(view: View) -> PassRate:
        words = Counter(Score.of(row[view]).word for row in rows)
        passed, failed, undecided = words["pass"], words["fail"], words["undecided"]
        # An undecided run is no pass, here as in a gate.
        judged = passed + failed + undecided
        return {
            "pass": passed,
            "fail": failed,
            "no_verdict": len(rows) - passed - failed,
            "undecided": undecided,
            "rate": passed / judged if judged else None,
        }

    broken = sum(bool(breakage(row["run_status"])) for row in rows)
    return {"value": value, "runs": len(rows), "broken": broken, **by_view(rate)}


def _order(value: object) -> tuple[bool, float, str]:
    """Numbers by size, also where a table gave them as text."""
    text = str(value).casefold()
    return value is None, float(text) if text.replace(".", "", 1).isdecimal() else float("inf"), text
