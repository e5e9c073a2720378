"""Finding the control that a target names in an observation. Nothing here touches a browser."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from webwitness.observation.lines import Line, Observation
from webwitness.observation.marks import Mark, plain_text, render_parts, walk_marks
from webwitness_recorder.actions.table import ActionError, Kind, describe_target

Target = Mapping[str, Any]
Control = tuple[Line, Mark]
_Item = TypeVar("_Item")

FIELDS = ("textbox", "searchbox", "combobox", "spinbutton", "slider")
LISTS = ("combobox", "listbox")

_SYNONYMS = {
    **dict.fromkeys(("textbox", "searchbox", "input", "textarea", "field", "password"), FIELDS[:4]),
    **dict.fromkeys(("select", "dropdown", "combobox", "listbox"), LISTS),
    **dict.fromkeys(("checkbox", "switch"), ("checkbox", "switch", "menuitemcheckbox")),
    "button": ("clickable",),
    "link": ("clickable",),
    "radio": ("menuitemradio",),
    "menuitem": ("menuitemcheckbox", "menuitemradio"),
    "range": ("slider",),
    "region": ("scroll",),
}
_SHOWN = 5
# Scripts that part words with spaces. In the others, a word may begin anywhere.
_LETTER = "[0-9a-z\u00c0-\u0dff\u1e00-\u1fff]"


class Fit(IntEnum):
    """How well a text fits a name, best first."""

    SAME = 0
    FOLDED = 1
    WITHIN = 2
    NONE = 3


class NotYetError(ActionError):
    """The target is missing, disabled or covered, which a moment's wait may change."""

    def __init__(self, message: str, kind: Kind = "missing") -> None:
        super().__init__(message, kind)


def fold(text: str) -> str:
    """Without case, spacing, Unicode forms and curly quotes, or the `:` and `*` that end a label."""
    plain = unicodedata.normalize("NFKC", text).casefold().translate(str.maketrans("‘’“”", "''\"\""))
    plain = " ".join(plain.split())
    return plain.rstrip(":* ") or plain


def fit(name: str, texts: Iterable[str]) -> Fit:
    """`WITHIN` takes whole words only, so that "To" is not found in "Total"."""
    wanted = fold(name)
    start = f"(?<!{_LETTER})" if re.match(_LETTER, wanted) else ""
    end = f"(?!{_LETTER})" if re.match(_LETTER, wanted[-1:]) else ""
    best = Fit.NONE
    for text in texts:
        if text == name:
            return Fit.SAME
        if (folded := fold(text)) == wanted:
            best = Fit.FOLDED
        elif wanted in folded and re.search(start + re.escape(wanted) + end, folded):
            best = min(best, Fit.WITHIN)
    return best


def best_of(ranked: Iterable[tuple[Any, _Item]]) -> list[_Item]:
    """The items that share the lowest rank, in their order."""
    pairs = list(ranked)
    lowest = min((rank for rank, _ in pairs), default=None)
    return [item for rank, item in pairs if rank == lowest]


def match_controls(
    observation: Observation, target: Target, prefer: Sequence[str] = (), frame: str | None = None
) -> tuple[Fit, list[Control]]:
    """The controls that fit the target best, and how well. Those of a kind in `prefer` come first.

    `frame` is the prefix of the only frame to look in.
    """
    role = target.get("role", "").strip().lower()
    in_modal = _modal_groups(observation)
    above = {line.number: before for before, line in pairwise(observation.lines)}
    columns = _column_names(observation) if "name" in target else {}
    found = []
    for line, mark in observation.controls():
        if "id" in target and mark.id != str(target["id"]):
            continue
        if frame is not None and str(mark.id).rstrip("0123456789") != frame:
            continue
        if role and mark.kind != role and mark.kind not in _SYNONYMS.get(role, ()):
            continue
        names = (*_names(line, mark, above.get(line.number)), *columns.get(mark.id, ()))
        quality = fit(target["name"], names) if "name" in target else Fit.SAME
        if quality != Fit.NONE:
            behind = in_modal.isdisjoint(line.groups)
            # The text before a field never outweighs another field's own label.
            inferred = "name" in target and mark.kind in FIELDS and fit(target["name"], mark.labels) > quality
            rank = (mark.kind not in prefer, quality == Fit.WITHIN, behind, mark.kind != role, inferred)
            found.append((rank, quality, (line, mark)))
    if "near" in target:
        near = _Nearness(observation, target["near"])
        found = [
            ((*rank[:3], distance, *rank[3:]), quality, control)  # type: ignore[misc]
            for rank, quality, control in found
            if (distance := near.distance(control[0])) is not None
        ]
    # With `nth`, count as a reader would: "Edit" and "edit" are the same name.
    best = best_of(
        ((rank, "nth" in target or quality), (quality, control)) for rank, quality, control in found
    )
    return (best[0][0] if best else Fit.NONE), [control for _, control in best]


