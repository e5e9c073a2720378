"""What the audit must not call absent, used or missed."""

import pytest

from webwitness_recorder.capture.observer import Observer

M = "•" * 8
TICK = {"kind": "control", "label": "Nonstop", "state": "checked"}


@pytest.fixture
def captured(browser):
    async def captured(html, url="http://127.0.0.1/"):
        page = await browser.new_page(viewport={"width": 480, "height": 280})
        observer = await Observer.attach(page)
        await page.route(
            "**/*", lambda route: route.fulfill(body=html, content_type="text/html;charset=utf-8")
        )
        await page.goto(url)
        states = [await observer.capture(settle_limit=30)]
        await page.evaluate("scrollTo(0, 9999)")
        states.append(await observer.capture(settle_limit=30))
        await page.close()
        return states

    return captured


def test_a_box_that_was_ticked_and_cleared_is_not_ticked(desk):
    checks = {"last": [TICK], "any": [{**TICK, "when": "any"}], "never": [{**TICK, "absent": True}]}
    desk.add("two", checks, states=[*desk.states, desk.states[0]])
    assert {id: dom for id, (_, dom) in desk.audit("two").items()} == {
        "last": "absent",
        "any": "used",
        "never": "used",
    }
    verdicts = [row["verdict"] for row in desk.read("results/two/dom.json")["criteria"]]
    assert verdicts == ["not_met", "met", "met"]


async def test_what_a_mask_hides_is_undetermined(desk, captured):
    states = await captured(f"<p>Signed in as {M}", f"http://127.0.0.1/#/{M}/users")
    checks = {
        "text": [{"kind": "text", "text": "Signed in as ada"}],
        "url": [{"kind": "url", "text": "/admin/users"}],
        "answer": [{"kind": "answer", "text": "ada"}],
        "other": [{"kind": "text", "text": "Order placed"}],
    }
    desk.add("two", checks, states, answer=f"It is {M}.")
    assert desk.audit("two") == {**dict.fromkeys(checks, ("undetermined",) * 2), "other": ("absent",) * 2}


async def test_white_text_on_white_is_absent_and_no_fault_of_ocr(desk, captured):
    states = await captured("<p style='color:#fff'>Order placed <b style='color:red'>Cart is full</b>")
    checks = {text: [{"kind": "text", "text": text}] for text in ("Order placed", "Cart is full")}
    desk.add("two", checks, states)
    assert desk.audit("two") == {"Order placed": ("absent", "absent"), "Cart is full": ("used", "used")}


async def test_a_picture_that_was_never_on_screen_may_have_had_the_fact(desk, captured):
    picture = "<svg xmlns='http://www.w3.org/2000/svg' width='200' height='60'/>"
    states = await captured(
        f'<p style="height:2000px">Fares</p><img alt=Chart src="data:image/svg+xml,{picture}">'
    )
    checks = {"c": [{"kind": "text", "text": "Meal included"}]}
    desk.add("unseen", checks, states[:1])
    desk.add("seen", checks, states)
    assert desk.audit("unseen")["c"] == ("undetermined", "undetermined")
    assert desk.rows("seen")["c"]["dom"]["finding"] == "absent"
