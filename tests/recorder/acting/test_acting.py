"""Each action's effect on a real page. The pages report it in their title."""

import pytest

from webwitness_recorder.acting.actor import DOERS
from webwitness_recorder.actions.table import ACTIONS

REPORT = """<script>addEventListener("click", (event) => {
  const id = event.composedPath().find((node) => node.id)?.id;
  if (event.isTrusted && id) document.title = id;
})</script>"""
VALUE = """<script>addEventListener("input", ({target}) => {
  document.title = JSON.stringify(target.value ?? target.textContent);
})</script>"""
TALL = '<div style="height: 3000px"></div>'
SCROLLED = """<script>addEventListener("scroll", ({target}) => {
  const box = target.scrollingElement ?? target;
  document.title = `${box.localName} ${box.scrollLeft},${box.scrollTop}`;
}, true)</script>"""


def click(target, **fields):
    return {"type": "click", "target": target, **fields}


def titles(run):
    return [state.title for state in run.states[1:]]


def test_every_action_in_the_table_can_be_done():
    assert [kind for kind in ACTIONS if kind not in DOERS] == ["finish"]


@pytest.mark.parametrize(
    ("html", "target"),
    [
        (f"{TALL}<button id=hit>Go</button>", "Go"),
        (f'<div style="height:99px;overflow:auto">{TALL}<button id=hit>Go</button></div>', "Go"),
        ("<button>Go on</button><h2 id=hit>Go</h2>", "Go"),
        ("<p>Go</p><button id=hit>Go</button>", "Go"),
        ("<p>Fees</p><h2 id=hit>Fees</h2>", {"role": "heading", "name": "fees"}),
        ("<table><tr><td>A<td>Go<tr><td>B<td id=hit>Go</table>", {"text": "Go", "near": "B"}),
        ("<p hidden>Go</p><p id=hit><b>G</b>o</p>", "Go"),
        ("<input id=hit type=checkbox hidden><label for=hit>Go</label>", {"label": "Go"}),
        ('<label><input id=hit type=checkbox style="position:absolute;left:-9999px">Go</label>', "Go"),
        ('<p style="width:9em">some words then <a id=hit href=#>a wrapped link</a> here', "a wrapped link"),
        (
            "<div><template shadowrootmode=closed><button onclick=document.title='hit'>Go</template></div>",
            "Go",
        ),
        ("<div><template shadowrootmode=open><button id=hit><slot></slot></button></template>Go</div>", "Go"),
        ("<button>Go</button><dialog id=d><button id=hit>Go</dialog><script>d.showModal()</script>", "Go"),
        (
            "<button id=hit disabled>Go</button><script>setTimeout(() => hit.disabled = false, 450)</script>",
            "Go",
        ),
    ],
)
async def test_a_click_reaches_its_target(play, html, target):
    assert titles(await play(REPORT + html, click(target))) == ["hit"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_clicks_and_keys_reach_into_a_frame_below_the_fold(play, site, host):
    site["/inner"] = f"""{TALL}<input id=to aria-label=To>{TALL}
        <button onclick="parent.postMessage(to.value, '*')">Go</button>"""
    inner = f"{site.url}inner".replace("127.0.0.1", host)
    run = await play(
        f"""<script>onmessage = (event) => document.title = event.data</script>{TALL}
        <iframe style="border:9px solid;padding:20px" src="{inner}"></iframe>""",
        {"type": "type", "target": "To", "text": "Oslo"},
        click("Go"),
    )
    assert titles(run)[-1] == "Oslo"


async def test_hover_double_click_and_right_click_are_real_input(play):
    handlers = " ".join(
        f"on{name}=document.title=event.type" for name in ("mouseenter", "dblclick", "contextmenu")
    )
    actions = {"type": "hover", "target": "Go"}, click("Go", count=2), click("Go", button="right")
    run = await play(f"<button {handlers}>Go</button>", *actions)
    assert titles(run) == ["mouseenter", "dblclick", "contextmenu"]


@pytest.mark.parametrize(
    ("field", "action", "value"),
    [
        ("<input id=f value=Bergen>", {"text": "Tromsø 東京 🙂"}, "Tromsø 東京 🙂"),
        ("<input id=f value=Bergen>", {"text": ""}, ""),
        ("<input id=f value=Oslo>", {"text": " S", "clear": False}, "Oslo S"),
        ("<input id=f dir=rtl value=שלום>", {"text": "!", "clear": False}, "שלום!"),
        ("<input id=f type=email value=a@b.n>", {"text": "o", "clear": False}, "a@b.no"),
        ("<textarea id=f>a\nb</textarea>", {"text": "c", "clear": False}, "a\\nbc"),
        ("<div id=f contenteditable aria-label=To><p>a<p>b</div>", {"text": "c", "clear": False}, "abc"),
        ("<input id=f type=number value=1>", {"text": 25}, "25"),
        ("<input id=f type=date>", {"text": "2026-03-01"}, "2026-03-01"),
        ("<input id=f type=range max=9000>", {"text": "6137"}, "6137"),
        ("<textarea id=f>old</textarea>", {"text": "a\nb"}, "a\\nb"),
        ("<textarea id=f>old</textarea>", {"text": "x" * 300}, "x" * 300),
        ("<textarea id=f></textarea>", {"text": "x" * 300 + "\r\n"}, "x" * 300 + "\\n"),
        ("<div id=f contenteditable aria-label=To><b>old</b> text</div>", {"text": "new"}, "new"),
    ],
)
async def test_typing_replaces_a_fields_value(play, field, action, value):
    html = f"{VALUE}<button>To</button><label for=f>To:</label>{field}"
    assert titles(await play(html, {"type": "type", "target": "To", **action})) == [f'"{value}"']


async def test_keys_go_to_the_focused_field_and_enter_submits(play, site):
    run = await play(
        "<form><input name=a aria-label=A value=x><input name=b><button>Go</button></form>",
        {"type": "press", "target": "A", "keys": ["ControlOrMeta", "a", "é", "tab"]},
        {"type": "type", "text": "two", "submit": True},
    )
    assert run.states[-1].url == f"{site.url}?a=%C3%A9&b=two"


async def test_an_option_is_chosen_by_text_or_by_value(play):
    run = await play(
        """<select aria-label=Sort multiple
            onchange="document.title = [...selectedOptions].map((o) => o.value)">
        <option value=n>Name<option value=pd>Price, falling<option value=p>Price</select>""",
        *({"type": "select", "target": "Sort", **how} for how in ({"text": "price"}, {"value": "pd"})),
        {"type": "select", "target": {"role": "select"}, "options": ["Name", "Price"]},
    )
    assert titles(run) == ["p", "pd", "n,p"]


async def test_an_option_that_is_listed_twice_can_be_chosen(play):
    run = await play(
        """<select aria-label=Country onchange="document.title = value"><option>Choose
        <option value=no>Norway<option value=dk>Denmark<option value=no>Norway</select>""",
        {"type": "select", "target": "Country", "option": "Norway"},
    )
    assert titles(run) == ["no"]


@pytest.mark.parametrize(
    "widget",
    [
        "<ul role=listbox aria-label=To><li role=option id=hit>Oslo</ul>",
        """<div role=combobox aria-label=To aria-controls=list onclick="list.hidden = false">Choose</div>
        <ul id=list role=listbox hidden><li role=option id=hit>Oslo</ul>""",
        """<div role=combobox aria-label=To aria-expanded=false
            onclick="list.hidden = false; setAttribute('aria-controls', 'list')">Choose</div>
        <ul id=list role=listbox hidden><li role=option id=hit>Oslo</ul>""",
    ],
)
async def test_an_option_is_never_taken_from_another_list(play, widget):
    other = "<ul role=listbox aria-label=From><li role=option id=wrong>Oslo</ul>"
    run = await play(REPORT + other + widget, {"type": "select", "target": "To", "option": "Oslo"})
    assert titles(run) == ["hit"]


SEARCHED = """<ul id=list role=listbox></ul><script>
const load = (text) => setTimeout(() => (list.innerHTML = text ? `<li role=option id=hit>${text}` : ""), 50);
</script>"""


@pytest.mark.parametrize(
    "widget",
    [
        '<input role=combobox aria-label=Pet aria-controls=list value=Otto oninput="load(value)">',
        """<label for=pet>Pet</label>
        <select id=pet style="position:absolute;width:1px;height:1px;border:0;padding:0"></select>
        <span><span role=combobox onclick="query.hidden = false; query.focus()">Choose</span></span>
        <input id=query hidden oninput="load(value)">""",
    ],
)
async def test_a_list_that_loads_its_options_is_searched(play, widget):
    run = await play(REPORT + widget + SEARCHED, {"type": "select", "target": "Pet", "option": "Mabel"})
    assert titles(run) == ["hit"]


@pytest.mark.parametrize("echo", ["<li>No results for <b>${value}</b>", "<li role=option>Create “${value}”"])
async def test_the_echo_of_a_search_is_no_option(play, echo):
    run = await play(
        f"""<input role=combobox aria-label=Pet aria-controls=found oninput="found.innerHTML = `{echo}`">
        <ul id=found role=listbox></ul>""",
        {"type": "select", "target": "Pet", "option": "Mabel"},
        status="error",
    )
    assert 'has no option "Mabel"' in run.error


async def test_a_missing_option_is_not_typed_into_another_field(play):
    run = await play(
        """<input aria-label=Notes autofocus oninput="document.title = 'typed'">
        <div role=combobox aria-label=Pet onmousedown="event.preventDefault()">Choose</div>""",
        {"type": "select", "target": "Pet", "option": "Mabel"},
        status="error",
    )
    assert 'has no option "Mabel"' in run.error
    assert run.observation(len(run.states) - 1).title != "typed"


async def test_choosing_an_option_that_is_chosen_leaves_it_so(play):
    run = await play(
        """<ul role=listbox aria-label=Extras aria-multiselectable=true
            onclick="document.title += event.target.textContent">
        <li role=option aria-selected=true>Bag<li role=option aria-selected=false>Meal</ul>""",
        {"type": "select", "target": "Extras", "option": ["Bag", "Meal"]},
    )
    assert titles(run) == ["Meal"]


async def test_an_aria_combobox_is_opened_to_choose_from_it(play):
    run = await play(
        f"""{REPORT}<div role=combobox aria-label=City tabindex=0 onclick="list.hidden = false">Choose</div>
        <ul id=list role=listbox hidden><li role=option>Bergen<li role=option id=hit>Oslo</ul>""",
        {"type": "select", "target": "City", "option": "Oslo"},
    )
    assert titles(run) == ["hit"]


async def test_scrolling_moves_the_page_or_the_targets_region(play):
    run = await play(
        f"""{SCROLLED}<div style="height:200px;overflow:auto"><h2>List</h2>{TALL}</div>
        {TALL}<h2>Fees</h2>{TALL}""",
        {"type": "scroll"},
        {"type": "scroll", "direction": "up", "amount": 40},
        {"type": "scroll", "to": "top"},
        {"type": "scroll", "target": "List", "amount": 70},
        {"type": "scroll", "target": "Fees"},
    )
    assert titles(run)[:4] == ["html 0,640", "html 0,600", "html 0,0", "div 0,70"]
    assert [line.zone for line in run.observation(5).lines if line.text == "Fees"] == ["screen"]


async def test_an_app_whose_page_does_not_scroll_has_its_pane_scrolled(play):
    html = f'{SCROLLED}<main style="position:fixed;inset:0;overflow:auto">Mail{TALL}</main>'
    assert titles(await play(html, {"type": "scroll", "amount": 300})) == ["main 0,300"]


async def test_a_page_scrolls_although_its_body_hides_what_overflows(play):
    html = f"{SCROLLED}<style>html {{overflow-y: scroll}} body {{overflow: hidden}}</style><h2>Top</h2>{TALL}"
    assert titles(await play(html, {"type": "scroll", "target": "Top", "amount": 300})) == ["html 0,300"]


async def test_waiting_ends_when_the_text_appears(play):
    run = await play(
        "<p id=p>Working</p><script>setTimeout(() => p.textContent = 'All done', 1500)</script>",
        {"type": "wait", "ms": 200},
        {"type": "wait", "text": "done"},
    )
    assert run.steps[0].seconds >= 0.2
    assert "All done" in run.observation(2).text


@pytest.mark.parametrize(
    ("html", "action", "cause"),
    [
        ("<button>Search</button>", click("Serch"), 'Near matches: [1 button "Search"]'),
        ("<p>A <button>Go</button><p>B <button>Go</button>", click("Go"), 'nth 1: [2 button "Go"] in "B Go"'),
        ("<button disabled>Go</button>", click("Go"), "is disabled"),
        (
            '<button>Go</button><div id=ad style="position:fixed;inset:0"></div>',
            click("Go"),
            'by <div id="ad">',
        ),
        (
            '<iframe srcdoc="<button>Go</button>"></iframe><div id=ad style="position:fixed;inset:0"></div>',
            click("Go"),
            'by <div id="ad">',
        ),
        ("<input type=checkbox aria-label=A>", {"type": "type", "target": "A", "text": "x"}, "takes no text"),
        ("<input readonly aria-label=A>", {"type": "type", "target": "A", "text": "x"}, "is read-only"),
        ("<input type=number aria-label=A>", {"type": "type", "target": "A", "text": "1,5"}, "only a number"),
        ("<input type=date aria-label=A>", {"type": "type", "target": "A", "text": "1/3/26"}, "2026-03-01"),
        (
            "<input type=radio aria-label=A checked>",
            {"type": "check", "target": "A", "checked": False},
            "choose another",
        ),
        (
            '<button>Go</button><form id=ad style="position:fixed;inset:0"><input type=hidden name=id>',
            click("Go"),
            'by <form id="ad">',
        ),
        (
            "<ul role=listbox aria-label=A><li role=option>B</ul><p>C",
            {"type": "select", "target": "A", "option": "C"},
            'options: "B"',
        ),
        ("<p>Text", {"type": "type", "text": "x"}, "no field has the focus"),
        (
            "<select title=A><option>B</select>",
            {"type": "select", "target": "A", "option": "C"},
            'options: "B"',
        ),
        ("<p>Text", {"type": "wait", "text": "Done", "ms": 100}, "did not appear within 0.1 s"),
        ("<p>Text", {"type": "back"}, "no page to go back to"),
    ],
)
async def test_an_action_that_cannot_be_done_ends_the_run_with_its_cause(play, html, action, cause):
    run = await play(html, action, {"type": "finish", "answer": "never"}, status="error")
    assert cause in run.error
    assert (run.final_answer, len(run.states), run.steps[0].state) == (None, 1, None)
