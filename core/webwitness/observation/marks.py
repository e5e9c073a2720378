"""The bracketed marks inside an observation's lines: controls, pictures, struck text and the rest."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

_STRING = r'"(?:[^"\\]|\\.)*"'
_STRINGS = rf"{_STRING}(?:,{_STRING})*"
_HEAD = re.compile(
    rf"\[(?P<id>[a-z]*\d+)? ?(?P<kind>[a-z]+(?![a-z=]))?(?: ?(?P<name>{_STRING}))?"
    rf"(?: = (?P<values>{_STRINGS}))?(?P<rest>(?: [a-z-]+(?:={_STRINGS})?)*)(?P<end>: |\])"
)
_DETAIL = re.compile(rf" ([a-z-]+)(?:=({_STRINGS}))?")
_TARGET = re.compile(r"\(((?:[^)\\]|\\.)*)\)")
_TEXT = re.compile(r"(?:[^\[\]|\\]+|\\.)+")
_ESCAPE = re.compile(r"\\(.)")
# Far deeper than the recorder nests marks; it bounds recursion on a damaged file.
_MAX_DEPTH = 100

_SPOKEN_DETAILS = ("placeholder", "error", "title", "datetime", "description")
_INSIDE_WORDS = ("link", "sub", "sup", "covered", "clipped", "note", "style")

_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "black", "grey", "white")
LOOKS = ("bold", "underlined", "filled", "distinct", *_COLOURS, *(f"on-{colour}" for colour in _COLOURS))
"""Flags that say how a thing differs from its siblings. Without such a flag, it may only be like them."""
FORMATS = (
    "italic",
    "struck",
    "heading",
    "bulleted",
    "numbered",
    "quoted",
    "code",
    "centred",
    "right-aligned",
)
"""The further flags of text in a rich-text editor."""


@dataclass(frozen=True)
class Mark:
    """`[id kind "name" = "value" flag detail="text": content](href)`, where every part is optional."""

    kind: str
    id: str | None = None
    name: str | None = None
    values: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    details: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    content: "Parts" = ()
    href: str | None = None

    @property
    def hidden(self) -> bool:
        """Shown to nobody. Text for screen readers does not count: it often holds the exact value."""
        return self.kind == "hidden" and "sr-only" not in self.flags

    @property
    def labels(self) -> tuple[str, ...]:
        """Everything that a person might call this control, best first."""
        hints = (text for key in ("label", "placeholder", "title") for text in self.details.get(key, ()))
        # What an editor holds does not name it, and a button in a header is no part of the header's words.
        content = () if self.values and self.kind == "textbox" else self.content
        own = tuple(part for part in content if isinstance(part, str) or not part.id)
        words = (plain_text(content), plain_text(own) if len(own) < len(content) else "")
        return tuple(dict.fromkeys(label for label in (self.name, *words, *hints) if label))


Parts = tuple[str | Mark, ...]


def parse_cells(content: str) -> tuple[Parts, ...]:
    """Split a line's content at its `|` separators. Whatever is not a well-formed mark stays text."""
    cells = []
    position = 0
    while position <= len(content):
        parts, position = _parse_parts(content, position, depth=0)
        cells.append(parts)
        position += 1
    return tuple(cells)


def walk_marks(parts: Parts) -> Iterator[Mark]:
    for part in parts:
        if isinstance(part, Mark) and not part.hidden:
            yield part
            yield from walk_marks(part.content)


def plain_text(parts: Parts) -> str:
    """What the parts say now: text, labels, values and descriptions.

    Struck and hidden text, gaps, link targets and options that are not chosen are left out.
    """
    notes: list[str] = []
    # Notes go last, so that a tooltip does not break the sentence that it sits in.
    return " ".join(" ".join([_say(parts, notes), *notes]).split())


def render_parts(parts: Parts) -> str:
    """The inverse of parsing one cell."""
    return "".join(escape_text(part) if isinstance(part, str) else _render_mark(part) for part in parts)


def escape_text(text: str) -> str:
    return re.sub(r"[\\\[\]|]", r"\\\g<0>", text)


def quote(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text).replace("\n", "\\n") + '"'


def _parse_parts(content: str, position: int, depth: int) -> tuple[Parts, int]:
    parts: list[str | Mark] = []
    end = "]" if depth else "|"
    while position < len(content) and content[position] != end:
        if text := _TEXT.match(content, position):
            parts.append(_ESCAPE.sub(r"\1", text[0]))
            position = text.end()
        elif depth < _MAX_DEPTH and (head := _HEAD.match(content, position)):
            mark, position = _parse_mark(content, head, depth)
            parts.append(mark)
        else:
            parts.append(content[position])
            position += 1
    return tuple(parts), position


def _parse_mark(content: str, head: re.Match[str], depth: int) -> tuple[Mark, int]:
    position = head.end()
    inner: Parts = ()
    if head["end"] != "]":
        inner, position = _parse_parts(content, position, depth + 1)
        position = min(position + 1, len(content))
    rest = _DETAIL.findall(head["rest"])
    mark = Mark(
        kind=head["kind"] or "link",
        id=head["id"],
        name=_strings(head["name"])[0] if head["name"] else None,
        values=_strings(head["values"] or ""),
        flags=tuple(key for key, value in rest if not value),
        details={key: _strings(value) for key, value in rest if value},
        content=inner,
    )
    if mark.kind == "link" and (target := _TARGET.match(content, position)):
        return replace(mark, href=_ESCAPE.sub(r"\1", target[1])), target.end()
    return mark, position


def _strings(source: str) -> tuple[str, ...]:
    return tuple(
        _ESCAPE.sub(lambda match: "\n" if match[1] == "n" else match[1], string[1:-1])
        for string in re.findall(_STRING, source)
    )


def _say(parts: Parts, notes: list[str]) -> str:
    said = []
    for part in parts:
        if isinstance(part, str):
            said.append(part)
        elif part.hidden or part.kind in ("struck", "gap", "icon", "radiogroup", "rating"):
            said.append(" ")
        else:
            said.append(_say_mark(part, notes))
    return "".join(said)


def _say_mark(mark: Mark, notes: list[str]) -> str:
    # An editor's content only repeats the parts of its value that are formatted.
    content = "" if mark.values and mark.kind == "textbox" else _say(mark.content, notes)
    notes.extend(text for key in _SPOKEN_DETAILS for text in mark.details.get(key, ()))
    if mark.name and content:
        notes.append(mark.name)
    if mark.kind == "sup" and content.lstrip("+-−")[:1].isdigit():
        return f"^{content}"
    if mark.kind in _INSIDE_WORDS and content:
        return content
    return f" {content or mark.name or ''} {' '.join(mark.values)} "


def _render_mark(mark: Mark) -> str:
    # A link's kind goes without saying, unless a flag would be taken for it.
    head = [mark.id, None if mark.kind == "link" and not mark.flags else mark.kind]
    if mark.name is not None:
        head.append(quote(mark.name))
    if mark.values:
        head.append("= " + ",".join(map(quote, mark.values)))
    head += mark.flags
    head += (f"{key}={','.join(map(quote, texts))}" for key, texts in mark.details.items())
    content = f": {render_parts(mark.content)}" if mark.content else ""
    target = "" if mark.href is None else "(" + re.sub(r"[\\)]", r"\\\g<0>", mark.href) + ")"
    return f"[{' '.join(filter(None, head))}{content}]{target}"