def choose(matches: Sequence[tuple[_Item, str]], target: Target) -> _Item:
    """The one match, or the target's `nth`. Each match comes with how to show it."""
    nth = target.get("nth")
    if nth is None and len(matches) == 1:
        return matches[0][0]
    if nth is not None and -len(matches) <= nth < len(matches):
        return matches[int(nth)][0]
    shown = "; ".join(f"nth {index}: {text}" for index, (_, text) in enumerate(matches[:_SHOWN]))
    shown += f"; and {len(matches) - _SHOWN} more" if len(matches) > _SHOWN else ""
    if nth is not None:
        raise NotYetError(f"there is no nth {nth}, which counts from 0. The matches: {shown}")
    raise ActionError(
        f"{describe_target(target)} is ambiguous: it matches {len(matches)} elements. "
        f"Choose with `near` or `nth`: {shown}",
        "invalid",
    )


def missing(observation: Observation, target: Target) -> NotYetError:
    """The error for a target that nothing fits, with what comes closest."""
    wanted = fold(target.get("name", ""))
    role = target.get("role", "").lower()
    kinds = (role, *_SYNONYMS.get(role, ()))
    scored = [
        (_likeness(wanted, _names(line, mark)) + 0.3 * (mark.kind in kinds), show(line, mark, context=False))
        for line, mark in observation.controls()
    ]
    for line in observation.lines if wanted else ():
        for cell in line.cells:
            text = plain_text(cell)
            if not any(mark.id for mark in walk_marks(cell)) and (score := _likeness(wanted, [text])) > 0.6:
                scored.append((score, f'the text "{shorten(text)}"'))
    closest = list(dict.fromkeys(text for _, text in sorted(scored, key=lambda pair: -pair[0])))[:_SHOWN]
    hint = f"Near matches: {'; '.join(closest)}" if closest else "The page has no controls"
    return NotYetError(f"found no {describe_target(target)}. {hint}")


def show(line: Line, mark: Mark, *, context: bool = True) -> str:
    """The control as the observation has it, without its value, which may be a secret."""
    label = next(iter(_names(line, mark)), None)
    brief = replace(mark, name=label and shorten(label), values=(), details={}, content=(), href=None)
    text = render_parts((replace(brief, flags=tuple(set(mark.flags) & {"disabled"})),))
    return f'{text} in "{shorten(line.text)}"' if context and line.text not in ("", label) else text


def shorten(text: str, limit: int = 60) -> str:
    """Cut between words only: half of a secret would slip past redaction."""
    if len(text) <= limit:
        return text
    # Chinese and Japanese have no spaces, and there any character ends a word.
    unspaced = re.match(r".*[\u3000-\u30ff\u4e00-\u9fff]", text[:limit])
    return max(text[: limit + 1].rpartition(" ")[0], unspaced[0] if unspaced else "", key=len) + "…"


