"""An observation in the forms that other systems' models know."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from html import escape

from webwitness.observation.lines import Line, Observation
from webwitness.observation.marks import Mark, Parts, plain_text, quote, render_parts
from webwitness_recorder.agents.model.overlays import Box

ADDRESSES = ("url:", "event: http", "event: tab")
"""How the lines begin that tell of a browser, which a phone's user does not see."""

_PLAIN_KINDS = ("sub", "sup", "note", "covered", "clipped", "hidden")
_Node = str | Mark


def accessibility_tree(observation: Observation) -> str:
    """Roles, names, values and states, as BrowserGym words them."""
    rows = [f"RootWebArea {observation.title!r}, url={observation.url!r}"]
    for line in observation.lines:
        indent = "\t" * (1 + len(line.groups))
        if line.marker.startswith("|"):
            rows.append(f"{indent}row")
            role = "columnheader" if line.marker == "|=" else "cell"
            for cell in line.cells:
                rows.append(f"{indent}\t{role} {plain_text(cell)!r}")
                rows += (f"{indent}\t\t{_ax_node(node)}" for node in _nodes(cell) if isinstance(node, Mark))
        elif line.marker and line.text:
            rows.append(f"{indent}heading {line.text!r}")
            rows += (f"{indent}\t{_ax_node(node)}" for node in _line_nodes(line) if isinstance(node, Mark))
        else:
            rows += (indent + _ax_node(node) for node in _line_nodes(line))
    return "\n".join([*rows, *_notices(observation)])


def indexed_tree(view: Observation) -> str:
    """Text, and `[7]<button>Search</button>` for what can be acted on."""
    rows = [row for row in view.header if not row.startswith("viewport:")]
    for line in view.lines:
        cells = (" ".join(map(_indexed_node, _nodes(cell))) for cell in line.cells)
        rows.append("\t" * len(line.groups) + " | ".join(cells))
    return "\n".join(rows)


def on_grid(view: Observation, boxes: Mapping[str, Box], size: tuple[int, int], *, addresses: bool) -> str:
    """The view with a place on the 1000×1000 grid in the stead of each id."""

    def place(mark: Mark) -> Mark:
        details = {key: texts for key, texts in mark.details.items() if addresses or key != "href"}
        if mark.kind == "scroll":
            details.clear()  # Its own `at` is a scroll position.
        if box := boxes.get(mark.id or ""):
            middle = (min(999, max(0, round((box[n] + box[n + 2] / 2) * 1000 / size[n]))) for n in (0, 1))
            details["at"] = (",".join(map(str, middle)),)
        # A link without an id or a flag would read as its bare details.
        kind = "hyperlink" if mark.kind == "link" else mark.kind
        return replace(mark, kind=kind, id=None, details=details, href=mark.href if addresses else None)

    hidden = ("viewport:",) if addresses else ("viewport:", *ADDRESSES)
    rows = [row for row in view.header if not row.startswith(hidden)]
    rows.append("")
    for line in view.lines:
        cells = (render_parts(_mapped(cell, place)).strip() for cell in line.cells)
        rows.append(line.raw.removesuffix(line.content) + " | ".join(cells))
    return "\n".join(rows)


def _mapped(parts: Parts, change: Callable[[Mark], Mark]) -> Parts:
    return tuple(
        part if isinstance(part, str) else change(replace(part, content=_mapped(part.content, change)))
        for part in parts
    )


def _notices(observation: Observation) -> list[str]:
    return [row for row in observation.header if row.startswith(("event:", "warning:", "view:"))]


def _line_nodes(line: Line) -> Iterator[_Node]:
    for cell in line.cells:
        yield from _nodes(cell)


def _nodes(parts: Parts) -> Iterator[_Node]:
    """Runs of text and the marks between them. A control inside another follows it."""
    text: list[str | Mark] = []
    for part in (*parts, Mark("end")):
        if isinstance(part, str) or (part.kind in _PLAIN_KINDS and not _holds_control(part)):
            text.append(part)
            continue
        if said := plain_text(tuple(text)):
            yield said
        text.clear()
        if part.kind in _PLAIN_KINDS and not part.id:
            yield from () if part.hidden else _nodes(part.content)
        elif part.kind != "end":
            yield part
            yield from (node for node in _nodes(part.content) if isinstance(node, Mark) and node.id)


def _holds_control(mark: Mark) -> bool:
    return bool(mark.id) or any(isinstance(part, Mark) and _holds_control(part) for part in mark.content)


def _name(mark: Mark) -> str:
    icons = (part.name or "" for part in mark.content if isinstance(part, Mark) and part.kind == "icon")
    return mark.name or plain_text(mark.content) or " ".join(icons)


def _attributes(mark: Mark) -> dict[str, str]:
    content = plain_text(mark.content) if mark.name else ""
    own = {"value": ", ".join(mark.values), "url": mark.href or "", "text": content}
    details = {key: ", ".join(texts) for key, texts in mark.details.items()}
    return {key: text for key, text in (own | details).items() if text}


def _ax_node(node: _Node) -> str:
    if isinstance(node, str):
        return f"StaticText {node!r}"
    head = f"{f'[{node.id}] ' if node.id else ''}{node.kind} {_name(node)!r}"
    return ", ".join([head, *(f"{key}={text!r}" for key, text in _attributes(node).items()), *node.flags])


def _indexed_node(node: _Node) -> str:
    if isinstance(node, str):
        return escape(node, quote=False)
    words = [node.kind, *(f"{key}={quote(text)}" for key, text in _attributes(node).items()), *node.flags]
    index = f"[{node.id}]" if node.id else ""
    return f"{index}<{' '.join(words)}>{escape(_name(node), quote=False)}</{node.kind}>"
