"""A report does not outlast the results that it shows."""

from pathlib import Path

import pytest

from webwitness_verifier import verify_runs

VERIFY = ("verify", "runs", "--rubrics", "rubrics", "--out", "results")
CORRECT = ("correct", "results", "one", "bags", "--arm=dom", "--verdict=not_met", "--by=Ada", "--reason=No.")
CURRENT, STALE = {"report.html", "criteria.csv"}, {"report.stale.html", "criteria.stale.csv"}


def reports():
    return {path.name for path in Path("results").iterdir() if path.suffix in (".html", ".csv")}


@pytest.mark.parametrize("change", [(*VERIFY, "--dom-scope", "viewport"), ("audit", "results"), CORRECT])
def test_a_change_renames_the_report_until_the_next_one(desk, change):
    desk.verify()
    desk.command("report", "results", "--no-audit")

    assert "report.html is now report.stale.html" in desk.command(*change).stderr
    assert reports() == STALE

    desk.command("report", "results")
    assert reports() == CURRENT


def test_work_that_changes_nothing_leaves_the_report(desk):
    desk.verify()
    desk.command("report", "results")
    for command in (VERIFY, ("audit", "results")):
        assert "report.html" not in desk.command(*command).stderr
    assert reports() == CURRENT


def test_a_verification_that_is_cut_short_renames_it_too(desk):
    def stop(line):
        if "replaced" in line:
            raise BrokenPipeError

    desk.verify()
    desk.command("report", "results")
    with pytest.raises(BrokenPipeError):
        verify_runs("runs", "rubrics", "results", dom_scope="viewport", progress=stop)
    assert reports() == STALE


def test_a_report_that_cannot_be_renamed_is_called_stale(desk):
    desk.verify()
    desk.command("report", "results")
    Path("results/criteria.stale.csv").mkdir()
    assert "criteria.csv is stale" in desk.command(*CORRECT).stderr
