"""What the page had, by the reference HTML alone. None is no such fact, and "open" is only its words."""

import pytest

from tests.support.cases import write_run
from webwitness import open_run
from webwitness_recorder.capture.observer import Observer
from webwitness_verifier.audit.states import StoredState
from webwitness_verifier.checks.check import Check

PAGE = """<!doctype html><meta charset="utf-8"><style>
body { font: 14px sans-serif; columns: 3; height: 1100px; column-fill: auto } body > * { break-inside: avoid }
.sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0) }
.flex { display: flex; gap: 30px } h3, p { margin: 4px 0 }</style>
<p>Dose 10<sup>3</sup> and <span>77</span><span style="margin-left: 20px">613</span>
<p>Total <span style="display: inline-block">$</span><span style="display: inline-block">64</span><span
  style="display: inline-block">.99</span> due<span class="sr"> in dollars</span> today
<p>東京都<b>渋谷区</b> Straße <span hidden>secret</span>İzmir 1&nbsp;412 kr
<address>12 Storgata<br>Oslo</address>
<ul><li>Apples<li>Pears</ul><ol start="41"><li>Ranked</ol>
<div><div class="hot"><h3>Kettle</h3><p>In stock</p></div>
<div class="cold"><h3>Toaster</h3><p>Sold out</p></div></div>
<div><p>Alpha Inn – Ready</p><p>Beta Inn – Late</p></div>
<div><p>Order 1234: two items</p><p>Status: Shipped</p></div>
<div class="flex"><div><div>Museum pass</div><div>Two days</div></div>
<div><div>$72</div><div>each</div></div></div>
<dl><dt>Colour<dd>Teal<dd>Matt<dt>Weight<dd>Light</dl>
<table><caption>Sales</caption>
<thead><tr><th rowspan="2">Region<th colspan="2">2025<th colspan="2">2026<tr><th>Q1<th>Q2<th>Q1<th>Q2</thead>
<tr><th>North<td>110<td>120<td>130<td>140<tr hidden><th>West<td>1<td>2<td>333<td>4
<tr><th>South<td colspan="3">Closed<td>145</table>
<div style="height: 60px; overflow: auto" id="scroller"><table><tr><th>Plan<th>Price
<tr><td style="height: 90px">Solo<td>$9<tr><td>Team<td>$19</table></div>
<p><label>Budget <input type="range" max="9000" value="6137"></label>
<p><label>Volume <input type="range" value="37"></label> <output>37</output>
<p><label>Note <input size="6" value="A long remark that does not fit"></label>
<p><label>Sort <select><option>Name<option selected>Rating</select></label>
<select multiple size="2"><option selected>Wifi<option>Sauna</select>
<p><input placeholder="Destination" value="Bergen"> <input placeholder="Coupon">
<p><label>Password <input type="password" value="hunter2"></label>
<p><button aria-label="Bold" aria-pressed="true">B</button> <button disabled>Pay now</button>
<a href="#" aria-current="page">Overview</a> <progress value="0.73" aria-label="Upload"></progress>
<p><input type="checkbox" id="prime" class="sr" checked><label for="prime">Prime only</label>
<details open><summary>Shipping</summary>Next day</details>
<p><time datetime="2026-03-01">2 days ago</time><svg width="20" height="20"><title>Trend up</title></svg>
<div style="position: relative"><p>Behind glass</p>
<div style="position: absolute; inset: 0; background: #0006"></div></div>
<table><tr><th>Item<th>Stocked<th>Held
<tr><td>Lamp<td><input size="3" value="24"><td><input size="3" value="6">
<tr><td>Stove<td><input size="3" value="17"><td><input size="3" value="6"></table>
<p><label>Held <input size="3" value="9"></label>
<style>.cut:after { content: ""; position: absolute; inset: 50% 0 auto; height: 1px; background: red }</style>
<p><span class="cut" style="position: relative">$310</span>
<style>.pass * { position: absolute }</style><div class="pass" style="position: relative; height: 40px">
<i style="top: 0">Gate</i><i style="top: 20px">Seat</i><i style="left: 70px; top: 0">B12</i>
<i style="left: 70px; top: 20px">14C</i></div>
<p>Alice: approved<br>Bob: rejected</p>
<div><label>Account</label><div>AC-1001</div><label>Branch</label><div>Molde</div></div>
<object width="150" height="30" type="image/svg+xml"
  data="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Figure label</text></svg>">
</object>
<p><label>Order <select style="width: 150px; padding-right: 40px">
<option>Cheapest of all first</select></label>
<table><tr><th><th><div><a href="#">Drug</a></div><th><div><a href="#">Packs</a></div>
<tr><td><input type="checkbox" aria-label="Select Saline">
<th><a href="#">Saline</a><td><input size="3" value="70">
<tr><td><input type="checkbox" aria-label="Select Iodine">
<th><a href="#">Iodine</a><td><input size="3" value="8">
</table>
<table><tr><th><th>Fee<th>Units
<tr><td>X-ray<td><input size="8" value="X-ray"><td><input type="number" style="width: 50px" value="1">
<tr><td><td><input size="8" value="Dressing"><td><input type="number" style="width: 50px" value="2">
<td><button>Remove</button></table>
<table><tr><th>Article<th>Remark
<tr><td><select><option>Rope</select><td><input size="6" value="Urgent">
<tr><td><select><option>Peg</select><td><input size="6" value="Later"></table>
<script>scroller.scrollTop = 999</script>"""


