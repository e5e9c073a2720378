"""`near` on real layouts. The observation and the reference HTML must both tell what belongs together."""

import pytest

from tests.support.cases import write_run
from webwitness import open_run
from webwitness_recorder.capture.observer import Observer
from webwitness_verifier.audit.states import StoredState
from webwitness_verifier.checks.check import Check

PAGE = """<!doctype html><meta charset="utf-8"><style>.flex { display: flex; gap: 30px }
.end { float: right } .wide { display: inline-block; width: 100px } body { width: 700px }</style>
<h2>Columns</h2>
<div class="flex"><div><div>Departure</div><div>Arrival</div></div>
<div><div>08:15</div><div>11:40</div></div></div><h2>Words</h2>
<div class="flex"><div class="keys">Status<br>Payment<br>Carrier</div>
<div class="values">Shipped<br>Pending<br>PostNord</div></div><h2>Cards</h2>
<div class="flex"><div><div>Bristol</div><div>$120</div></div><div><div>Grand</div><div>$185</div></div></div>
<h2>Floats</h2>
<div><div class="end">Gold</div><div>Membership</div><div class="end">Oslo</div><div>Home store</div></div>
<h2>More floats</h2>
<div><span class="end">Teal</span>Colour<br><span class="end">Wool</span>Lining</div><h2>Breaks</h2>
<div><span class="wide">Plan</span><span>Basic</span><br>
<span class="wide">Backup</span><span>Off</span></div>
<h2>Bold labels</h2><p><b>Author</b> Ibsen<br><b>Translator</b> Archer<br><b>Binding</b> Cloth</p>
<h2>Bold values</h2><div><p>Owner <b>Maren</b></p><p>Reviewer <b>Ilya</b></p></div>
<h2>Address</h2><p><b>Kari Nordmann</b><br>Storgata<br>Molde</p>
<h2>Mentions</h2>
<div><div class="card"><h3>Trail Jacket</h3><p>In stock</p></div>
<div class="card"><h3>Rain Shell</h3><p>Backordered</p><p>Goes well with Trail Jacket</p>
<p>Sold by Acme</p></div></div>
<table><tr><th>Item<th>Note<th>State<tr><td>Kettle<td>New<td>Ready
<tr><td>Stove<td>Fits the Kettle<td>Late</table>
<h2>Reviews</h2>
<div><b>Hanna</b> <span>5 stars</span></div><div>Warm and light.</div><hr>
<div><b>Piet</b> <span>2 stars</span></div><div>Zip broke.</div><div>Write your own</div>"""


@pytest.fixture(scope="module")
async def state(browser, tmp_path_factory):
    page = await browser.new_page(viewport={"width": 800, "height": 600})
    await page.set_content(PAGE)
    folder = tmp_path_factory.mktemp("runs") / "page"
    write_run(folder, [await (await Observer.of(page)).capture()])
    await page.close()
    return StoredState(open_run(folder), 0)


@pytest.mark.parametrize(
    ("near", "own", "foreign"),
    [
        ("Departure", "08:15", "11:40"),
        ("Arrival", "11:40", "08:15"),
        ("Status", "Shipped", "Pending"),
        ("Payment", "Pending", "PostNord"),
        ("Bristol", "$120", "Grand"),
        ("Membership", "Gold", "Oslo"),
        ("Home store", "Oslo", "Gold"),
        ("Colour", "Teal", "Wool"),
        ("Plan", "Basic", "Off"),
        ("Backup", "Off", "Basic"),
        ("Author", "Ibsen", "Archer"),
        ("Translator", "Archer", "Cloth"),
        ("Owner", "Maren", "Ilya"),
        ("Kari Nordmann", "Molde", "Maren"),
        ("Trail Jacket", "In stock", "Backordered"),
        ("Trail Jacket", "Goes well", "Acme"),
        ("Acme", "Backordered", "In stock"),
        ("Kettle", "Ready", "Late"),
        ("Hanna", "Warm and light", "Zip broke"),
        ("Piet", "Zip broke", "Write your own"),
    ],
)
def test_an_anchor_has_its_own_value_and_no_other(state, near, own, foreign):
    checks = [Check("text", text=text, near=near) for text in (own, foreign)]
    in_dom = [state.in_dom(check).found for check in checks]
    on_page = [state.appearance(check) is not None for check in checks]
    assert (in_dom, on_page) == ([True, False], [True, False]), state.dom.observation.text
