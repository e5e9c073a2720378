"""What a mask hides is unverifiable, and nothing else is."""

import io
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from tests.support.cases import criterion, judge, judged, observation
from webwitness.files.disk import sha256
from webwitness_verifier.evidence.arms import Screenshot

M = "•" * 8
LOGIN = f'# Log in\n[1 textbox "Password" = "{M}" masked]\n[2 textbox "PIN" masked]\n[3: Reset](/r?t={M})'
TABLE = f"[table]\n|= User | Key | Plan\n| Bob | {M} | Gold\n| {M} | none | Free"


def assert_masked(state, check, arm="dom"):
    for absent in (False, True):
        result = judged(state, arm, **check, absent=absent)
        assert (result.verdict, "mask" in result.reason) == ("unverifiable", True), result.reason


@pytest.mark.parametrize(
    ("body", "check"),
    [
        (f"Signed in as {M}", {"text": "Signed in as ada"}),
        (f"Signed in as [1: {M}](/me) since noon", {"text": "Signed in as Ada Lovelace"}),
        ("Site •••••istration", {"text": "Site administration"}),
        (f"{M} gave {M} a key", {"text": "ada gave bob a key"}),
        (f"- Signed in as\n  {M}", {"text": "Signed in as ada"}),
        (f"Your code: {M}", {"text": "482913"}),
        (f"Your code: {M}", {"regex": r"code: \d{6}"}),
        (f"Your code: {M}", {"regex": r"code: \S+"}),
        (f"Your code: {M}", {"text": f"code: {M}"}),
        (f"Owner | {M}", {"text": "Ada Lovelace", "near": "Owner"}),
        (f"{M} | Gold", {"text": "Gold", "near": "ada"}),
        (LOGIN, {"text": "open sesame", "near": "Password"}),
        (LOGIN, {"kind": "control", "label": "Password", "value": M}),
        (LOGIN, {"kind": "control", "label": "PIN", "value": "1234"}),
        (f'[1 textbox "User" = "{M}"]', {"kind": "control", "label": "User", "value": "ada"}),
        (f'[1 textbox "User" = "{M}"]', {"kind": "control", "label": "User", "value": M}),
        (
            f'[1 checkbox "Invite {M}" checked]',
            {"kind": "control", "label": "Invite ada", "state": "checked"},
        ),
        (TABLE, {"kind": "cell", "row": "Bob", "column": "Key", "text": "a b c"}),
        (TABLE, {"kind": "cell", "row": "ada", "column": "Plan", "text": "Free"}),
        (observation("", f'event: toast "Bye, {M}"\n'), {"text": "Bye, ada"}),
        (observation("", url=f"http://a.test/#/{M}/users"), {"kind": "url", "text": "/admin/users"}),
        (observation("", url=f"http://a.test/?t={M}&a=1"), {"kind": "url", "text": "t=x/y&a=1"}),
        (observation("", url=f"http://a.test/{M}/users"), {"kind": "url", "regex": r"/\w+/users"}),
    ],
)
def test_a_check_that_a_mask_could_complete_is_unverifiable(body, check):
    assert_masked(body, check)


@pytest.mark.parametrize(
    ("body", "check"),
    [
        (LOGIN, {"text": "Welcome"}),
        (LOGIN, {"text": "Password changed"}),
        (LOGIN, {"text": "Welcome", "near": "Log in"}),
        (LOGIN, {"regex": r"\d+"}),
        (LOGIN, {"kind": "control", "label": "Password", "value": ""}),
        (f"Signed in as {M}", {"text": "Order placed"}),
        (f"Signed in as {M}", {"regex": r"Order #\d+"}),
        (f"Signed in as {M} on Tuesday", {"text": "Signed in as ada on Monday"}),
        (f"Signed in as {M}\nFlight 88 | $500", {"text": "$412", "near": "Flight 88"}),
        (f'[1 textbox "Mail" = "{M}@a.test"]', {"kind": "control", "label": "Mail", "value": "ada@b.test"}),
        (TABLE, {"kind": "cell", "row": "Bob", "column": "Plan", "text": "Free"}),
        (observation("", url=f"http://a.test/{M}/users"), {"kind": "url", "text": "/admin/orders"}),
        (observation("", url=f"http://a.test/cart?t={M}"), {"kind": "url", "text": "/checkout"}),
    ],
)
def test_a_mask_elsewhere_casts_no_doubt(body, check):
    assert [judged(body, **check, absent=absent).verdict for absent in (False, True)] == ["not_met", "met"]


def test_an_answer_with_a_mask_proves_only_what_it_shows():
    rows = [criterion({"kind": "answer", "text": text}, id=text) for text in ("4821", M, "code is")]
    results = judge(["x"], *rows, answer=f"The code is {M}.").criteria
    assert [result.verdict for result in results] == ["unverifiable", "unverifiable", "met"]


@pytest.fixture(scope="module")
async def painted(browser):
    """Screenshots with a black box over each `<u>`."""
    page = await browser.new_page(viewport={"width": 420, "height": 170})
    shots = {}
    for name, body in {
        "text": "<p>Signed in as <u>lovelace</u> today<p style='margin-top:70px'>Flight 88 costs $500",
        "field": "<p>Log in here<p>Password <u style='display:inline-block;width:150px'>x</u>",
    }.items():
        await page.set_content(f"<body style='font:18px sans-serif'>{body}")
        image = Image.open(io.BytesIO(await page.screenshot()))
        x, y, width, height = (await page.locator("u").bounding_box()).values()
        ImageDraw.Draw(image).rectangle((x - 1, y - 1, x + width + 1, y + height + 1), "black")
        image.save(file := io.BytesIO(), "PNG")
        shots[name] = Screenshot(Path(name), file.getvalue(), sha256(file.getvalue()), painted=True)
    await page.close()
    return shots


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("text", {"text": "Signed in as ada today"}),
        ("text", {"text": "ada"}),
        ("text", {"text": "Ada Lovelace", "near": "Signed in"}),
        ("field", {"kind": "control", "label": "Password", "value": "sesame"}),
    ],
)
def test_a_black_box_in_a_screenshot_is_a_mask(painted, name, check):
    assert_masked(painted[name], check, "screenshot")


def test_a_black_box_elsewhere_casts_no_doubt(painted):
    for shot, check in [
        (painted["text"], {"text": "Order placed"}),
        (painted["text"], {"text": "$412", "near": "Flight 88"}),
        (painted["field"], {"text": "Welcome"}),
        (replace(painted["text"], painted=False), {"text": "ada"}),
    ]:
        assert judged(shot, "screenshot", **check).verdict == "not_met", check