@pytest.fixture(scope="module")
async def state(browser, tmp_path_factory):
    page = await browser.new_page(viewport={"width": 1280, "height": 1200})
    await page.set_content(PAGE)
    folder = tmp_path_factory.mktemp("runs") / "page"
    write_run(folder, [await (await Observer.of(page)).capture()])
    await page.close()
    return StoredState(open_run(folder), 0)


def sight(state, kind="text", /, **check):
    had = state.had(Check(kind, **check))
    return had.sure.sight if had.sure else "open" if had.open else None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, "visible")
            for text in ("10³", "77", "$64.99", "due today", "東京都渋谷区", "strasse izmir")
        ),
        *((text, "visible") for text in ("1,412 kr", "12 Storgata Oslo", "41. Ranked", "Rating", "Coupon")),
        *((text, None) for text in ("103", "77613", "$64", "secret", "hunter2", "Name")),
        *((text, "not_drawn") for text in ("due in dollars", "6137", "73%", "2026-03-01", "Trend up")),
        ("Apples Pears", "open"),
        ("Sauna", "visible"),
        ("$310", None),
        ("Figure label", "visible"),
        ("does not fit", "clipped"),
        ("Behind glass", "dimmed"),
    ],
)
def test_text_is_read_as_it_is_drawn(state, text, expected):
    assert sight(state, text=text) == expected


@pytest.mark.parametrize(
    ("regex", "expected"),
    [(r"North 1\d0", "visible"), (r"^Two days$", "visible"), (r"Kettle.*Sold out", None)],
)
def test_a_regular_expression_stays_on_one_line(state, regex, expected):
    assert sight(state, regex=regex) == expected


@pytest.mark.parametrize(
    ("text", "near", "expected"),
    [
        ("In stock", "Kettle", "visible"),
        ("Kettle", "In stock", "visible"),
        ("Sold out", "Kettle", "open"),
        ("Late", "Alpha Inn", "open"),
        ("$72", "Museum pass", "visible"),
        ("Light", "Colour", "open"),
        ("Pears", "Apples", "open"),
        ("rejected", "Bob", "visible"),
        ("rejected", "Alice", "open"),
        ("Molde", "Account", "open"),
        ("14C", "Gate", "open"),
        ("130", "North", "visible"),
        ("145", "North", None),
        ("145", "Sales", "open"),
        ("$19", "Team", "visible"),
    ],
)
def test_near_is_sure_only_where_the_tree_leaves_no_choice(state, text, near, expected):
    assert sight(state, text=text, near=near) == expected


