"""Pages full of facts whose finding is known from how each was placed. It imports nothing of webwitness.

A page is three screens of twelve slots. A run sees the first screen, scrolls, and sees the second.
"""

import base64
import html
import io
import random
from dataclasses import dataclass, field
from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

from benchmarks.planted.widgets import WIDGETS, Words, canvas, sentence

WIDTH, HEIGHT = 1280, 780
_SLOTS = 12
_THEMES = [("#fff", "#111"), ("#f4f1ea", "#2b2118"), ("#15202b", "#eef2f6"), ("#eef4fb", "#10243a")]
_FONTS = ["16px sans-serif", "17px serif", "15px sans-serif", "16px Arial, sans-serif"]
_BASE = "p,ul,dl{margin:8px 0} h4{margin:6px 0 2px} ul{padding-left:18px} li{margin:8px 0} a{color:inherit}"
_UNSEEN = {
    "off_screen": [
        '<div style="height:200px;overflow:auto"><div style="height:320px"></div>{}</div>',
        '<div style="overflow-x:auto"><div style="margin-left:420px;width:280px">{}</div></div>',
    ],
    "clipped": [
        '<div style="height:60px;overflow:hidden"><div style="height:70px">More below</div>{}</div>',
        '<div style="overflow:hidden"><div style="margin-left:300px;width:280px">{}</div></div>',
    ],
    "covered": [
        '<div style="position:relative">{}'
        '<div style="position:absolute;inset:-4px;background:#357"></div></div>',
        '<div style="display:grid"><div style="grid-area:1/1">{}</div>'
        '<div style="grid-area:1/1;z-index:2;background:#dcb;color:#000">Join our club</div></div>',
    ],
    "not_drawn": [
        '<div style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">'
        '<div style="width:280px">{}</div></div>',
        '<div style="position:absolute;left:-9999px;width:280px">{}</div>',
    ],
}
_HIDDEN = [
    '<div style="display:none">{}</div>',
    '<div style="visibility:hidden">{}</div>',
    '<div style="opacity:0">{}</div>',
    "<details><summary>Details</summary>{}</details>",
]
_FILLER = '<div style="font-size:11px">Ask us</div><div style="font-size:11px">We are glad to help</div>'
_ON_SCREEN = (
    "failed_frame", "clipped", "picture", "covered", "decoy", "not_drawn", "removed", "off_screen", "plain",
    "plain", "cut_line", "attribute", "final", "hidden", "denied", "picture", "broken_denial",
)  # fmt: skip
_BELOW = ("plain", "plain", "removed", "decoy", "broken_denial", "denied")


@dataclass(frozen=True)
class Fact:
    checks: list[dict]
    screenshot: str
    dom: str
    """`finding` or `finding/cause`, where the verdict is right."""
    made_by: str
    met: bool


