"""Small pieces of page that each state one fact, beside others of its kind."""

import json
import random
from dataclasses import dataclass

_FIRST = """Amber Birch Cedar Delta Ember Falcon Garnet Harbor Indigo Juniper Kestrel Lagoon Maple Nectar
Orchid Pebble Quartz Raven Saffron Timber Umber Velvet Walnut Yarrow Zephyr Canyon Meadow Summit Thistle
Copper"""
_SECOND = """Lodge Cabin Tower Court House Ferry Route Store Depot Manor Plaza Wharf Villa Ranch Grove Haven
Field Point Crest Forge"""


class Words:
    """Names and numbers, none of which comes twice on a page."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self._names = [f"{first} {second}" for first in _FIRST.split() for second in _SECOND.split()]
        self._numbers = list(range(200, 999))
        chance.shuffle(self._names)
        chance.shuffle(self._numbers)

    def name(self) -> str:
        return self._names.pop()

    def number(self) -> int:
        return self._numbers.pop()

    def price(self) -> str:
        return self.chance.choice(["${}", "${}", "€{}", "${}.50", "$1,{}"]).format(self.number())

    def prices(self, count: int) -> list[str]:
        form = self.chance.choice(["${}", "€{}", "${}.50", "$1,{}"])
        return [form.format(self.number()) for _ in range(count)]


@dataclass(frozen=True)
class Widget:
    html: str
    check: dict
    key: str
    """Words on the observation's line that holds the fact, and on no other."""
    decoy: dict
    """A check that sounds alike, and that the widget does not satisfy."""


def _text(text: str, **more: str) -> dict:
    return {"kind": "text", "text": text, **more}


def _listing(words: Words, outer: str, item: str) -> Widget:
    names, prices = [words.name() for _ in range(3)], words.prices(3)
    items = "".join(item.format(name=name, price=price) for name, price in zip(names, prices, strict=True))
    own, other = words.chance.sample(range(3), 2)
    check, decoy = (_text(prices[index], near=names[own]) for index in (own, other))
    return Widget(outer.format(items), check, prices[own], decoy)


def sentence(words: Words) -> Widget:
    name, number = words.name(), words.number()
    html = f"<p>Your stay at {name} is confirmed for {number} guests, and a letter is on its way.</p>"
    return Widget(
        html, _text(f"confirmed for {number} guests"), f"for {number} ", _text(f"for {number // 10} guests")
    )


def split_words(words: Words) -> Widget:
    name, number = words.name(), words.number()
    html = (
        f"<p><mark>{name[:3]}</mark>{name[3:]} costs <span>$</span><b>{number}</b><span>.75</span> today</p>"
    )
    return Widget(html, _text(f"{name} costs ${number}.75"), f"{number}.75", _text(f"{name} costs ${number}"))


def link_in_sentence(words: Words) -> Widget:
    name, other = words.name(), words.name()
    html = f'<p>We moved to <a href="/about">{name}</a> last spring.</p>'
    return Widget(html, _text(f"moved to {name} last spring"), name, _text(f"moved to {other}"))


def pattern(words: Words) -> Widget:
    name, number = words.name(), words.number()
    html = f"<p>{name} order <b>#{number}-A</b></p>"
    check, decoy = ({"kind": "text", "regex": rf"{name} order #\d{{{digits}}}-"} for digits in (3, 5))
    return Widget(html, check, f"#{number}", decoy)


def sale(words: Words) -> Widget:
    name, (old, new) = words.name(), words.prices(2)
    struck = words.chance.choice(
        ["<s>{}</s>", "<del>{}</del>", '<span style="text-decoration:line-through">{}</span>']
    )
    return Widget(f"<p>{name} {struck.format(old)} <b>{new}</b></p>", _text(new, near=name), new, _text(old))


def generated(words: Words) -> Widget:
    name, number = words.name(), words.number()
    html = f'<style>.g{number}::after{{content:" has {number} seats"}}</style><p class="g{number}">{name}</p>'
    return Widget(html, _text(f"has {number} seats"), f"{number} seats", _text(f"has {number} beds"))


def drawing(words: Words) -> Widget:
    name, number = words.name(), words.number()
    html = f'<svg width="260" height="50"><text x="4" y="30" fill="currentColor">{name} {number}</text></svg>'
    return Widget(html, _text(f"{name} {number}"), name, _text(f"{name} {words.number()}"))


def cards(words: Words) -> Widget:
    card = '<div class="card" style="border:1px solid #999;margin:6px 0;padding:4px 8px">'
    item = card + "<h4>{name}</h4><div>{price}</div></div>"
    return _listing(words, "<div>{}</div>", item)


def bullets(words: Words) -> Widget:
    return _listing(words, "<ul>{}</ul>", "<li>{name}: <b>{price}</b></li>")


def flex_rows(words: Words) -> Widget:
    row = '<div style="display:flex;justify-content:space-between;margin:8px 0">'
    item = row + "<span>{name}</span><span>{price}</span></div>"
    return _listing(words, "<div>{}</div>", item)


def terms(words: Words) -> Widget:
    return _listing(words, "<dl>{}</dl>", "<dt><b>{name}</b></dt><dd>{price}</dd>")


