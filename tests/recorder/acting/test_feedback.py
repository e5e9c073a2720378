"""What an action says when it cannot be done, and the widgets that take some working out."""

import pytest

from webwitness_recorder.actions.table import ActionError

COVER = '<div style="position:fixed;inset:0"></div>'
SLIDER = """<div id=track style="position:relative;margin:50px;width:400px;height:10px;background:grey">
<div id=it role=slider tabindex=0 aria-valuemin=0 aria-valuemax={top} aria-valuenow=0
  style="position:absolute;width:12px;height:12px;background:red"></div></div>
<script>
const set = (value) => {{
  it.ariaValueNow = Math.max(0, Math.min({top}, Math.round(value / {step}) * {step}));
  it.style.left = it.ariaValueNow / {top} * 400 - 6 + "px";
}};
const KEYS = {{ArrowRight: {step}, ArrowLeft: -{step}}};
if ({keys}) it.onkeydown = ({{key}}) => set(+it.ariaValueNow + (KEYS[key] ?? 0));
onmousemove = (event) => event.buttons && set((event.x - track.offsetLeft) / 400 * {top});
</script>"""


@pytest.mark.parametrize(
    ("html", "toolset", "calls", "kind", "cause"),
    [
        ("<button>Go</button>", "zip", "click_element('77')", "missing", "no element 77"),
        ("<button>Go</button>", "zip", "click_element('q1')", "missing", "no element q1"),
        ("<button id=it disabled>Go</button>", "zip", "click_element(@it)", "disabled", "is disabled"),
        ("<button disabled>Go</button>", "coord", "mouse_click(15, 15)", "disabled", "is disabled"),
        (f"<button id=it>Go</button>{COVER}", "zip", "click_at(@it, 3, 3)", "covered", "covered by <div>"),
        ("<canvas id=it></canvas>", "zip", "click_at(@it, 400, 3)", "off_grid", "which is 300x150"),
        ("Text", "coord", "mouse_click(15, 501)", "off_grid", "which is 1000x500"),
        ("<p id=it>a b a", "zip", "select_text(@it, 'a', 3)", "missing", "only 2 time"),
        ("<p id=it>a", "zip", "select_text(@it); apply_format('bold')", "failed", "in an editor"),
        ("<p id=it>a", "zip", "switch_to_iframe(@it)", "invalid", "is not a frame"),
        ("<p id=it>a", "zip", "set_slider_value(@it, 1)", "invalid", "is not a slider"),
        ("<p id=it>a", "bid", "check(@it)", "invalid", "is not a tick box"),
        ("<p id=it>a", "zip", "scroll(0, 9, @it)", "failed", "nothing around"),
        ("<input id=it type=password value=pw>", "zip", "read_live_text(@it)", "forbidden", "a secret"),
        ("<input id=it type=password value=pw>", "zip", "transfer_text(@it, @it)", "forbidden", "a secret"),
        ("Text", "bid", "tab_close()", "failed", "the only tab"),
        ("Text", "bid", "tab_focus(3)", "missing", "no tab 3"),
        (SLIDER.format(top=9, step=1, keys=1), "zip", "set_slider_value(@it, 10)", "invalid", "from 0 to 9"),
        (SLIDER.format(top=90, step=10, keys=1), "zip", "set_slider_value(@it, 23)", "failed", "is at 20"),
    ],
)
async def test_a_failed_action_says_why(stage, html, toolset, calls, kind, cause):
    await stage.show(html)
    with pytest.raises(ActionError, match=cause) as error:
        await stage.do(toolset, calls)
    assert error.value.kind == kind


async def test_an_id_does_not_outlive_its_page(stage):
    await stage.show("<button onclick=\"document.title = 'hit'\">Delete</button>")
    await stage.tabs.page.reload()
    with pytest.raises(ActionError, match="no element 1"):
        await stage.do("zip", "click_element('1')")
    assert await stage.tabs.page.title() == ""


@pytest.mark.parametrize(
    ("top", "step", "keys", "wanted"),
    [(9, 1, 1, 4), (100, 1, 0, 37), (2000, 1, 1, 1234)],
)
async def test_a_slider_is_set_by_keys_by_the_pointer_or_by_both(stage, top, step, keys, wanted):
    await stage.show(SLIDER.format(top=top, step=step, keys=keys))
    await stage.do("zip", f"set_slider_value(@track, {wanted})")
    assert await stage.tabs.page.evaluate("it.ariaValueNow") == str(wanted)


async def test_a_selection_runs_across_elements_and_skips_hidden_text(stage):
    await stage.show("<div id=it><p hidden>two three</p><p>one <b>tw</b>o</p>\n<p>three four</p></div>")
    await stage.do("zip", "select_text(@it, 'two three')")
    assert (await stage.tabs.page.evaluate("`${getSelection()}`")).split() == ["two", "three"]


async def test_a_point_on_a_large_canvas_is_scrolled_into_view(stage):
    await stage.show("<canvas id=it height=3000 onclick='document.title = event.offsetY'></canvas>")
    await stage.do("zip", "click_at(@it, 10, 2500)")
    assert await stage.tabs.page.title() == "2500"


async def test_a_point_reaches_a_list_in_another_sites_frame(stage, site):
    site["/inner"] = "<select onchange=\"parent.postMessage(value, '*')\"><option>A<option>B</select>"
    await stage.show(
        f"""<script>onmessage = (event) => document.title = event.data</script>
        <iframe src="{site.other_url}inner" style="position:fixed;left:500px;top:250px"></iframe>"""
    )
    await stage.tabs.capture()
    await stage.do("browser", "select(520, 540, 'B')")
    assert await stage.holds("document.title == 'B'")


async def test_an_option_is_chosen_from_a_list_that_has_no_roles(stage):
    await stage.show(
        """<div onclick="list.hidden = false">Choose</div>
        <ul id=list hidden onclick="document.title = event.target.textContent"><li>Oslo S<li>Oslo</ul>"""
    )
    with pytest.raises(ActionError, match='no option "S"'):
        await stage.do("browser", "select(20, 30, 'S')")
    await stage.tabs.page.reload()
    await stage.do("browser", "select(20, 30, 'oslo')")
    assert await stage.tabs.page.title() == "Oslo"


async def test_scrolling_says_when_it_is_at_the_end(stage):
    await stage.show('<p style="height:2000px">Tall')
    assert "no further" in (await stage.do("zip", "scroll(0, -100)")).text


async def test_reading_a_long_text_without_spaces_gives_all_that_fits(stage):
    await stage.show(f"<p id=it>東京 {'駅' * 5000}")
    start, _, rest = (await stage.do("zip", "read_live_text(@it)")).text.rpartition(" (")
    assert (start, rest.split()[0]) == (f"東京 {'駅' * 3997}", "1003")


async def test_reading_a_long_text_stops_between_words(stage):
    await stage.show(f"<div id=it>{'<div>zebra42</div>' * 499}ab zebra42")
    start, _, rest = (await stage.do("zip", "read_live_text(@it)")).text.rpartition(" (")
    assert (start[-10:], rest.split()[0]) == ("zebra42\nab", "8")
