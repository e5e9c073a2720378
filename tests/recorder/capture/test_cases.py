"""Each case in cases/ is a name, a few lines of HTML and the text that they must give."""

import json
import re
from pathlib import Path

import pytest

from webwitness import Observation
from webwitness.observation.marks import render_parts
from webwitness_recorder import observe
from webwitness_recorder.capture.observer import Observer

HERE = Path(__file__).parent
CASES = [
    pytest.param(html, text.rstrip("\n"), id=name)
    for path in sorted(HERE.glob("cases/*.txt"))
    for name, html, text in re.findall(
        r"(?ms)^=== (.*?)\n(.*?)\n---\n(.*?)(?=^=== |\Z)", path.read_text("utf-8")
    )
]
TRAPS = json.loads((HERE / "traps/cases.json").read_text("utf-8"))


@pytest.mark.parametrize(("html", "text"), CASES)
async def test_a_page_reads_as(body_of, html, text):
    assert await body_of(html) == text


@pytest.mark.parametrize(("html", "text"), CASES)
def test_the_reader_understands_every_mark(html, text):
    for line in Observation(f"url: x\n\n{text}").lines:
        assert "|".join(map(render_parts, line.cells)) == re.sub(r"^\\(?=[-#@ ])", "", line.content)


@pytest.mark.parametrize("trap", TRAPS, ids=[trap["name"] for trap in TRAPS])
async def test_a_hard_fact_is_kept(shared_page, site, trap):
    for path in HERE.glob("traps/*.html"):
        site[f"/{path.name}"] = lambda request, path=path: (200, {}, path.read_bytes())
    await shared_page.goto(site.url + trap["page"])
    await (await Observer.of(shared_page)).settle()
    text = (await observe(shared_page)).text
    assert [pattern for pattern in trap["must"] if not re.search(pattern, text, re.I)] == [], text
    assert [pattern for pattern in trap["must_not"] if re.search(pattern, text, re.I)] == [], text