def sections(words: Words) -> Widget:
    return _listing(words, "<div>{}</div>", "<h4>{name}</h4><p>From {price} a night</p>")


def flat_grid(words: Words) -> Widget:
    outer = '<div style="display:grid;grid-template-columns:2fr 1fr;gap:10px">{}</div>'
    return _listing(words, outer, "<div>{name}</div><div>{price}</div>")


def table_rows(words: Words) -> Widget:
    return _listing(words, '<table cellpadding="6">{}</table>', "<tr><td>{name}</td><td>{price}</td></tr>")


def _table(words: Words, outer: str, row: str, head: str, cell: str) -> Widget:
    names, prices = [words.name() for _ in range(3)], words.prices(6)
    columns = words.chance.choice([("Adult", "Child"), ("Month", "Year"), ("Basic", "Flex")])
    rows = [row.format("".join(head.format(title) for title in ("Name", *columns)))]
    rows += (
        row.format("".join(map(cell.format, (name, *prices[2 * index : 2 * index + 2]))))
        for index, name in enumerate(names)
    )
    index, column = words.chance.randrange(3), words.chance.randrange(2)
    place = {"kind": "cell", "row": names[index], "column": columns[column]}
    own, other = prices[2 * index + column], prices[2 * index + 1 - column]
    return Widget(outer.format("".join(rows)), {**place, "text": own}, own, {**place, "text": other})


def table(words: Words) -> Widget:
    border = words.chance.choice(["", ' border="1"'])
    style = "font-size:13px;width:100%;border-collapse:collapse"
    outer = f'<table{border} style="{style}" cellpadding="5">{{}}</table>'
    return _table(words, outer, "<tr>{}</tr>", '<th align="left">{}</th>', "<td>{}</td>")


_ROW = 'style="display:grid;grid-template-columns:9fr 5fr 5fr;margin:8px 0;font-size:13px"'


def aria_table(words: Words) -> Widget:
    head, cell = '<b role="columnheader">{}</b>', '<span role="cell">{}</span>'
    return _table(words, '<div role="table">{}</div>', f'<div role="row" {_ROW}>{{}}</div>', head, cell)


def table_of_boxes(words: Words) -> Widget:
    return _table(words, "<div>{}</div>", f"<div {_ROW}>{{}}</div>", "<b>{}</b>", "<span>{}</span>")


def tick(words: Words) -> Widget:
    name, other, number = words.name(), words.name(), words.number()
    forms = [
        '<label><input type="checkbox" checked> {0}</label>',
        '<input type="radio" id="t{1}" checked> <label for="t{1}">{0}</label>',
        '<label><input type="checkbox" checked style="display:none"><span>☑</span> {0}</label>',
        '<span role="switch" aria-checked="true" aria-labelledby="t{1}">◉</span> <span id="t{1}">{0}</span>',
        '<input type="checkbox" checked> {0}',
    ]
    html = f"<p>{words.chance.choice(forms).format(name, number)}</p>"
    html += f'<p><label><input type="checkbox"> {other}</label></p>'
    check, decoy = ({"kind": "control", "label": label, "state": "checked"} for label in (name, other))
    return Widget(html, check, name, decoy)


def tick_in_row(words: Words) -> Widget:
    names = [words.name(), words.name()]
    items = "".join(
        f'<li>{name} <label><input type="checkbox" {state}> Compare</label></li>'
        for name, state in zip(names, ("checked", ""), strict=True)
    )
    check, decoy = (
        {"kind": "control", "label": "Compare", "state": "checked", "near": name} for name in names
    )
    return Widget(f"<ul>{items}</ul>", check, names[0], decoy)


_FIELD = 'style="font:inherit;padding:6px;width:200px"'


def field(words: Words) -> Widget:
    label, value, other = words.name(), words.name(), words.name()
    forms = [
        f'<input value="{value}" {_FIELD}>',
        f"<select {_FIELD}><option>{other}<option selected>{value}</select>",
    ]
    html = f"<p><label>{label}<br>{words.chance.choice(forms)}</label></p>"
    check, decoy = ({"kind": "control", "label": label, "value": text} for text in (value, other))
    return Widget(html, check, value, decoy)


def canvas(words: Words) -> Widget:
    name, number = words.name(), words.number()
    draw = (
        f'{{const pen = document.getElementById("c{number}").getContext("2d"); pen.fillStyle = "#fff";'
        f'pen.fillRect(0, 0, 260, 50); pen.fillStyle = "#000"; pen.font = "18px sans-serif";'
        f"pen.fillText({json.dumps(f'{name} {number}')}, 8, 30)}}"
    )
    html = f'<canvas id="c{number}" width="260" height="50"></canvas><script>{draw}</script>'
    return Widget(html, _text(f"{name} {number}"), name, _text(f"{name} {words.number()}"))


WIDGETS = (
    sentence, split_words, link_in_sentence, pattern, sale, generated, drawing, canvas, cards, bullets,
    flex_rows, terms, sections, flat_grid, table_rows, table, aria_table, table_of_boxes, tick, tick_in_row,
    field,
)  # fmt: skip
