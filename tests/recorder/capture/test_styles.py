"""The walk skips the styles that no rule can set. It must never skip one that a rule does set."""

import pytest

from webwitness_recorder import observe

FILLER = "<i></i>" * 30
PAGE = (
    '<div class="outer md:box" id="top" data-k="a&b"><p>Other</p><p class="Inner"><span>Word</span></p></div>'
)


def css(text):
    return lambda request: (200, {"Content-Type": "text/css"}, text)


@pytest.mark.parametrize(
    "rule",
    [
        ".Inner{opacity:0}",
        "#top > p + p{opacity:0}",
        ".outer span{opacity:0}",
        ".outer > :last-child{opacity:0}",
        r".md\:box .Inner, .none{opacity:0}",
        '[data-k="a&b"] *:not(:first-child){opacity:0}',
        ":is(.none, .Inner){opacity:0}",
        ":has(> span){opacity:0}",
        "@media screen{@layer a{.Inner{opacity:0}}}",
        ".outer{& > :last-child{opacity:0}}",
        ".Inner{&:last-child{opacity:0}}",
        ".Inner{@media screen{opacity:0}}",
        "@scope (.Inner){:scope{opacity:0}}",
        ".Inner{--ink:transparent;color:var(--ink)}",
        ".Inner{font:0/0 serif}",
        ".Inner{font-size:4px}.Inner span{font-size:.3em}",
        ".Inner{color:white}",
        ".Inner{background:black}",
        ".Inner{scale:1 0}",
        "@keyframes gone{from,to{opacity:0}}.Inner{animation:gone 99s}",
    ],
)
@pytest.mark.parametrize("readable", [True, False])
async def test_a_rule_that_hides_text_is_noticed(body_of, site, rule, readable):
    site["/a.css"] = css(rule)
    head = f'<link rel=stylesheet href="{site.url if readable else site.other_url}a.css">'
    assert (await body_of(head + PAGE + FILLER)).replace("\n", " ") == "Other [hidden: Word]"


@pytest.mark.parametrize("style", [".Inner{opacity:0}", '@import "/a.css";'])
async def test_a_rule_is_noticed_in_a_style_element_and_in_what_that_imports(body_of, site, style):
    site["/a.css"] = css(".Inner{opacity:0}")
    assert (await body_of(f"<style>{style}</style>{PAGE}{FILLER}")).replace(
        "\n", " "
    ) == "Other [hidden: Word]"


async def test_ink_is_judged_in_a_tree_too_deep_to_group(body_of):
    deep = "<div>" * 420 + "<div class=dark><div><p>Gone</p><p class=light>Here</p></div></div>"
    body = await body_of("<style>.dark{background:black}.light{color:white}</style>" + deep)
    assert "[hidden: Gone]" in body and "[hidden: Here]" not in body and "Here" in body


@pytest.mark.parametrize(
    "selector", ["span::after", ".outer span:after", ".Inner > ::after", ".Inner span{&::after"]
)
async def test_generated_text_is_noticed(body_of, selector):
    assert "Word!" in await body_of(f'<style>{selector}{{content:"!"}}</style>{PAGE}{FILLER}')


@pytest.mark.parametrize(
    "change",
    [
        "document.styleSheets[0].insertRule('.Inner{opacity:0}')",
        "document.styleSheets[1].cssRules[0].style.opacity = 0",
        "document.styleSheets[0].cssRules[1].style.opacity = 0",
        "document.styleSheets[0].cssRules[1].style.fontSize = 0",
        "document.styleSheets[0].cssRules[0].selectorText = '.Inner'",
        "document.querySelector('.Inner').className = 'gone'",
        "s = new CSSStyleSheet(); s.replaceSync('.Inner{opacity:0}'); document.adoptedStyleSheets = [s]",
    ],
)
async def test_a_change_of_rules_between_two_captures_is_noticed(body_of, shared_page, site, change):
    site["/a.css"] = css(".gone{opacity:0}.Inner{font-size:14px}")
    head = '<link rel=stylesheet href="/a.css"><style>.Inner{margin:0}</style>'
    assert "[hidden" not in await body_of(head + PAGE + FILLER)
    await shared_page.evaluate(f"() => {{{change}}}")
    assert "[hidden: Word]" in (await observe(shared_page)).text


@pytest.mark.parametrize(("behind", "hidden"), [("white", True), ("navy", False)])
async def test_a_frames_text_is_seen_against_the_page_around_it(body_of, behind, hidden):
    frame = '<iframe srcdoc="<p style=color:white>Word"></iframe>'
    assert ("[hidden: Word]" in await body_of(f'<div style="background:{behind}">{frame}</div>')) is hidden


async def test_white_text_over_a_picture_is_not_hidden(body_of):
    picture = '<canvas width=300 height=80 style="position:absolute;z-index:-1"></canvas>'
    assert "[hidden" not in await body_of(f'{picture}<p style="color:white">Word')
