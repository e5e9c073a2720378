import base64
import io
import json
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from webwitness_recorder.capture.observer import Observer


def found(desk, *words, state=1):
    matches = json.loads(desk.command("grep", *words, "runs", "--json").stdout)["matches"]
    return [("+".join(row["formats"]), row["sight"]) for row in matches if row["state"] == state]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("$412", [("dom+screenshot", "visible")]),
        ("41", [("dom+screenshot", "visible")]),
        ("$499", [("dom+screenshot", "visible")]),
        ("BAGS  cost", [("dom", "off_screen")]),
        (r"$3\d+", [("dom+screenshot", "visible"), ("dom", "off_screen")]),
        ("Flight 92 $380", [("dom+screenshot", "visible")]),
        ("to=Oslo", [("dom", "url")]),
        ("nonstop", [("dom+screenshot", "visible")]),
        ('"Nonstop" checked', [("dom", "markup")]),
        ("Meal", []),
    ],
)
def test_a_match_says_which_formats_hold_it_and_whether_it_was_on_screen(desk, pattern, matches):
    assert found(desk, pattern) == matches


def test_a_line_names_the_task_and_the_state(desk):
    lines = desk.command("grep", "bags", "runs").stdout.splitlines()
    assert [line.split()[:6] for line in lines] == [["one", "state", n, "dom", "off", "screen"] for n in "01"]


def test_what_the_observation_lacks_is_found_in_the_page(desk):
    desk.rewrite("observation.txt", lambda data: data.replace(b"Bags cost", b"").replace(b"Seats are", b""))
    assert found(desk, "bags|seats") == [("screenshot", "visible"), ("", "off_screen")]


def test_a_run_without_a_layout_is_read_by_ocr(desk):
    desk.rewrite("layout.json.gz", lambda data: None)
    assert found(desk, "gate|bags") == [("dom+screenshot", "visible"), ("dom", "off_screen")]
    assert found(desk, "gate", "--ocr", "never") == [("dom", None)]


async def test_text_in_a_picture_is_found(desk, page):
    image = Image.new("RGB", (260, 60), "white")
    ImageDraw.Draw(image).text((10, 14), "Code FJORD25", "black", ImageFont.load_default(26))
    image.save(data := io.BytesIO(), "PNG")
    await page.set_viewport_size({"width": 320, "height": 120})
    await page.set_content(f'<img src="data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}">')
    desk.add("picture", states=[await (await Observer.of(page)).capture()])
    assert found(desk, "fjord25", state=0) == [("screenshot", "visible")]


def test_a_bad_pattern_is_refused_and_can_be_taken_as_text(desk):
    assert "-F takes it as text" in desk.command("grep", "[struck", "runs", code=2).stderr
    assert len(found(desk, "-F", "[struck")) == 1
    assert "empty" in desk.command("grep", " ", "runs", code=2).stderr


def test_a_damaged_run_is_named_and_the_rest_is_searched(desk):
    desk.add("two")
    Path("runs/one/run.json").write_text("{")
    result = desk.command("grep", "bags", "runs", code=2)
    assert "run.json" in result.stderr
    assert result.stdout.startswith("two")
