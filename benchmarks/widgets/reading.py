"""Our observation and Playwright's snapshot in one form, and the rules that read a value from it.

Both texts meet the same rules. Case and spacing never count, since the snapshot keeps no line breaks.
"""

import json
import re
from dataclasses import dataclass

import yaml

from webwitness.observation.marks import plain_text

CHOSEN = {"checked", "selected", "pressed", "current", "active"}
_NODE = re.compile(r'(?P<role>[\w/-]+)(?: (?P<name>"(?:[^"\\]|\\.)*"))?(?P<flags>.*)', re.DOTALL)
_CELLS = ("cell", "gridcell", "rowheader")


@dataclass(frozen=True)
class Thing:
    role: str
    names: tuple[str, ...]
    value: str
    flags: frozenset[str]


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    flags: frozenset[str]
    """Its own, and those of all that it holds."""


@dataclass(frozen=True)
class Page:
    things: list[Thing]
    rows: list[Row]

    def named(self, name):
        """ARIA lets a control's name end with its own value."""
        return [
            thing
            for thing in self.things
            if {fold(own).rstrip(":") for own in thing.names} & {fold(name), fold(name + thing.value)}
        ]


def fold(text):
    return re.sub(r"[\s\u200b-\u200f\u2066-\u2069]", "", text).casefold()


def from_observation(observation):
    things, rows = [], []
    for line in observation.lines:
        marks = list(line.marks())
        for mark in marks:
            value = ", ".join(mark.values) or plain_text(mark.content)
            # As in the snapshot, a control also goes by its words without its pictures.
            words = plain_text(tuple(part for part in mark.content if getattr(part, "kind", "") != "img"))
            things.append(Thing(mark.kind, (*mark.labels, words), value, frozenset(mark.flags)))
        if line.marker == "|":
            flags = frozenset(flag for mark in marks for flag in mark.flags)
            rows.append(Row(tuple(map(plain_text, line.cells)), flags))
    return Page(things, rows)


def from_snapshot(snapshot):
    page = Page([], [])
    for entry in yaml.load(snapshot, yaml.BaseLoader) or ():
        _add_node(entry, page)
    return page


def _add_node(entry, page):
    """Add the node and all in it. Return it, and what it shows."""
    ((head, body),) = entry.items() if isinstance(entry, dict) else ((entry, ""),)
    node, first = _NODE.match(head), len(page.things)
    role, name = node["role"], json.loads(node["name"] or '""')
    # The snapshot's `active` is the keyboard's focus.
    flags = frozenset(re.findall(r"\[(?:aria-)?([a-z]+)(?:=true|=page)?\]", node["flags"])) - {"active"}
    flags |= set(re.findall(r"\[(?:aria-)?sort=(\w+)\]", node["flags"]))
    inner = [_add_node(child, page) for child in body] if isinstance(body, list) else []
    # A field's own label, buttons and pictures are no part of its value.
    parts = [text for child, text in inner if child.role not in ("button", "img") and text != name]
    value = body if isinstance(body, str) else " ".join(filter(None, parts))
    thing = Thing(role, tuple(filter(None, (name, value))), value, flags)
    page.things.append(thing)
    if role == "row":
        cells = tuple(text for child, text in inner if child.role in _CELLS)
        page.rows.append(Row(cells, frozenset(flag for held in page.things[first:] for flag in held.flags)))
    return thing, "" if role.startswith("/") else value or name


def value(name, *spellings):
    """A control of that name has the value, in one of these spellings."""
    return lambda page: any(fold(thing.value) in map(fold, spellings) for thing in page.named(name))


def values(name, *items):
    """A control of that name has these one-word values, and no other."""
    return lambda page: any(
        sorted(re.findall(r"\w+", thing.value)) == sorted(items) for thing in page.named(name)
    )


def flag(name, *flags):
    return lambda page: any(thing.flags & set(flags) for thing in page.named(name))


def shown(role, name):
    return lambda page: any(thing.role == role for thing in page.named(name))


def chosen(names, rival):
    """The option, by any of its names, is marked as the choice, and the one before it is not."""
    marked = either(*(flag(name, *CHOSEN) for name in names))
    return lambda page: marked(page) and not flag(rival, *CHOSEN)(page)


def boxes(code):
    """The page's text fields hold the code, one character each."""
    return lambda page: [thing.value for thing in page.things if thing.role == "textbox"] == list(code)


def row(*cells, ticked=False):
    """One table row has all these cells, side by side."""
    wanted = list(map(fold, cells))

    def holds(found):
        own = list(map(fold, found.cells))
        whole = any(own[n : n + len(wanted)] == wanted for n in range(len(own)))
        return whole and (not ticked or bool(found.flags & {"checked", "selected"}))

    return lambda page: any(map(holds, page.rows))


def either(*rules):
    return lambda page: any(rule(page) for rule in rules)


def both(*rules):
    return lambda page: all(rule(page) for rule in rules)