@pytest.mark.parametrize(
    ("row", "column", "text", "expected"),
    [
        ("North", "2026 Q1", "130", "open"),
        ("North", "2025 Q1", "130", "open"),
        ("West", "2026 Q1", "333", None),
        ("South", "2025", "Closed", "visible"),
        ("Team", "Price", "$19", "off_screen"),
    ],
)
def test_a_cell_needs_its_row_and_its_header_in_sight(state, row, column, text, expected):
    assert sight(state, "cell", row=row, column=column, text=text) == expected


@pytest.mark.parametrize(
    ("label", "wanted", "expected"),
    [
        ("Budget", {"value": "6137"}, "not_drawn"),
        ("Volume", {"value": "37"}, "visible"),
        ("Note", {"value": "A long remark that does not fit"}, "clipped"),
        ("Sort", {"value": "Rating"}, "visible"),
        ("Sort", {"value": "Name"}, None),
        ("Order", {"value": "Cheapest of all first"}, "clipped"),
        ("Destination", {"value": "Bergen"}, "visible"),
        ("Coupon", {"value": ""}, "visible"),
        ("Bold", {"state": "pressed"}, "visible"),
        ("Pay now", {"state": "disabled"}, "visible"),
        ("Pay now", {"state": "enabled"}, None),
        ("Overview", {"state": "current"}, "visible"),
        ("Upload", {"value": "73%"}, "not_drawn"),
        ("Prime only", {"state": "checked"}, "visible"),
        ("Held", {"value": "9"}, "visible"),
        ("Shipping", {"state": "expanded"}, "visible"),
        ("Stocked", {"value": "24", "near": "Lamp"}, "visible"),
        ("Stocked", {"value": "24", "near": "Stove"}, None),
        ("Stocked", {"value": "6", "near": "Lamp"}, None),
        ("Fee", {"value": "Dressing"}, "open"),
        ("Packs", {"value": "70", "near": "Saline"}, "visible"),
        ("Packs", {"value": "70", "near": "Iodine"}, None),
    ],
)
def test_a_control_is_in_sight_where_its_state_is_drawn(state, label, wanted, expected):
    assert sight(state, "control", label=label, **wanted) == expected


@pytest.mark.parametrize(("label", "value"), [("Fee", "X-ray"), ("Units", "2"), ("Remark", "Urgent")])
def test_a_value_that_does_not_name_its_row_needs_near(state, label, value):
    assert sight(state, "control", label=label, value=value) == "open"


def test_a_masked_value_cannot_be_audited(state):
    assert sight(state, "control", label="Password", value="hunter2") == "open"


async def test_a_table_on_a_canvas_has_rows_and_columns(browser, tmp_path):
    page = await browser.new_page()
    observer = await Observer.attach(page)
    await page.goto("""data:text/html,<canvas id=c></canvas><script>pen = c.getContext("2d");
        [["Month", "Jan", "Feb"], ["Rain", "88", "64"], ["Days", "17", "13"]].forEach((column, x) =>
        column.forEach((text, y) => pen.fillText(text, 10 + 70 * x, 20 + 25 * y)))</script>""")
    write_run(tmp_path / "run", [await observer.capture()])
    await page.close()
    state = StoredState(open_run(tmp_path / "run"), 0)
    for check, holds in [
        (Check("cell", row="Feb", column="Rain", text="64"), True),
        (Check("cell", row="Feb", column="Days", text="64"), False),
        (Check("cell", row="Jan", column="Rain", text="64"), False),
        (Check("text", text="17", near="Feb"), False),
    ]:
        assert bool(state.had(check).sure) == holds, check