def _names(line: Line, mark: Mark, above: Line | None = None) -> tuple[str, ...]:
    names = mark.labels
    # An avatar's or a logo's description is no part of the words that a reader sees beside it.
    words = tuple(part for part in mark.content if isinstance(part, str) or part.kind != "img")
    if len(words) < len(mark.content) and (text := plain_text(words)):
        names = (*names, text)
    names = names or tuple(inner.name for inner in walk_marks(mark.content) if inner.name)
    # A field without a label goes by the text before it, even if it shows a placeholder or a choice.
    if not names or (mark.kind in FIELDS and not mark.name):
        before = _text_before(line, mark, above)
        return (*names, before) if before else names
    return names


def _text_before(line: Line, mark: Mark, above: Line | None) -> str:
    stacked = mark.kind in FIELDS and above and above.groups == line.groups and not any(above.marks())
    before = above.text if above and stacked and not above.marker.startswith(("#", "|")) else ""
    for part in (part for cell in line.cells for part in cell):
        if part is mark:
            break
        before = (part.strip() or before) if isinstance(part, str) else ""
    return before


def _column_names(observation: Observation) -> dict[str | None, list[str]]:
    """The headers over each field and tick box that stands in a table without a label."""
    names: dict[str | None, list[str]] = {}
    headers: list[Line] = []
    for line in observation.lines:
        if line.marker == "|=":
            headers.append(line)
        elif line.content.startswith("[table"):
            headers = [header for header in headers if header.groups != line.groups]
        elif line.marker == "|" and headers and "[" in line.content:
            own = [header.cells for header in headers if header.groups == line.groups]
            for column, cell in enumerate(line.cells):
                for mark in walk_marks(cell):
                    if mark.id and not mark.name and mark.kind in (*FIELDS, "checkbox", "radio", "switch"):
                        names[mark.id] = [plain_text(cells[column]) for cells in own if column < len(cells)]
    return names


def _likeness(wanted: str, texts: Iterable[str]) -> float:
    scores = (
        max(SequenceMatcher(None, wanted, text[:80]).ratio(), 0.8 * (wanted in text))
        for text in map(fold, texts)
    )
    return max(scores, default=0.0) if wanted else 0.0


def _modal_groups(observation: Observation) -> set[int]:
    return {
        line.groups[-1]
        for line in observation.lines
        if line.groups and " modal" in line.content and any("modal" in mark.flags for mark in line.marks())
    }


class _Nearness:
    """How close controls are to a text: on its line, else in its group, else after it in its section."""

    def __init__(self, observation: Observation, text: str) -> None:
        lines = observation.lines
        headings = accumulate(line.marker.startswith("#") for line in lines)
        self._section = {line.number: count for line, count in zip(lines, headings, strict=True)}
        self._anchors = [
            line for line in lines if fit(text, [line.text, *map(plain_text, line.cells)]) != Fit.NONE
        ]
        self._exact = {line.number for line in self._anchors if fit(text, _pieces(line)) < Fit.WITHIN}

    def distance(self, line: Line) -> tuple[int, ...] | None:
        return min(filter(None, (self._between(anchor, line) for anchor in self._anchors)), default=None)

    def _between(self, anchor: Line, line: Line) -> tuple[int, ...] | None:
        loose = anchor.number not in self._exact
        if anchor.number == line.number:
            return (0, loose)
        shared = sum(a == b for a, b in zip(anchor.groups, line.groups, strict=False))
        apart = shared < min(len(anchor.groups), len(line.groups))
        # Another row's or another card's button is never the one meant, however close it is.
        if anchor.marker == line.marker == "|" or (apart and not shared):
            return None
        if apart:
            return (2, loose, len(anchor.groups) - shared)
        gap = line.number - anchor.number
        elsewhere = self._section[line.number] != self._section[anchor.number]
        if shared:
            return (1, loose, len(anchor.groups) - shared, elsewhere)
        return (3, loose, elsewhere, gap < 0, abs(gap))


def _pieces(line: Line) -> list[str]:
    labels = (label for mark in line.marks() for label in mark.labels)
    return [*map(plain_text, line.cells), *labels]
