"""What a rubric makes of the widgets in cases/, and what typing into an editor leaves behind."""

import re
from pathlib import Path

import pytest

from tests.support.cases import judged

CASES = {
    name: (html, text)
    for path in (Path(__file__).parent / "cases").glob("*.txt")
    for name, html, text in re.findall(
        r"(?ms)^=== (.*?)\n(.*?)\n---\n(.*?)(?=^=== |\Z)", path.read_text("utf-8")
    )
}
SELECT = "a select's value is the text in its box"
CAPTIONS = "fields go by the words before them"
STARS = "a yellow star among grey ones"
EDITOR = """<div style="position:relative;font-family:monospace;height:90px;cursor:text">
<textarea aria-label=Code style="position:absolute;opacity:0"></textarea><div id=lines></div></div>
<script>document.querySelector('textarea').oninput = ({target}) =>
  lines.innerHTML = `<pre class=token-error>${target.value}</pre>`</script>"""


@pytest.mark.parametrize(
    ("case", "check", "verdict"),
    [
        (SELECT, {"label": "Priority", "value": "Low"}, "met"),
        (SELECT, {"label": "Priority", "value": "High"}, "not_met"),
        (CAPTIONS, {"label": "Payment method", "value": "Visa"}, "met"),
        (CAPTIONS, {"label": "Alert level", "value": "4"}, "met"),
        (CAPTIONS, {"label": "Alert level", "value": "3"}, "not_met"),
        (CAPTIONS, {"label": "To airport", "value": "JFK"}, "met"),
        (
            "a filled field keeps its placeholder as a name",
            {"label": "Start date", "value": "2026-03-10"},
            "met",
        ),
        ("the live value beats a stale ARIA one", {"label": "For", "value": "5"}, "not_met"),
        ("a rating has a value", {"label": "Service", "value": "4"}, "met"),
        ("a rating has a value", {"label": "Service", "value": "3"}, "not_met"),
        ("a meter that takes clicks has an id", {"label": "Load", "value": "15"}, "met"),
        ("a sort chevron", {"label": "Price", "state": "descending"}, "met"),
        ("a sort chevron", {"label": "Price", "state": "ascending"}, "not_met"),
        ("an editor's formats", {"label": "Sprint 12", "state": "heading"}, "met"),
        ("an editor's formats", {"label": "Feb 3", "state": "bold"}, "met"),
        ("an editor's formats", {"label": "Fix bugs", "state": "italic"}, "not_met"),
        ("unread mail is bold", {"label": "Ada", "state": "bold"}, "met"),
        ("unread mail is bold", {"label": "Bob", "state": "bold"}, "unverifiable"),
        (STARS, {"label": "Star", "near": "Bob", "state": "yellow"}, "met"),
        (STARS, {"label": "Star", "near": "Ada", "state": "yellow"}, "not_met"),
    ],
)
def test_a_control_check_reads_a_widget(case, check, verdict):
    assert judged(CASES[case][1], kind="control", **check).verdict == verdict


def test_the_example_beside_an_editor_does_not_stand_for_its_formats():
    text = CASES["an editor without formats"][1]
    assert judged(text, kind="control", label="Sprint 12", state="heading").verdict != "met"


@pytest.mark.parametrize(
    "html",
    [
        EDITOR,
        "<div><div contenteditable aria-label=Code oninput='parentNode.className = innerText'></div></div>",
    ],
)
async def test_typing_in_an_editor_is_its_value_and_no_event(load, page, html):
    observer = await load(html)
    await observer.capture()
    await page.focus("[aria-label=Code]")
    await page.keyboard.type("let a", delay=30)
    await page.keyboard.press("Backspace")
    await page.keyboard.type("b")
    observation = (await observer.capture()).observation
    assert observation.events == []
    assert [line.content for line in observation.lines] == ['[1 textbox "Code" = "let b" focused]']


async def test_the_reference_holds_what_was_read_from_styles_and_positions(load):
    html = "".join(CASES[name][0] for name in (SELECT, "a rating has a value", STARS, "a sort chevron"))
    reference = (await (await load(html)).capture()).reference
    text = reference if isinstance(reference, str) else reference.decode()
    facts = ['ww-value="Low"', 'ww-label="Service" ww-value="4"', 'ww-looks="yellow"', 'ww-sort="descending"']
    assert [fact for fact in facts if fact not in text] == []
