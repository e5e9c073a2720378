import json
from pathlib import Path

from click.testing import CliRunner

from tests.support.manual import ROOT, blocks, missing_lines
from webwitness.cli import main


def test_the_demo_ends_in_a_report_with_a_loss_in_each_format_and_spares_an_earlier_demo(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    # Neither of the user's settings may reach the demo.
    monkeypatch.setenv("WEBWITNESS_JUDGE", f"handoff:{tmp_path / 'asked'}")
    monkeypatch.setenv("WEBWITNESS_LIMIT", "1")
    Path("webwitness-demo").mkdir()
    Path("webwitness-demo/tasks.json").write_text("mine")

    result = CliRunner().invoke(main, ["demo"])

    assert result.exit_code == 0, result.output
    assert Path("webwitness-demo/tasks.json").read_text() == "mine"
    folder = Path("webwitness-demo-2").resolve()
    assert f"The files are in {folder}" in result.stdout
    compared = {
        path.parent.name: json.loads(path.read_bytes()) for path in folder.glob("results/*/comparison.json")
    }
    assert {name: both["dom"]["outcome"] for name, both in compared.items()} == {
        "right": True,
        "forgot-filter": False,
        "old-price": False,
    }
    met = {
        arm: [row["id"] for row in compared["right"]["criteria"] if row[arm]["verdict"] == "met"]
        for arm in ("screenshot", "dom")
    }
    assert met == {"screenshot": ["filter", "fare", "promo"], "dom": ["filter", "fare", "bag"]}
    audit = json.loads((folder / "results/right/audit.json").read_bytes())
    lost = {
        (row["id"], arm, row[arm]["cause"])
        for row in audit["criteria"]
        for arm in ("screenshot", "dom")
        if row[arm]["finding"] == "lost"
    }
    assert lost == {("bag", "screenshot", "off_screen"), ("promo", "dom", "pixels_only")}
    report = folder / "results/report.html"
    assert result.stdout.rstrip().endswith(report.as_uri())
    assert "Screenshots lost the evidence for <em>2</em> of 12" in report.read_text("utf-8")
    assert len(result.output.splitlines()) <= 50
    excerpt = next(block for block in blocks(ROOT / "README.md") if block.label == "demo")
    assert missing_lines(excerpt.text, result.stdout) == []
    # The demo has called these in this process.
    for name in ("record", "rubric", "verify", "audit", "report"):
        assert CliRunner().invoke(main, [name, "-h"]).exit_code == 0, name
