import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from webwitness.files.schema import load_schema, validate
from webwitness_recorder.capture.observer import Observer
from webwitness_verifier import add_correction

FINDINGS = {
    "fare": ("used", "used"),
    "filter": ("used", "used"),
    "bags": ("lost/off_screen", "used"),
    "page": ("lost/url", "used"),
    "meal": ("absent", "absent"),
    "answer": ("used", "used"),
}
BAGS, MEAL = ({"kind": "text", "text": text} for text in ("Bags cost $35", "Meal included"))
ADDRESS = {"kind": "url", "text": "to=Oslo"}
# No screenshot judge can tell this.
USABLE = {"kind": "control", "label": "Nonstop", "state": "enabled"}


def without(words):
    return lambda data: b"\n".join(line for line in data.split(b"\n") if words.encode() not in line)


def test_each_criterion_gets_a_finding_in_files_that_fit_their_schemas(desk):
    assert desk.audit() == FINDINGS
    for path, schema in (("results/one/audit.json", "audit"), ("results/summary.json", "summary")):
        validate(desk.read(path), load_schema("webwitness_verifier", schema), path)


def test_a_citation_gives_the_state_the_quote_the_line_the_box_and_the_place(desk):
    desk.audit()
    rows = desk.rows()
    (lost,) = rows["bags"]["screenshot"]["citations"]
    lines = desk.states[lost["state"]].observation.text.split("\n")
    assert lost["quote"] == "Bags cost $35" == lines[lost["line"] - 1].lstrip("- ")
    assert lost["box"][1] > 2000
    assert lost["place"]["viewport"] == [0, 0, 480, 280]
    assert lost["place"]["box"][1] < lost["place"]["page"][1]
    value, anchor = rows["fare"]["screenshot"]["citations"]
    assert (value["quote"], anchor["quote"], value["sight"]) == ("$412", "Flight 88", "visible")
    x, y, width, height = desk.read("results/one/screenshot.json")["criteria"][0]["citations"][0]["box"]
    assert value["box"][0] < x + width / 2 < value["box"][0] + value["box"][2]
    assert value["box"][1] < y + height / 2 < value["box"][1] + value["box"][3]
    kept = rows["fare"]["dom"]["citations"][0]
    assert kept["quote"] in lines[kept["line"] - 1]
    assert kept["box"] == value["box"]


@pytest.mark.parametrize(
    ("words", "criterion"), [("$412", "fare"), ("Nonstop", "filter"), ("Bags", "bags"), ("url: ", "page")]
)
def test_a_line_taken_out_of_the_observation_is_a_loss_by_compaction(desk, words, criterion):
    desk.rewrite("observation.txt", without(words))
    assert desk.audit() == {**FINDINGS, criterion: (FINDINGS[criterion][0], "lost/compaction")}
    assert desk.totals()["automatic"]["loss"]["dom_page"]["causes"]["compaction"]["count"] == 1


def test_a_line_that_another_state_still_has_is_not_lost(desk):
    desk.rewrite("observation.txt", without("Bags"), states=[1])
    assert desk.audit() == FINDINGS


def test_an_observation_that_admits_a_fault_is_a_failed_capture(desk):
    desk.rewrite("observation.txt", lambda data: data.split(b"\n\n")[0] + b"\nwarning: it came out empty\n\n")
    assert desk.audit()["bags"] == ("lost/off_screen", "lost/capture_failed")


@pytest.mark.parametrize("scope", ["page", "viewport"])
def test_both_dom_scopes_are_counted_whichever_was_judged(desk, scope):
    assert desk.audit(dom_scope=scope)["bags"][1] == {"page": "used", "viewport": "lost/off_screen"}[scope]
    loss = desk.totals()["automatic"]["loss"]
    counts = {name: (row["lost"]["count"], row["lost_without_url"]["count"]) for name, row in loss.items()}
    assert counts == {"screenshot": (2, 1), "dom_page": (0, 0), "dom_viewport": (1, 1)}


def test_several_checks_make_one_finding(desk):
    checks = {
        "address and text": [ADDRESS, BAGS],
        "lost and never there": [BAGS, MEAL],
        "rightly absent": [{**MEAL, "absent": True}],
        "wrongly present": [{**BAGS, "absent": True}],
        "address ruled out": [{"kind": "url", "text": "checkout", "absent": True}],
        "only earlier": [{"kind": "control", "label": "Nonstop", "state": "unchecked", "when": "final"}],
        "struck": [{"kind": "text", "text": "$499"}],
        "wrong answer": [{"kind": "text", "text": "$380"}, {"kind": "answer", "text": "380"}],
        "no checks": [],
    }
    desk.rubric("one", checks)
    assert desk.audit() == {
        "address and text": ("lost/off_screen", "used"),
        "lost and never there": ("absent", "absent"),
        "rightly absent": ("used", "used"),
        "wrongly present": ("lost/off_screen", "used"),
        "address ruled out": ("lost/url", "used"),
        "only earlier": ("absent", "absent"),
        "struck": ("absent", "absent"),
        "wrong answer": ("used", "used"),
        "no checks": ("undetermined", "undetermined"),
    }