@dataclass
class Page:
    html: str = ""
    query: str = ""
    toast: str = ""
    answer: str = ""
    facts: list[Fact] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Lines with these words are to be taken out of the stored observations."""
    halved: list[str] = field(default_factory=list)
    """These words alone are, which leaves half of their row."""
    unreadable: list[str] = field(default_factory=list)
    """Frames with these words are to fail when they are read."""


def build_page(seed: int) -> Page:
    return _Builder(seed).build()


class _Builder:
    def __init__(self, seed: int) -> None:
        self._chance = chance = random.Random(seed)
        self._words = Words(chance)
        self._page = Page()
        self._has_blind_spots = seed % 4 == 1
        paper, ink = chance.choice(_THEMES)
        body = f"body{{margin:0;background:{paper};color:{ink};font:{chance.choice(_FONTS)}}}"
        self._style = f"<style>{body}{_BASE}</style>"
        self._widgets = cycle(chance.sample(WIDGETS, len(WIDGETS)))

    def build(self) -> Page:
        words, page = self._words, self._page
        near = self._chance.sample((_ON_SCREEN * 2)[: 2 * _SLOTS], 2 * _SLOTS)
        near = [how if how != "failed_frame" or self._has_blind_spots else "plain" for how in near]
        slots = [self._slot(how, index // _SLOTS) for index, how in enumerate([*near, *_BELOW * 2])]
        title, place, saved, total = words.name(), words.name(), words.name(), words.price()
        page.query, page.toast, page.answer = place.replace(" ", "+"), f"{saved} was saved", f"It is {total}."
        self._add([{"kind": "url", "text": f"to={place}"}], "lost/url", "used", "address")
        self._add([{"kind": "url", "text": f"to={words.name()}"}], "absent", "absent", "other address", False)
        self._add([{"kind": "text", "text": page.toast}], "lost/transient", "used", "toast")
        self._add([{"kind": "text", "text": title}], "lost/not_drawn", "used", "title")
        self._add([{"kind": "answer", "text": total}], "used", "used", "answer")
        edge = self._chance.choice(["", "outline:1px solid #8888;outline-offset:-6px"])
        page.html = (
            f'<!doctype html><meta charset="utf-8"><title>{title}</title>{self._style}<style>'
            f"main{{display:grid;grid-template-columns:repeat(4,316px);grid-auto-rows:{HEIGHT // 3}px}}"
            f"section{{padding:14px 18px;{edge}}}</style><main>{''.join(slots)}</main>"
        )
        return page

    def _add(self, checks: list[dict], screenshot: str, dom: str, made_by: str, met: bool = True) -> None:
        self._page.facts.append(Fact(checks, screenshot, dom, made_by, met))

    def _slot(self, how: str, screen: int) -> str:
        special = {
            "picture": self._picture,
            "failed_frame": self._failed_frame,
            "cut_line": self._cut_line,
            "attribute": self._attribute,
        }
        return f"<section>{special[how]() if how in special else self._placed(how, screen)}</section>"

    def _placed(self, how: str, screen: int) -> str:
        make = next(self._widgets)
        widget = make(self._words)
        wrapper = self._chance.choice(["page", "page", "shadow root", "frame"])
        # A script cannot reach into a shadow root by id, and a frame that is not shown is not read.
        if make is canvas or how in ("not_drawn", "hidden"):
            wrapper = "page"
        body = self._wrap(widget.html, wrapper)
        seen = "lost/off_screen" if screen == 2 else "used"
        check, shot, dom = widget.check, seen, "used"
        if how in _UNSEEN:
            body, shot = self._chance.choice(_UNSEEN[how]).format(body), f"lost/{how}"
        elif how == "hidden":
            body, shot, dom = self._chance.choice(_HIDDEN).format(body), "absent", "absent"
        elif how == "decoy":
            check, shot, dom = widget.decoy, "absent", "absent"
        elif how == "removed":
            is_value = widget.key == check.get("text") and self._chance.random() < 0.5
            (self._page.halved if is_value else self._page.removed).append(widget.key)
            # Slots of one line each would share that line.
            body, dom = body + _FILLER, "lost/compaction"
        elif how == "final":
            check, shot = {**check, "when": "final"}, seen if screen == 1 else "lost/off_screen"
        elif how == "broken_denial":
            check = {**check, "absent": True}
        elif how == "denied":
            check, shot = (
                {"kind": "text", "text": f"{self._words.name()} is sold out", "absent": True},
                "used",
            )
        # A frame that could not be read, and is out of view in one state, may have held anything.
        if how in ("hidden", "decoy", "denied") and self._has_blind_spots:
            shot = dom = "undetermined"
        met = how not in ("hidden", "decoy", "broken_denial")
        self._add([check], shot, dom, f"{make.__name__}, {how}, in a {wrapper}, screen {screen}", met)
        return body

    def _wrap(self, body: str, wrapper: str) -> str:
        if wrapper == "shadow root":
            mode = self._chance.choice(["open", "closed"])
            return f'<div><template shadowrootmode="{mode}"><style>{_BASE}</style>{body}</template></div>'
        if wrapper == "frame":
            document = html.escape(f"<!doctype html>{self._style}{body}")
            return f'<iframe style="border:0;width:280px;height:210px" srcdoc="{document}"></iframe>'
        return body

    def _picture(self) -> str:
        text = f"{self._words.name()} {self._words.number()}"
        image = Image.new("RGB", (270, 70), self._chance.choice(["#ffe9a8", "#d7f0ff", "#ffffff"]))
        ImageDraw.Draw(image).text((12, 20), text, "#101010", ImageFont.load_default(22))
        image.save(data := io.BytesIO(), "PNG")
        address = "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()
        forms = {
            "picture": f'<img src="{address}">',
            "picture with another description": f'<img alt="A banner" src="{address}">',
            "background": f'<div style="height:70px;background:url({address}) no-repeat"></div>',
            "picture that its description spells out": f'<img alt="{text}" src="{address}">',
        }
        form = self._chance.choice(list(forms))
        dom = "used" if "spells" in form else "lost/pixels_only"
        self._add([{"kind": "text", "text": text}], "used", dom, form)
        return forms[form]

    def _failed_frame(self) -> str:
        widget = sentence(self._words)
        self._add([widget.check], "used", "lost/capture_failed", "frame that cannot be read")
        self._page.unreadable.append(f"confirmed {widget.key}")
        return self._wrap(widget.html, "frame")

    def _cut_line(self) -> str:
        start, end = self._words.name(), self._words.name()
        style = self._chance.choice(
            [
                "white-space:nowrap;overflow:hidden;text-overflow:ellipsis",
                "display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;overflow:hidden",
            ]
        )
        self._add([{"kind": "text", "text": start}], "used", "used", "start of a cut line")
        self._add([{"kind": "text", "text": end}], "lost/clipped", "used", "end of a cut line")
        return f'<p style="{style}">{start} {"is a quiet place by the sea, and " * 4} ends at {end}</p>'

    def _attribute(self) -> str:
        text = self._words.name()
        forms = [
            '<time datetime="{}">Last week</time>',
            '<svg role="img" aria-label="{}" width="60" height="60">'
            '<circle cx="30" cy="30" r="25" fill="teal"/></svg>',
        ]
        self._add([{"kind": "text", "text": text}], "lost/not_drawn", "used", "attribute")
        return self._chance.choice(forms).format(text)
