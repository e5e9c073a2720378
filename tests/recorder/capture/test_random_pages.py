"""Random pages, whose builder knows which words it hid."""

import itertools
import random
import re

import pytest

from webwitness_recorder import observe
from webwitness_recorder.capture.observer import Observer

SHOWN = [
    "",
    "display:flex;flex-wrap:wrap;gap:6px",
    "display:grid",
    "display:inline-block",
    "display:contents",
    "display:table",
    "float:left",
    "position:relative;background:#eee",
    "overflow:auto;max-height:60px",
    "overflow:hidden;width:200px",
    "opacity:.6",
    "margin-top:900px",
    "white-space:pre-wrap",
    "cursor:pointer",
    "border:1px solid",
]
HIDDEN = [
    "display:none",
    "visibility:hidden",
    "display:block;opacity:0",
    "display:block;height:0;overflow:hidden",
    "display:block;content-visibility:hidden",
    "display:block;clip-path:inset(100%)",
    "display:block;transform:scale(0)",
]
BOXES = [
    "<div{}>{}</div>",
    "<span{}>{}</span>",
    "<section{}><h2>Title</h2>{}</section>",
    "<ul{}><li>{}</li><li>Item</li></ul>",
    "<dl{}><dt>Term</dt><dd>{}</dd></dl>",
    "<div{}><table><tr><th>A<th>B<tr><td>Cell<td>{}</table></div>",
    "<div role=button{}>{}</div>",
    "<div title=Tip{}>{}</div>",
    "<div{}><label><input type=checkbox> {}</label></div>",
    "<div{}><template shadowrootmode=open><div><slot></slot></div></template>{}</div>",
    "<div{}><template shadowrootmode=closed><slot></slot></template>{}</div>",
]


class RandomPage:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.words = {True: set(), False: set()}
        rules = "".join(f".s{number}{{{style}}}" for number, style in enumerate(SHOWN + HIDDEN))
        self.html = f"<style>{rules}</style>" + "".join(self.node(0, True) for _ in range(12))

    def node(self, depth, visible):
        if depth > 4 or self.random.random() < 0.3:
            word = f"w{next(self.numbers)}x"
            self.words[visible].add(word)
            return f" {word} "
        hide = self.random.random() < 0.12
        style = self.random.choice(HIDDEN if hide else SHOWN)
        attribute = self.random.choice([f' style="{style}"', f" class=s{(SHOWN + HIDDEN).index(style)}"])
        inner = "".join(self.node(depth + 1, visible and not hide) for _ in range(self.random.randint(1, 3)))
        return self.random.choice(BOXES).format(attribute, inner)


@pytest.mark.parametrize("seed", range(40))
async def test_visible_words_are_kept_hidden_ones_do_not_pass_and_the_page_is_untouched(
    shared_page, site, seed
):
    made = RandomPage(seed)
    site["/"] = made.html
    await shared_page.goto(site.url)
    await shared_page.evaluate(
        """() => { window.changes = 0; window.globals = Object.keys(window).length + 1;
        new MutationObserver(() => changes++).observe(
        document, {subtree: true, childList: true, attributes: true, characterData: true}) }"""
    )
    observation = await observe(shared_page)
    said = set(re.findall(r"w\d+x", " ".join(line.text for line in observation.lines)))
    assert made.words[True] - said == set()
    assert made.words[False] & said == set()
    if seed % 8 == 0:
        await (await Observer.of(shared_page)).take()
    assert await shared_page.evaluate("[changes, Object.keys(window).length - globals]") == [0, 0]
