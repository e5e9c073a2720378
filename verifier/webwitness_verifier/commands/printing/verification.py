"""Showing a verification in the terminal."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from webwitness.terminal import console, one_line
from webwitness_verifier.commands.printing.look import (
    VIEW_NAMES,
    narrow_console,
    plain_table,
    print_caveats,
    print_left_out,
)
from webwitness_verifier.evidence.arms import ARMS
from webwitness_verifier.results.combining import decided_from
from webwitness_verifier.results.outcomes import OUTCOMES, Score, answer_word
from webwitness_verifier.results.summary_types import PassRate, PassRateGroup, SummaryRow
from webwitness_verifier.results.types import (
    VIEWS,
    ArmScore,
    Comparison,
    ReviewedCriterion,
    ReviewedSide,
    StandingCorrection,
    View,
)
from webwitness_verifier.verify.answer_only import AnswerVerification
from webwitness_verifier.verify.batch import Spending
from webwitness_verifier.verify.estimate import Estimate
from webwitness_verifier.verify.verifying import Verification

Remarks = dict[str, dict[View, tuple[str, str]]]

# The table says all there is to say of these.
_PLAIN = ("scored", "pending", "skipped")
_EXPLAINED_TASKS = 10
_SHOWN_GROUPS = 20
_STYLES = {
    **dict.fromkeys(("pass", "met"), "green"),
    **dict.fromkeys(("fail", "not_met", "error"), "red"),
    **dict.fromkeys(("undecided", "unverifiable", "partial", "pending", "plausible"), "yellow"),
}


def print_verification(verification: Verification, *, explain: bool = False) -> None:
    """Print the table, and why criteria failed or the arms differ. `explain` gives every reason."""
    out = narrow_console()
    rows = verification.rows
    if rows:
        out.print(_overview(rows))
    explained = 0
    for name in rows:
        result = verification.result(name)
        comparison, criteria = result.comparison, result.criteria
        notable = [criterion for criterion in criteria if explain or _is_notable(criterion)]
        remarks = _remarks(verification, name, comparison, explain)
        if not notable and not remarks and all(comparison[arm]["status"] in _PLAIN for arm in ARMS):
            continue
        if explained == _EXPLAINED_TASKS and not explain:
            out.print("\nMore tasks have failures or differences: --explain shows them all.")
            break
        explained += 1
        _print_reasons(out, name, comparison, notable, remarks)
    _print_pass_rates(out, verification.summary["pass_rates"])
    _print_totals(out, verification)
    _print_spending(out, verification.spending, verification.statuses)


def print_answers(done: AnswerVerification) -> None:
    out = narrow_console()
    rows = [row for row in done.summary["tasks"] if row["name"] in done.work]
    table = plain_table("Task", "Answer", "Why")
    for row in rows:
        why = one_line(row["reasoning"] or row["reason"] or "")
        table.add_row(Text(one_line(row["name"])), _word(answer_word(row)), Text(why))
    totals = done.summary["totals"]
    if rows:
        out.print(table)
        counts = ", ".join(f"{count} {word}" for word, count in totals.items() if count and word != "tasks")
        out.print(
            f"\nOf {totals['tasks']} in this folder: {counts}. These verdicts rest on no page evidence."
        )
    print_left_out(out, [(row["name"], row["reason"]) for row in done.summary["left_out"]])
    out.print(f"Results: {one_line(done.folder)}", soft_wrap=True)
    _print_spending(out, done.spending, [row["status"] for row in rows])


def print_estimate(estimate: Estimate) -> None:
    out = console()
    out.print(f"Runs to judge: {estimate.due}. Runs with results to reuse: {estimate.reused}.")
    if not estimate.parts:
        out.print("No model would be called.")
        return
    priced = estimate.usage.cost is not None
    table = plain_table("", "Calls", "Tokens in", "Tokens out", *["Cost"] * priced)
    names = {"screenshot": "Screenshot", "dom": "DOM", "both": "Both arms", "answer": "Answers", "": "Total"}
    for payer, usage in {**estimate.parts, "": estimate.usage}.items():
        numbers = (f"{count:,}" for count in (usage.calls, usage.input_tokens, usage.output_tokens))
        table.add_row(names[payer], *numbers, *[f"${usage.cost or 0:,.2f}"] * priced)
    for column in table.columns[1:]:
        column.justify = "right"
    out.print(table)
    out.print("An estimate. Retries, searches and a model's thinking add to it; cached replies take from it.")
    if not priced:
        out.print("--price IN,OUT adds the cost.")


def _print_spending(out: Console, spending: Spending, statuses: Collection[str]) -> None:
    if spending.waiting:
        folder = spending.waiting[0].parent
        for request in spending.waiting:
            if (request / "problem.txt").exists():
                out.print(f"A reply cannot be used: see {one_line(request / 'problem.txt')}", soft_wrap=True)
        count = f"{len(spending.waiting)} request{'s wait' if spending.waiting[1:] else ' waits'}"
        how = f"Reply as {one_line(folder / 'README.md')} says, then run this command again."
        out.print(f"{count} in {one_line(folder)}. {how}", soft_wrap=True)
        return
    if spending.usage.calls:
        out.print(f"Spent: {spending.usage}", soft_wrap=True)
    if "pending" in statuses:
        out.print("The budget is spent. Run this command again to go on: no reply is paid for twice.")


def _overview(rows: dict[str, SummaryRow]) -> Table:
    table = plain_table("Task")
    for heading in (*VIEW_NAMES.values(), "Criteria that differ"):
        table.add_column(heading, overflow="fold", min_width=10)
    for name, row in rows.items():
        task = Text(one_line(name))
        if row["run_status"] != "finished":
            task.append(f" (run: {row['run_status']})", "dim")
        if "automatic" in row:
            task.append(" (corrected)", "cyan")
        differing = Text(one_line(", ".join(row["disagreements"])))
        table.add_row(task, *(_score(row[view]) for view in VIEWS), differing)
    return table


def _score(side: ArmScore) -> Text:
    if side["status"] != "scored":
        return _word(side["status"])
    score = "" if side["process_score"] is None else f"{side['process_score']:.0%}"
    outcome = _word(OUTCOMES[side["outcome"]])
    outcome.pad_right(len("undecided") - len(outcome))
    return outcome + Text(f" {score:>4}", "default")


def _word(word: str) -> Text:
    return Text(word.replace("_", " "), _STYLES.get(word, "dim"))


def _is_notable(criterion: ReviewedCriterion) -> bool:
    return criterion["combined"]["source"] == "correction" or any(
        criterion[arm]["verdict"] not in ("met", None) or _corrections(criterion[arm]) for arm in ARMS
    )


def _corrections(side: ReviewedSide) -> list[StandingCorrection]:
    return [row for row in side["corrections"] if row["status"] == "applied" and "verdict" in row]


def _verdict(side: ReviewedSide) -> tuple[str, str]:
    """The verdict that stands, and why."""
    for row in _corrections(side)[-1:]:
        return row["verdict"], f"Corrected by {row['by']}: {row['reason']}"
    return side["verdict"] or "", side["reason"] or ""


def _remarks(verification: Verification, name: str, comparison: Comparison, explain: bool) -> Remarks:
    """What a model judge says besides its verdicts."""
    remarks: Remarks = defaultdict(dict)
    combined = comparison["combined"]
    said = [comparison[arm].get(field) for arm in ARMS for field in ("reason", "outcome_reason")]
    if combined["reason"] and combined["reason"] not in said:
        remarks["Outcome"]["combined"] = Score.of(combined).word, combined["reason"]
    for arm in (arm for arm in ARMS if "outcome_reason" in comparison[arm]):
        result = verification.arm(name, arm)
        if explain or not result["outcome"]:
            remarks["Outcome"][arm] = OUTCOMES[result["outcome"]], result["outcome_reason"]
        if failure := result["first_failure"]:
            step = f"step {failure['step']}" if failure["step"] else ""
            remarks["First failure"][arm] = step, f"{failure['group'].replace('_', ' ')}: {failure['reason']}"
        if effects := result["side_effects"]:
            remarks["Side effects"][arm] = "", " ".join(effect["description"] for effect in effects)
        for doubt in (row for row in result["task_validity"] if row["verdict"] != "valid"):
            remarks["The task"][arm] = doubt["verdict"], doubt["reason"]
    return remarks


def _print_reasons(
    out: Console, name: str, comparison: Comparison, criteria: list[ReviewedCriterion], remarks: Remarks
) -> None:
    out.print()
    out.print(Text(one_line(name), "bold"))
    unscored: dict[View, tuple[str, str]] = {
        arm: (comparison[arm]["status"], comparison[arm]["reason"] or "")
        for arm in ARMS
        if comparison[arm]["status"] not in ("scored", "skipped")
    }
    if unscored:
        out.print(_reasons(unscored))
    for criterion in criteria:
        optional = "" if criterion["required"] else " (not required)"
        title = Text.assemble(
            (one_line(criterion["id"]), "cyan"), ": ", one_line(criterion["criterion"]), optional
        )
        out.print(Padding(title, (0, 0, 0, 2), expand=False))
        sides: dict[View, tuple[str, str]] = {arm: _verdict(criterion[arm]) for arm in ARMS}
        decision = criterion["combined"]
        if decision["judge"] not in (None, comparison["judge"]):
            sides = {
                "combined": (decision["verdict"] or "", f"By {decision['judge']}: {decision['reason']}"),
                **sides,
            }
        elif decision["source"] == "correction" and not any(_corrections(criterion[arm]) for arm in ARMS):
            sides = {"combined": (decision["verdict"] or "", decision["reason"] or ""), **sides}
        elif {word for word, _ in sides.values() if word} != {decision["verdict"]}:
            sides = {"combined": (decision["verdict"] or "", decided_from(decision)), **sides}
        out.print(_reasons({arm: side for arm, side in sides.items() if side[0]}))
    for heading, said in remarks.items():
        out.print(f"  {heading}")
        out.print(_reasons(said))


def _reasons(sides: Mapping[View, tuple[str, str]]) -> Padding:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(width=len("Screenshot"), style="dim")
    grid.add_column(width=len("not applicable"))
    grid.add_column(overflow="fold")
    same = "dom" in sides and sides["dom"] == sides.get("screenshot")
    for view, (word, reason) in sides.items():
        if not (same and view == "screenshot"):
            name = "Both" if same and view == "dom" else VIEW_NAMES[view]
            grid.add_row(name, _word(word), Text(one_line(reason)))
    return Padding(grid, (0, 0, 0, 4), expand=False)


def _print_pass_rates(out: Console, rates: Mapping[str, Sequence[PassRateGroup]]) -> None:
    table = plain_table("Pass rate by", "", *VIEW_NAMES.values())
    for name, groups in rates.items():
        if len(groups) > _SHOWN_GROUPS:
            table.add_row(Text(one_line(name)), f"{len(groups)} values: see summary.json")
            continue
        for number, group in enumerate(groups):
            value = "(none)" if group["value"] is None else one_line(group["value"])
            table.add_row(
                Text("" if number else one_line(name)),
                Text(value),
                *(_rate(group[view], group["broken"]) for view in VIEWS),
            )
    if rates:
        out.print()
        out.print(table)


def _rate(side: PassRate, broken: int) -> str:
    undecided, rate = side["undecided"], []
    if side["rate"] is not None:
        said = f"{side['rate']:>4.0%} of {side['pass'] + side['fail'] + undecided}"
        rate = [f"{said} ({undecided} undecided)" if undecided else said]
    beside = {"not judged": side["no_verdict"] - undecided - broken, "in error": broken}
    return ", ".join(rate + [f"{count} {words}" for words, count in beside.items() if count])


def _print_totals(out: Console, verification: Verification) -> None:
    totals = verification.summary["totals"]
    if totals["tasks"]:
        out.print()
        if earlier := totals["tasks"] - len(verification.rows):
            out.print(f"With {earlier} more from earlier in this folder:")
        for view in VIEWS:
            counts = {name: count for name, count in totals[view].items() if name != "mean_process_score"}
            parts = [f"{count} {name.replace('_', ' ')}" for name, count in counts.items() if count]
            out.print(f"{VIEW_NAMES[view] + ':':<12}{', '.join(parts)}")
        rows = [
            row
            for row in verification.summary["tasks"]
            if all(row[arm]["status"] == "scored" for arm in ARMS)
        ]
        if compared := sum(row["criteria"] for row in rows):
            differing = sum(len(row["disagreements"]) for row in rows)
            out.print(f"The arms differ on {differing} of {compared} criteria.")
    print_caveats(out, verification.summary)
    out.print(f"Results: {one_line(verification.folder)}", soft_wrap=True)
