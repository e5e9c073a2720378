import io

import orjson
import pytest
from lxml import etree
from PIL import Image

PAGE = """<p style="width:50px;overflow:hidden;white-space:nowrap">First second third</p>
<p style="position:relative">Under<b style="position:absolute;inset:0;background:#fff"></b></p>
<p style="opacity:0">Faded</p><p hidden>Absent</p><p><s>Struck</s></p>
<iframe style="position:absolute;left:300px;top:200px;border:0" srcdoc="<body style=margin:0>Framed"></iframe>
<p style="margin-top:3000px">Far</p>
<div style="content-visibility:auto;margin-top:6000px"><p>Lazy</p></div>"""


async def test_the_aids_say_where_each_text_was_drawn(load):
    state = await (await load(PAGE)).capture()
    boxes = orjson.loads(state.layout)["boxes"]
    texts = {text.text: text for text in etree.fromstring(state.reference).iter("ww-text")}
    box = {words: boxes[int(text.get("n"))] for words, text in texts.items() if text.get("n")}
    assert {words: place[4] for words, place in box.items()} == {
        "First second third": "clipped",
        "Under": "covered",
        "Faded": "hidden",
        "Struck": "visible",
        "Framed": "visible",
        "Far": "off_screen",
        "Lazy": "off_screen",
    }
    assert [word[6] for word in box["First second third"][5]] == ["visible", "clipped", "clipped"]
    assert box["Framed"][:2] == [300, 200]
    assert texts["Struck"].get("struck") == "" and "Absent" in texts


async def test_boxes_follow_the_scale_of_the_frames_around_them(load, site):
    frame = '<body style=margin:0><iframe src={} style="{}"></iframe>'
    style = "position:absolute;left:100px;top:40px;border:0;scale:.5;transform-origin:0 0"
    site["/middle"] = frame.format("/inner", style)
    site["/inner"] = '<button style="position:absolute;left:80px;top:40px;width:120px;height:40px"></button>'
    state = await (await load(frame.format("/middle", style))).capture()
    [button] = etree.fromstring(state.reference).iter("button")
    assert orjson.loads(state.layout)["boxes"][int(button.get("n"))][:4] == [170, 70, 30, 10]


@pytest.mark.parametrize(
    "shown",
    [
        "`<textarea cols=50 style=color:red>${c.value}</textarea>`",
        "`<mark style=color:red>${c.value.slice(0, 6)}</mark>${c.value.slice(6)}`",
        "c.value.toUpperCase()",
        "btoa(c.value)",
        "`<iframe style=scale:.6 srcdoc='<body style=color:red>${c.value}'></iframe>`",
    ],
    ids=["text area", "split", "upper case", "base64", "scaled frame"],
)
async def test_a_secret_that_is_shown_again_is_in_no_text_and_no_pixel(play, shown):
    run = await play(
        f"""<input aria-label=Code id=c><button onclick="o.innerHTML = {shown}">Go</button>
        <h1 id=o style=color:red></h1>""",
        {"type": "type", "target": "Code", "text": "{{code}}"},
        {"type": "click", "target": "Go"},
        secrets={"code": "Zebra9-quokka/Tail77"},
    )
    texts = (run.observation(2).text + run.read(2, "reference.html.gz").decode()).lower()
    assert "•••" in texts
    assert [part for part in ("zebra", "quokka", "wmvicme5") if part in texts] == []
    colours = Image.open(io.BytesIO(run.read(2, "screenshot.png"))).convert("RGB").getcolors(1 << 24)
    assert [(red, green, blue) for _, (red, green, blue) in colours if red - max(green, blue) > 150] == []
