"""Real pages, real screenshots and real OCR."""

from pathlib import Path

import pytest

from tests.support.cases import judged
from webwitness.files.disk import sha256
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.evidence.ocr.ocr import keeping_ocr

PAGES = Path(__file__).parents[1] / "pages"


@pytest.fixture(scope="module")
async def shots(browser):
    page = await browser.new_page(viewport={"width": 1280, "height": 800})
    taken = {}
    for path in PAGES.glob("*.html"):
        await page.set_content(path.read_text(encoding="utf-8"))
        data = await page.screenshot()
        taken[path.stem] = Screenshot(path, data, sha256(data))
    await page.close()
    return taken


def seen(shot, **check):
    return judged(shot, arm="screenshot", **check)


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("cards", "$120", "met"),
        ("cards", "$12", "not_met"),
        ("cards", "$150", "not_met"),
        ("cards", "Late checkout", "not_met"),
        ("cards", "a short walk from the harbour and the opera", "met"),
        ("tables", "$499", "not_met"),
        ("tables", "$412", "met"),
        ("form", "Dose 103", "not_met"),
        ("form", "Dose 10³", "met"),
        ("form", "Terms of travel", "met"),
        ("form", "Far below", "not_met"),
    ],
)
def test_a_text_check_sees_what_is_drawn_and_not_struck(shots, name, text, verdict):
    assert seen(shots[name], text=text).verdict == verdict


@pytest.mark.parametrize(
    ("name", "text", "near", "verdict"),
    [
        ("cards", "$120", "Hotel Bristol", "met"),
        ("cards", "Free cancellation", "Hotel Bristol", "met"),
        ("cards", "Top pick", "Hotel Continental", "met"),
        ("cards", "$185", "Hotel Bristol", "not_met"),
        ("cards", "$120", "Hotel Continental", "not_met"),
        ("cards", "Free cancellation", "Hotel Continental", "not_met"),
        ("cards", "$31", "Kettle", "met"),
        ("cards", "In stock", "Kettle", "met"),
        ("cards", "$47", "Kettle", "not_met"),
        ("cards", "In stock", "Toaster", "not_met"),
        ("cards", "Sold out", "Kettle", "not_met"),
        ("cards", "$64", "Blender", "met"),
        ("cards", "$64", "Kettle", "not_met"),
        ("cards", "$72", "Museum pass", "met"),
        ("cards", "Guided", "Museum pass", "met"),
        ("cards", "$95", "Museum pass", "not_met"),
        ("cards", "Guided", "Fjord cruise", "not_met"),
        ("cards", "$26", "Lunch", "met"),
        ("cards", "$14", "Lunch", "not_met"),
        ("cards", "$38", "Lunch", "not_met"),
        ("shelf", "$7.50", "Enamel mug", "met"),
        ("shelf", "Sold out", "Enamel mug", "met"),
        ("shelf", "$18.00", "Enamel mug", "not_met"),
        ("shelf", "Sold out", "Trail kettle", "not_met"),
        ("tables", "$412", "Flight 88", "met"),
        ("tables", "Flight 88", "$412", "met"),
        ("tables", "$380", "Flight 88", "not_met"),
        ("tables", "Nonstop", "Flight 92", "not_met"),
        ("tables", "$412", "Flight 92", "not_met"),
        ("tables", "$100", "Team", "met"),
        ("tables", "$90", "Team", "not_met"),
        ("form", "Ready", "Alpha", "met"),
        ("form", "Late", "Alpha", "not_met"),
        ("form", "$41", "Bergen", "met"),
        ("form", "$52", "Bergen", "unverifiable"),
    ],
)
def test_near_follows_rows_cards_and_titles(shots, name, text, near, verdict):
    assert seen(shots[name], text=text, near=near).verdict == verdict


@pytest.mark.parametrize(
    ("row", "column", "text", "verdict"),
    [
        ("Flight 88", "Fare", "$412", "met"),
        ("Flight 88", "Fare", "$499", "not_met"),
        ("Flight 88", "Stops", "$412", "not_met"),
        ("Flight 92", "Fare", "$412", "not_met"),
        ("Team", "Monthly", "$10", "met"),
        ("Team", "Yearly", "$100", "met"),
        ("Team", "Monthly", "$100", "not_met"),
        ("Team", "Stops", "$10", "unverifiable"),
        ("North", "2026 Q1", "30", "met"),
        ("North", "2026 Q1", "10", "not_met"),
        ("North", "2025 Q2", "20", "met"),
        ("HB-466", "km", "18790", "met"),
    ],
)
def test_a_cell_is_level_with_its_row_and_under_its_header(shots, row, column, text, verdict):
    assert seen(shots["tables"], kind="cell", row=row, column=column, text=text).verdict == verdict


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"kind": "url", "text": "fares"}, "unverifiable"),
        ({"kind": "control", "label": "Nonstop", "state": "checked"}, "met"),
        ({"kind": "control", "label": "Nonstop", "state": "checked", "absent": True}, "not_met"),
        ({"kind": "control", "label": "Nonstop", "state": "focused"}, "unverifiable"),
        ({"kind": "control", "label": "To", "value": "Oslo"}, "met"),
        ({"kind": "control", "label": "To", "value": "Rome"}, "not_met"),
        ({"kind": "control", "label": "From", "value": "Paris"}, "unverifiable"),
        ({"kind": "control", "label": "Seats", "value": "Two"}, "met"),
        ({"kind": "control", "label": "Sort", "value": "Price"}, "met"),
        ({"kind": "control", "label": "Passenger", "value": "Ada Lovelace"}, "met"),
        ({"text": "Payment failed", "absent": True}, "met"),
        ({"text": "Terms of travel", "absent": True}, "not_met"),
        ({"text": "Terms of trovel", "absent": True}, "unverifiable"),
    ],
)
def test_what_ocr_cannot_read_is_unverifiable(shots, check, verdict):
    assert seen(shots["form"], **check).verdict == verdict


@pytest.mark.parametrize(
    ("row", "column", "text", "verdict"),
    [
        ("Corrie tunnel tent", "Total", "$219", "met"),
        ("Corrie tunnel tent", "Buyer", "Marit Oakhollow", "met"),
        ("Silk liner", "Buyer", "Oakhollow", "not_met"),
    ],
)
def test_a_cell_may_wrap(shots, row, column, text, verdict):
    assert seen(shots["shelf"], kind="cell", row=row, column=column, text=text).verdict == verdict


def test_a_short_word_in_a_column_is_no_new_header(shots):
    assert seen(shots["staff"], kind="cell", row="nfoster", column="First name", text="Nell").verdict == "met"


def test_a_citation_boxes_the_words_themselves(shots):
    (citation,) = seen(shots["form"], text="travel").citations
    x, y, width, height = citation.box
    # The page puts the word's own box at 900, 600.
    assert (x, y + height / 2) == (pytest.approx(900, abs=8), pytest.approx(610, abs=8))
    assert 25 < width < 70


def test_a_damaged_cache_entry_is_read_again(shots, tmp_path):
    with keeping_ocr(tmp_path):
        assert seen(shots["form"], text="Terms of travel").verdict == "met"
        (entry,) = tmp_path.rglob(f"{shots['form'].sha256}.json")
        entry.write_text(entry.read_text(encoding="utf-8").replace("Terms", "Germs"), encoding="utf-8")
        assert seen(shots["form"], text="Terms of travel").verdict == "met"