@pytest.mark.parametrize(
    ("condition", "found"), [(BAGS, ("lost/off_screen", "used")), (MEAL, ("absent", "absent"))]
)
def test_a_condition_is_evidence_too(desk, condition, found):
    desk.rubric(
        "one", {"c": [{"kind": "text", "text": "$380"}]}, condition="If so.", condition_evidence=[condition]
    )
    assert desk.audit()["c"] == found


@pytest.mark.parametrize("name", ["layout.json.gz", "reference.html.gz"])
@pytest.mark.parametrize("damage", ["deleted", "overwritten", "never stored", "not packed", "other content"])
def test_a_missing_or_damaged_aid_leaves_open_what_depends_on_it(desk, name, damage):
    rehashed = {"never stored": None, "not packed": b"junk", "other content": gzip.compress(b"[1")}
    if damage in rehashed:
        desk.rewrite(name, lambda data: rehashed[damage])
    else:
        for path in Path("runs/one/states").glob(f"*/{name}"):
            path.unlink() if damage == "deleted" else path.write_bytes(b"junk")
    assert desk.audit() == {
        **FINDINGS,
        "filter": ("undetermined", "used"),
        "bags": ("undetermined", "used"),
        "meal": ("undetermined", "undetermined"),
    }
    assert name in desk.rows()["bags"]["screenshot"]["reason"]
    assert desk.totals()["automatic"]["findings"]["screenshot"]["undetermined"] == 3


def test_a_layout_of_another_page_is_damage_too(desk):
    short = (
        b'{"title": "", "events": [], "viewport": [9, 9], "scroll": [0, 0], "page": [9, 9], "boxes": [[1]]}'
    )
    desk.rewrite("layout.json.gz", lambda data: gzip.compress(short))
    assert desk.audit()["bags"] == ("undetermined", "used")


@pytest.mark.parametrize(("name", "arm"), [("screenshot.png", 0), ("observation.txt", 1)])
def test_a_format_that_was_not_recorded_loses_nothing(desk, name, arm):
    desk.rewrite(name, lambda data: None)
    found = desk.audit()
    assert {sides[arm] for sides in found.values()} == {"not_recorded"}
    assert [sides[1 - arm] for sides in found.values()] == [sides[1 - arm] for sides in FINDINGS.values()]
    lost = desk.totals()["automatic"]["loss"][("screenshot", "dom_page")[arm]]["lost"]
    assert lost == {"count": 0, "of": 0, "rate": None, "interval": None}


def test_a_fact_in_a_state_without_a_screenshot_is_not_a_screenshots_loss(desk):
    desk.rewrite("screenshot.png", lambda data: None, states=[1])
    assert desk.audit()["filter"] == ("not_recorded", "used")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("results/one/dom.json", "no such file"),
        ("runs/one/states/000/observation.txt", "no such file"),
    ],
)
def test_a_missing_input_is_named_and_the_rest_is_audited(desk, path, message):
    desk.add("two")
    desk.verify()
    Path(path).unlink()
    (error,) = [
        line for line in desk.command("audit", "results", code=2).stderr.splitlines() if "Error" in line
    ]
    assert message in error
    assert Path(path).name in error
    assert desk.totals()["tasks"] == 1
    assert [row["task_id"] for row in desk.read("results/summary.json")["left_out"]] == ["one"]


@pytest.mark.parametrize("gone", [["runs"], ["rubrics"], ["runs", "rubrics"]])
def test_results_without_their_runs_get_one_error_and_keep_their_totals(desk, gone):
    desk.add("two")
    desk.add("three")
    desk.audit()
    summary = desk.read("results/summary.json")
    for path in gone:
        shutil.rmtree(path)

    for command in ("audit", "report"):
        (error,) = desk.command(command, "results", code=2).stderr.splitlines()
        assert "is missing, and so are 2 more" in error
        assert desk.read("results/summary.json") == summary
    add_correction("results", "two", "bags", "dom", by="Ada", reason="Seen.", finding="absent")
    assert (desk.totals()["tasks"], desk.totals()["corrections"]["applied"]) == (3, 1)


