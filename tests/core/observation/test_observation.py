from hypothesis import given, settings
from hypothesis import strategies as st

from webwitness import Observation, changes, viewport_view
from webwitness.observation.marks import Mark, escape_text, parse_cells, render_parts

HEADER = "url: http://shop.test/\ntitle: Fares\nviewport: 1280x800 at 0,900 of 1280x3000\n\n"
FARES = Observation(
    HEADER
    + """@above
# Fares
[table]
|= Flight | Fare
| 77 | $500
@screen
| [1: 88](/88) | [struck: $499] $412 [hidden: $1]
@below
- ### Bristol
  [2 checkbox "Breakfast" checked]
"""
)
quick = settings(derandomize=True, max_examples=100, deadline=None)
texts = st.text('ab \\[]|"():=,#', min_size=1)


def test_a_line_knows_its_place_and_says_only_what_holds_now():
    row, _, tick = FARES.lines[-3:]
    assert (row.number, row.zone, row.marker, row.text) == (11, "screen", "|", "88 $412")
    assert (tick.zone, tick.groups) == ("below", (0,))
    assert [(mark.id, mark.labels, mark.flags) for _, mark in FARES.controls()] == [
        ("1", ("88",), ()),
        ("2", ("Breakfast",), ("checked",)),
    ]


def test_the_viewport_view_keeps_a_rows_headers_and_counts_the_rest():
    assert viewport_view(FARES).text.split("\n")[3:] == [
        "view: the viewport; 4 lines above, 2 lines below",
        "",
        "[table]",
        "|= Flight | Fare",
        "| [1: 88](/88) | [struck: $499] $412",
        "",
    ]


def test_the_viewport_view_says_how_many_options_it_leaves_out():
    options = ",".join(f'"{number}"' for number in range(25))
    view = viewport_view(Observation(f'{HEADER}[1 combobox = "24" options={options}]\n'))
    assert view.text.endswith('"19" more-options="5"]\n') and '= "24"' in view.text


def test_a_change_lists_what_went_and_what_came():
    after = Observation(
        FARES.text.replace(" checked", " unchecked").replace("\n\n", '\nevent: toast "Saved"\n\n')
    )
    assert changes(FARES, after).text.split("\n") == [
        'event: toast "Saved"',
        'removed: [2 checkbox "Breakfast" checked]',
        'added: [2 checkbox "Breakfast" unchecked]',
    ]


def test_scrolling_is_no_change():
    scrolled = FARES.text.replace("@below", "@screen").replace("# Fares", "# [covered: Fares]")
    assert changes(FARES, Observation(scrolled)).text == ""


@quick
@given(texts, texts, texts)
def test_any_text_comes_back_from_a_mark(name, content, href):
    mark = Mark("link", "7", name, (name,), ("current",), {"title": (content,)}, (content,), href)
    assert parse_cells(render_parts((mark,))) == ((mark,),)
    assert parse_cells(escape_text(content)) == ((content,),)


@quick
@given(st.text('a1 \n\\[]|"():=-#@'))
def test_a_damaged_observation_keeps_its_letters(body):
    lines = Observation(HEADER + body).lines
    assert sum(line.content.count("a") for line in lines) == body.count("a")
    assert all(isinstance(line.text, str) for line in lines)
