"""What an anchor cannot claim in the reference HTML: other labels' values, and cards that mention it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from webwitness_verifier.audit.reference.page import Element, Reference, ReferencePassage, common_ancestor
from webwitness_verifier.audit.reference.scopes import heading_level, is_item, kind_of, scopes
from webwitness_verifier.checks.dom.scopes import MAX_CARD_LINES, MAX_LABEL_WORDS, is_name
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.near import Neighbourhood, is_mention
from webwitness_verifier.evidence.ocr.screen import Box

_MAX_NODES = 200


@dataclass(frozen=True)
class _Words:
    """One text node, as it is drawn."""

    passage: ReferencePassage
    span: Span
    node: Element
    box: Box

    @property
    def text(self) -> str:
        return self.passage.text[slice(*self.span)].strip()

    @property
    def kind(self) -> tuple[object, str]:
        return kind_of(next(self.node.iterancestors()))

    @property
    def is_label(self) -> bool:
        """A few plain words. A link, a heading or a code names an item."""
        plain = re.fullmatch(r"[^\W\d]\D*", self.text) and len(self.text.split()) <= MAX_LABEL_WORDS
        return bool(plain) and not any(
            one.tag == "a" or heading_level(one) for one in self.node.iterancestors()
        )


def anchor_scopes(
    page: Reference, home: ReferencePassage, at: Span
) -> Iterator[Neighbourhood[ReferencePassage]]:
    """The scopes around an anchor, nearest first."""
    if is_mention(home.text, at) and _names_a_peer(page, home, Phrase(home.text[slice(*at)])):
        yield Neighbourhood([home])
        return
    own = next((words for words in _words(page, [home]) if words.span[0] <= at[0] < words.span[1]), None)
    if own and (row := _row_of_columns(page, own)):
        passages = list(dict.fromkeys(words.passage for words in row))
        others = [words for words in _words(page, passages) if words not in row]
        yield Neighbourhood(passages, left_out=[(words.passage, words.span) for words in others])
        return
    for scope in scopes(page, home):
        if own and own.is_label and at[1] <= own.span[1] and not scope.one_item:
            others = _other_fields(own, _words(page, scope.passages))
            yield replace(scope, left_out=[(words.passage, words.span) for words in others])
        else:
            yield scope


def _names_a_peer(page: Reference, home: ReferencePassage, name: Phrase) -> bool:
    """Whether the name is the title of another item, of the same sort as the one it stands in."""

    def item_of(passage: ReferencePassage) -> Element | None:
        # A cell is built like its neighbours, but its row is the item.
        above = (one for one in passage.first.iterancestors() if one.tag not in ("td", "th"))
        return next(filter(is_item, above), None)

    def title_of(item: Element) -> ReferencePassage | None:
        drawn = [passage for passage in page.passages_in(item) if passage.drawn]
        return next((one for one in drawn if heading_level(one.block)), drawn[0] if drawn else None)

    own = item_of(home)
    title = None if own is None else title_of(own)
    if own is None or title is None or name.find(title.text):
        return False
    items = ((other, item_of(other)) for other in page.candidates(name) if name.equals(other.text))
    return any(
        item is not None and kind_of(item) == kind_of(own) and title_of(item) is other
        for other, item in items
    )


def _words(page: Reference, passages: Sequence[ReferencePassage]) -> list[_Words]:
    found = (
        _Words(passage, (offset, offset + len(node.text or "")), node, box)
        for passage in passages
        for offset, node in (passage.pieces if passage.drawn else ())
        if (node.text or "").strip() and (box := page.drawn(node).box)
    )
    return list(islice(found, _MAX_NODES))


def _rows(words: Sequence[_Words]) -> list[list[_Words]]:
    """From the top, each from the left."""
    rows: list[list[_Words]] = []
    for one in sorted(words, key=lambda one: one.box.top):
        if rows and rows[-1][0].box.level_with(one.box):
            rows[-1].append(one)
        else:
            rows.append([one])
    return [sorted(row, key=lambda one: one.box.left) for row in rows]


def _other_fields(label: _Words, words: Sequence[_Words]) -> list[_Words]:
    """The rows that have a label like the anchor, unless the anchor names the whole card."""
    rows = _rows(words)
    fields = [row for row in rows if len(row) > 1 and row[0].is_label and row[0].kind == label.kind]
    others = [row for row in fields if row[0] != label]
    if len(others) == len(fields) or not others:
        return []
    if rows[0][0] == label:
        card = common_ancestor(label.node, others[-1][0].node)
        if is_name(label.text, (row[0].text for row in others)) or _has_twin(card, label.text):
            return []
    return [one for row in others for one in row]


def _has_twin(card: Element, name: str) -> bool:
    """Whether an item of the same kind stands beside this one, under another name."""
    siblings = [*islice(card.itersiblings(), 1), *islice(card.itersiblings(preceding=True), 1)]
    twins = (other for other in siblings if kind_of(other) == kind_of(card))
    return is_item(card) and any(not "".join(other.itertext()).strip().startswith(name) for other in twins)


def _row_of_columns(page: Reference, own: _Words) -> list[_Words]:
    """The anchor's row, where a column of labels stands beside a column of values."""
    for parent in islice(own.passage.block.iterancestors(), 3):
        if len(parent) > 4 or parent.tag in ("tr", "ul", "ol"):
            continue
        if next(islice(parent.iter("ww-text"), _MAX_NODES, None), None) is not None:
            break
        columns = [(child, _rows(_words(page, page.passages_in(child)))) for child in parent]
        columns = [(child, rows) for child, rows in columns if 1 < len(rows) <= MAX_CARD_LINES]
        if len(columns) == 2 and not any(
            next(child.iter("li", "tr"), None) is not None for child, _ in columns
        ):
            (left, labels), (right, values) = columns
            if _are_columns(labels, values, kind_of(left) != kind_of(right)):
                rows = (label + value for label, value in zip(labels, values, strict=True))
                return next((row for row in rows if own in row), [])
    return []


def _are_columns(labels: list[list[_Words]], values: list[list[_Words]], unlike: bool) -> bool:
    """Two cards side by side are built alike, and each opens with a title unlike its other lines."""
    if len(labels) != len(values) or not all(len(row) == 1 and row[0].is_label for row in labels):
        return False
    names, facts = ([row[0] for row in rows] for rows in (labels, values))
    if names[0].kind != names[1].kind or any(heading_level(fact.passage.block) for fact in facts):
        return False
    if not all(name.box.level_with(fact.box) for name, fact in zip(names, facts, strict=True)):
        return False
    figures = sum(any(re.search(r"\d", words.text) for words in row) for row in values)
    return (
        ((unlike or names[0].kind != facts[0].kind) and facts[0].kind == facts[1].kind)
        or figures >= (1 if len(labels) > 2 else 2)
        or all(name.text.endswith((":", "：")) for name in names)
    )