def test_what_verify_refused_stays_in_the_summary_through_an_audit_and_a_correction(desk):
    desk.add("two")
    Path("rubrics/two.json").unlink()
    desk.command("verify", "runs", "--rubrics", "rubrics", "--out", "results", code=2)
    (refused,) = desk.read("results/summary.json")["left_out"]

    assert "the rubric of task 'two' is missing" in desk.command("report", "results", code=2).stderr
    add_correction("results", "one", "bags", "dom", by="Ada", reason="Seen.", finding="absent")

    assert desk.read("results/summary.json")["left_out"] == [refused]


def test_a_run_that_changed_since_verify_is_refused(desk):
    desk.verify()
    desk.rewrite("observation.txt", without("Bags"))
    assert "verify again" in desk.command("audit", "results", code=2).stderr


@pytest.mark.parametrize(("folder", "message"), [("nowhere", "no such folder"), ("runs", "holds no results")])
def test_a_folder_without_results_is_bad_input(desk, folder, message):
    assert message in desk.command("audit", folder, code=2).stderr


def test_a_later_verify_keeps_the_totals_that_hold_and_drops_the_others(desk):
    desk.add("two")
    desk.audit()
    totals = desk.totals()
    desk.verify()
    assert desk.totals() == totals
    desk.rubric("two", {"bags": [BAGS]})
    desk.verify()
    assert (desk.totals()["criteria"], desk.totals()["not_audited"]) == (6, ["two"])
    assert not Path("results/two/audit.json").exists()
    desk.verify(dom_scope="viewport")
    assert desk.totals() is None


def test_the_terminal_gives_the_totals_and_keeps_markup_as_text(desk):
    desk.add("two", {"[red]x[/red]\x1b[2J": [BAGS]})
    desk.verify()
    output = desk.command("audit", "results").stdout
    assert "[red]x[/red]\\x1b[2J" in output
    (row,) = [line.split() for line in output.splitlines() if line.startswith("Without url")]
    assert row[2:4] == ["2", "28.6%"]
    assert [(row["task_id"], row["criterion"][:4]) for row in desk.totals()["disagreements"]] == [
        *(("one", name) for name in ("bags", "page")),
        ("two", "[red"),
    ]


def test_the_terminal_lists_each_kind_under_its_own_heading_and_only_counts_the_addresses(desk):
    seats = {"kind": "text", "text": "Seats are given"}
    checks = {f"address{n}": [ADDRESS] for n in range(13)} | {f"bags{n}": [BAGS] for n in range(6)}
    desk.rubric("one", {**checks, "seats": [seats], "open": [], "filter": [USABLE]})
    desk.rewrite("observation.txt", without("Seats"))
    desk.verify()
    output = desk.command("audit", "results").stdout
    assert re.findall(r"(?m)^(?:one  \w+|Criteria .*|Verifier .*|13 criteria need)", output) == [
        "Criteria whose evidence was lost (5 of 7)",
        *(f"one  {name}" for name in ("bags0", "seats", "bags1", "bags2", "bags3")),
        "Verifier mistakes, and other disagreements of the arms",
        "one  filter",
        "Criteria of which the audit cannot tell",
        "one  open",
        "13 criteria need",
    ]
    assert desk.command("audit", "results", "--explain").stdout.count("lost: url") == 13


def test_moved_folders_are_audited_alike_with_no_browser_and_no_ocr_engine(desk, tmp_path_factory):
    desk.audit()
    moved = shutil.copytree(".", tmp_path_factory.mktemp("elsewhere") / "moved")
    (moved / "results/one/audit.json").unlink()
    code = "import sys; sys.modules.update(playwright=None, rapidocr=None)\n"
    code += "from webwitness.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, "audit", moved / "results"], check=True, capture_output=True)
    assert desk.read(moved / "results/one/audit.json") == desk.read("results/one/audit.json")


async def test_what_the_browser_draws_in_its_own_words_is_only_in_the_pixels(desk, page):
    await page.set_viewport_size({"width": 320, "height": 80})
    await page.set_content('<input type="date" value="2026-03-14" style="font: 24px sans-serif">')
    checks = {"date": [{"kind": "text", "regex": r"03/14/2026|14[./]03[./]2026"}]}
    desk.add("date", checks, states=[await (await Observer.of(page)).capture()])
    assert desk.audit("date")["date"][1] == "lost/pixels_only"
    assert "is drawn in screenshot 0" in desk.rows("date")["date"]["screenshot"]["reason"]


async def test_text_that_is_laid_out_only_when_scrolled_to_is_off_screen(desk, page):
    await page.set_viewport_size({"width": 480, "height": 280})
    await page.set_content('<div style="margin-top: 6000px; content-visibility: auto"><p>Bags cost $35</div>')
    desk.add("lazy", {"bags": [BAGS]}, states=[await (await Observer.of(page)).capture()])
    assert desk.audit("lazy") == {"bags": ("lost/off_screen", "used")}
