"""Other tools' DOM text, put into the observation's grammar so that judges read it like our own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from webwitness.observation.marks import Mark, escape_text, render_parts

_ELEMENT = re.compile(r"(?:\|[^|<\[]+\|)*\*?(?:\|[a-zA-Z ]+)?(?:\[([0-9]+)\]\*?)?<([a-zA-Z][\w-]*)(.*)")
_CLOSING = re.compile(r"(\s*/>|</[\w-]+>)(\s*<!--.*-->|\s*\([^()]*\))?\s*$")
_ATTRIBUTE = re.compile(r"(?:^|\s)([a-z][a-z_-]*)=")
_SCAFFOLD = re.compile(
    r"\[(Start|End) of page\]|(Open|Closed) Shadow|Shadow End|empty page|\.\.\. .*scroll to .*"
)
_W8_CONTROL = re.compile(r'\[([0-9]+)\] ([\w-]+) "((?:[^"\\]|\\.)*)"(.*)')
_W8_ATTRIBUTE = re.compile(r'(?<![\w-])([a-z][a-z_-]*)=(?:"((?:[^"\\]|\\.)*)"|([^\s;]+))')
_KINDS = {
    "a": "link",
    "select": "combobox",
    "textarea": "textbox",
    "input": "textbox",
    "text-input": "textbox",
    "search": "searchbox",
    "search-input": "searchbox",
    "range": "slider",
    "number": "spinbutton",
    "submit": "button",
    **{kind: kind for kind in ("link", "button", "checkbox", "radio", "switch", "tab", "option", "img")},
    **{kind: kind for kind in ("textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton")},
    **{kind: kind for kind in ("menuitem", "dialog")},
}
# The flag for an attribute that is true, and for one that is false.
_FLAGS = {
    "checked": ("checked", "unchecked"),
    "expanded": ("expanded", "collapsed"),
    "pressed": ("pressed", "unpressed"),
    **{name: (name, None) for name in ("selected", "disabled", "required", "readonly", "invalid")},
}


def browser_use_observation(text: str, url: str | None, title: str | None) -> str:
    """From `<browser_state>`. What precedes the elements is about the agent's tabs, not the page."""
    head, found, rest = text.partition("Interactive elements")
    heading, _, body = rest.partition("\n") if found else ("", "", head)
    lines: list[Mark | str] = []
    # The elements that hold the current line: their indent, tag and place in `lines`.
    holders: list[tuple[int, str, int]] = []
    for raw in body.split("\n"):
        line, depth = raw.strip(), len(raw) - len(raw.lstrip())
        if not line or _SCAFFOLD.fullmatch(line):
            continue
        holders = [holder for holder in holders if holder[0] < depth]
        tag, element = _element(line)
        if element:
            holders.append((depth, tag, len(lines)))
            lines.append(element)
        elif owned := holders and _with_text(
            lines[-1], line, holders[-1][1], holders[-1][2] == len(lines) - 1
        ):
            lines[-1] = owned
        else:
            lines.append(line)
    cut = "truncated" in heading or bool(re.search(r"more content below|pixels (above|below)", text))
    cut = cut or any(float(pages) for pages in re.findall(r"\b([0-9]+\.[0-9]) pages (?:above|below)", head))
    return _observation("browser-use", url, title, cut, lines)


def w8_observation(text: str) -> tuple[str, str | None, str | None]:
    """From `dom_model<n>.txt`: the observation, the address and the title."""
    header: dict[str, str] = {}
    lines: list[Mark | str] = []
    section = ""
    for raw in text.splitlines():
        line = raw.strip()
        field = re.match(r"(URL|Title|Snapshot):(.*)", line)
        if line.startswith("=== ") and line.endswith(" ==="):
            section = line
        elif field and not section and field[1] not in header:
            header[field[1]] = field[2].strip()
        elif control := _W8_CONTROL.fullmatch(line):
            attributes = {name: quoted or bare for name, quoted, bare in _W8_ATTRIBUTE.findall(control[4])}
            attributes.pop("actions", None)
            lines.append(_mark(control[1], [control[2]], {**attributes, "aria-label": control[3]}))
        # Advice to the agent, and unlabelled elements' coordinates, which could pass for the page's numbers.
        elif line and "DEBUG" not in section and not line.startswith("Use only ids from this observation"):
            lines.append(line.removeprefix("- "))
    url, title = header.get("URL") or None, header.get("Title") or None
    cut = "truncated=true" in header.get("Snapshot", "").lower()
    return _observation("w8", url, title, cut, lines), url, title


def _with_text(last: Mark | str, text: str, holder_tag: str, holds: bool) -> Mark | None:
    """The last line with this text, if it is a button's or link's own, or the label around a field."""
    if isinstance(last, str):
        return None
    if holds:
        content = (*last.content, " ", text) if last.content else (text,)
        return None if last.kind in ("clickable", "note") else replace(last, content=content)
    return replace(last, name=text) if holder_tag == "label" and not last.name and not last.content else None


def _element(line: str) -> tuple[str, Mark | None]:
    """Such as `[5]<input type=checkbox checked=true />`, or in older files `[5]<a title=Home>Home />`."""
    match = _ELEMENT.fullmatch(line)
    closing = match and _CLOSING.search(match[3][-300:])
    if not match or not (match[1] or closing):
        return "", None
    inside = match[3].removesuffix(closing[0]) if closing else match[3]
    # Values have no quotes, so a `>` after a space is taken to be part of one.
    written, content = [*re.split(r"(?<! )>|^ >", inside, maxsplit=1), ""][:2]
    _, *pairs = _ATTRIBUTE.split(written)
    attributes = {
        name: value.strip().strip("'\"") for name, value in zip(pairs[::2], pairs[1::2], strict=True)
    }
    mark = _mark(match[1], [attributes.pop("role", ""), attributes.get("type", ""), match[2]], attributes)
    return match[2], replace(mark, content=(content.strip(),) if content.strip() else ())


def _mark(number: str | None, kinds: Sequence[str], attributes: Mapping[str, str]) -> Mark:
    rest = {name.removeprefix("aria-").replace("_", "-"): value for name, value in attributes.items()}
    flags = []
    for name, (on, off) in _FLAGS.items():
        if name in rest:
            value = rest.pop(name).lower()
            flags.append(off if value == "false" else "mixed" if value == "mixed" else on)
    label = rest.pop("label", None) or rest.pop("ax-name", None) or rest.pop("alt", None)
    shown = rest.pop("value", None) or rest.pop("valuenow", None)
    kind = next((_KINDS[kind] for kind in kinds if kind in _KINDS), "clickable" if number else "note")
    return Mark(
        kind=kind,
        id=number,
        name=label or None,
        values=(shown,) if shown and kind not in ("checkbox", "radio") else (),
        flags=tuple(filter(None, flags)),
        details={name: (value,) for name, value in rest.items() if name and value},
    )


def _observation(tool: str, url: str | None, title: str | None, cut: bool, lines: list[Mark | str]) -> str:
    warning = f"{tool} stored only part of the page" if cut else None
    fields = {"url": url, "title": title, "source": tool, "warning": warning}
    header = [f"{name}: {' '.join(value.split())}" for name, value in fields.items() if value]
    body = [
        render_parts((line,)) if isinstance(line, Mark) else re.sub(r"^[#@-]", r"\\\g<0>", escape_text(line))
        for line in lines
    ]
    return "\n".join([*header, "", "@screen", *body]) + "\n"
