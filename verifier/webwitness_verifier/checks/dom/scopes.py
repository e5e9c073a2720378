"""What an observation's structure ties to an anchor, and what only may belong to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from webwitness.observation.marks import walk_marks
from webwitness_verifier.checks.dom.page import MAX_CARD_LINES, DomPage, DomPassage
from webwitness_verifier.checks.folding import fold
from webwitness_verifier.checks.matching import Phrase, Span
from webwitness_verifier.checks.near import Neighbourhood, has_digit, words_beside

Scopes = Iterator[Neighbourhood[DomPassage]]
Lines = list[DomPassage]

_MAX_LABEL_WORDS = 4
# With this many other words, a name is only mentioned: `Goes well with Trail Jacket`.
_SENTENCE_WORDS = 3
# So many plain lines may be labels and values in turn.
_STACK_LINES = 4
_LABEL = re.compile(r"([^\n]+?)(:\s|\n)")
_OPENS_WITH_CONTROL = re.compile(r"\[\w*\d [a-z]")


def scopes(page: DomPage, home: DomPassage, at: Span) -> Scopes:
    """The scopes around an anchor, nearest first."""
    line = home.line
    if line.marker.startswith("|"):
        yield from _in_table(page, home, at)
        return
    yield Neighbourhood([home])
    after = page.passages[page.index(line) + 1 :]
    card = _own_part(page.card(line.groups), home)
    if line.content.startswith("[table"):
        yield Neighbourhood(list(takewhile(lambda item: item.line.marker.startswith("|"), after)))
    elif home.level:
        yield from _under_heading(home, after, card)
    elif home.text.endswith(":") and not _label(home) and (said := _announced(home, after)):
        yield Neighbourhood(said)
    elif len(card) > 1:
        yield Neighbourhood(_named_by(page, card) if card[0] is home else [])
        yield from _in_card(page, card, home, at)
    elif card:
        yield from _in_list(page, home, at)
    else:
        yield from _in_the_open(page, home, at, after)


def are_peers(one: DomPassage, other: DomPassage) -> bool:
    """Whether two lines are of one list, table or level of headings, so that each names its own thing."""
    first, second = one.line, other.line
    if first.marker != second.marker:
        return False
    if first.marker:
        return True
    return len(first.cells) == len(second.cells) and (
        bool(first.groups) and bool(second.groups) and first.groups[:-1] == second.groups[:-1]
    )


def _in_table(page: DomPage, home: DomPassage, at: Span) -> Scopes:
    filled = [index for index, cell in enumerate(home.cells) if cell]
    piece = home.text.count("\n", 0, at[0])
    column = filled[piece] if piece < len(filled) else 0
    under = [row for row in page.rows if any(head.source is home.line for head in row.headers)]
    if home.line.marker == "|=" and under:
        columns = [index for index in range(len(home.cells)) if home.cell(index).column == column]
        cells = [(page.passage(row.source), index) for row in under for index in columns]
        yield Neighbourhood([home.cell(column)], one_item=True)
        yield Neighbourhood([row.cell(index) for row, index in cells if index < len(row.cells)], True)
        # Two header cells are also how a total is set.
        yield Neighbourhood([home], sure=len(home.cells) == 2)
        return
    yield Neighbourhood([home], one_item=True)
    heads = next((row.headers for row in page.rows if row.source is home.line), ())
    if heads and heads[0].source.marker == "|=":
        yield Neighbourhood([page.passage(head.source) for head in heads], one_item=True)
        return
    # With no header, a table may as well be read down.
    index = page.index(home.line)
    beside = [page.passage(row.source) for row in under] or page.passages[index - 1 : index + 2]
    rows = (row for row in beside if row.line.marker == "|" and column < len(row.cells))
    yield Neighbourhood([row.cell(column) for row in rows], sure=False)


def _under_heading(home: DomPassage, after: Lines, card: Lines) -> Scopes:
    groups = home.line.groups

    def belongs(item: DomPassage) -> bool:
        inside = item.line.groups[: len(groups)] == groups
        return inside and not (0 < item.level <= home.level and item.line.groups == groups)

    section = list(takewhile(belongs, after))
    own = [home, *takewhile(lambda item: not item.level, section)]
    is_title = next((item for item in card if item.level), None) is home
    for lines in (own, card) if is_title else (own,):
        yield Neighbourhood([item for item in lines if item.line.groups == groups], past_rivals=True)
        yield Neighbourhood(_without_replies(lines, groups), past_rivals=True)
    yield Neighbourhood([item for item in section if item.level > home.level])
    # What is under a lower heading may be about something else, as "Related products" is.
    yield Neighbourhood([*section, *card], sure=False)


def _announced(home: DomPassage, after: Lines) -> Lines:
    """What follows `Ada wrote:`, up to the next such line."""
    groups = home.line.groups

    def belongs(item: DomPassage) -> bool:
        is_next = item.line.groups == groups and (item.level or item.text.endswith(":"))
        return item.line.groups[: len(groups)] == groups and not is_next

    return list(takewhile(belongs, after[:MAX_CARD_LINES]))


def _named_by(page: DomPage, card: Lines) -> Lines:
    """The controls whose label is all that the card says."""
    name = " ".join(item.text for item in card)
    after = page.passages[page.index(card[-1].line) + 1 :][:MAX_CARD_LINES]
    return [item for item in after if any(mark.id and mark.name == name for mark in item.line.marks())]


def _in_card(page: DomPage, card: Lines, home: DomPassage, at: Span) -> Scopes:
    groups = home.line.groups
    lines = _without_replies(card, groups)
    own = [item for item in lines if item.line.groups == groups]
    title = next((item for item in own if item.level), own[0])
    twins = _twins(page, card, groups)
    label, beside = _label(home), words_beside(home.text, at)
    fields = [item for item in lines if item is not home and _label(item)]
    plain = [item for item in own if not item.level and not _label(item) and "[" not in item.line.content]
    names = [title] if title is not home and not _label(title) else []

    if label and at[1] <= len(label) and fields:
        if title is home and any(_labels(twin[1:]) & _labels(card[1:]) for twin in twins):
            yield from _whole(own, lines)
            return
        yield Neighbourhood(names)
        # `Hotel Bristol | Oslo` may name its card, as `Status | Shipped` does not. Nothing tells them apart.
        may_name = title is home and home.text[len(label)] != ":"
        yield Neighbourhood([item for item in lines if may_name or item not in fields], sure=False)
    elif label and at[1] > len(label):
        values = [
            DomPassage(item.line, item.text[len(_label(item)) + 1 :], words=item.words) for item in fields
        ]
        yield Neighbourhood([*(item for item in lines if item not in fields), *values])
        yield Neighbourhood(lines, sure=False)
    elif title is not home and len(beside) >= max(_SENTENCE_WORDS, len(home.text[slice(*at)].split()) + 1):
        yield Neighbourhood(names)
        yield Neighbourhood(lines, sure=False)
    elif home in plain and beside and not (title is home and _all_say(twins, beside)):
        yield Neighbourhood([item for item in names if item not in plain])
        yield Neighbourhood([item for item in lines if title is home or item not in fields], openings=True)
        yield Neighbourhood(lines, sure=False)
    elif home in plain and len(plain) >= _STACK_LINES and (title is not home or _is_stack(plain, own, twins)):
        yield Neighbourhood([*names, *_partner(plain, home)])
        yield Neighbourhood(lines, sure=False)
    else:
        yield from _whole(own, lines)


def _whole(own: Lines, lines: Lines) -> Scopes:
    yield Neighbourhood(own, past_rivals=True)
    yield Neighbourhood(lines, past_rivals=True)


def _in_list(page: DomPage, home: DomPassage, at: Span) -> Scopes:
    """An item of one line. The first of several may name the rest, if they are not all of one kind."""
    parent = home.line.groups[:-1]
    siblings = page.groups[parent[-1]] if parent else page.passages
    rows = list(takewhile(lambda item: not item.level, siblings[siblings.index(home) :]))
    before = siblings[: siblings.index(home)][-1:]
    if parent and (outer := page.card(parent)):
        title = next((item for item in outer if item.level), outer[0])
        yield Neighbourhood([title] if title.line.groups == parent and not _label(title) else [])
    if any(item.line.groups[len(parent) :] and not item.level for item in before):
        return
    name = Phrase(home.text[slice(*at)])
    pairs = [item for item in rows[:MAX_CARD_LINES] if _label(item) and "[" not in item.line.content]
    if home in pairs and len({has_digit(item.text) for item in pairs}) > 1:
        yield Neighbourhood([item for item in pairs if not name.find(item.text)], sure=False)


def _in_the_open(page: DomPage, home: DomPassage, at: Span, after: Lines) -> Scopes:
    """A line in no card. Standing alone, it is the caption of the list, table or controls right under it."""
    groups, label = home.line.groups, _label(home)

    def is_captioned(item: DomPassage) -> bool:
        line = item.line
        if line.groups == groups:
            return line.marker.startswith("|") or line.content.startswith("[table") or _is_field(item)
        return line.groups[: len(groups)] == groups

    def is_around(item: DomPassage) -> bool:
        return item.line.groups[: len(groups)] == groups and not item.level

    if not label and "[" not in home.line.content and not words_beside(home.text, at):
        yield Neighbourhood(list(takewhile(is_captioned, after)))
    above = page.passages[: page.index(home.line)][::-1][:MAX_CARD_LINES]
    before = list(takewhile(is_around, above))
    heading = [item for item in above[len(before) :][:1] if item.level and item.line.groups == groups]
    yield Neighbourhood(heading)
    around = [*before[::-1], *takewhile(is_around, after[:MAX_CARD_LINES])]
    if label and at[1] <= len(label) and (home.text[len(label)] == ":" or any(map(_label, before[:1]))):
        around = [item for item in around if not _label(item)]
    yield Neighbourhood(around, sure=False)


def _is_field(item: DomPassage) -> bool:
    return _OPENS_WITH_CONTROL.match(item.line.content) is not None


def _label(item: DomPassage) -> str:
    """A few plain words before a line's one value. A link or a number names an item."""
    line = item.line
    found = _LABEL.match(item.text)
    if line.marker or not found or item.text.count("\n") > 1:
        return ""
    is_linked = any(mark.id for mark in walk_marks(line.cells[0])) and found[2] == "\n"
    return "" if is_linked or has_digit(found[1]) or len(found[1].split()) > _MAX_LABEL_WORDS else found[1]


def _labels(lines: Lines) -> set[str]:
    return {fold(_label(item)).text for item in lines} - {""}


def _twins(page: DomPage, card: Lines, groups: tuple[int, ...]) -> list[Lines]:
    """The cards just before and after, if they go by another name."""
    first, last = page.index(card[0].line), page.index(card[-1].line)
    beside = (item.line.groups[: len(groups)] for item in page.passages[max(0, first - 1) : last + 2])
    cards = (page.card(one) for one in set(beside) if one != groups and len(one) == len(groups))
    name = fold(_label(card[0]) or card[0].text).text
    return [
        twin
        for twin in cards
        if twin[1:] and twin[0].line.groups[: len(groups) - 1] == groups[:-1]
        if fold(_label(twin[0]) or twin[0].text).text != name
    ]


def _all_say(twins: Sequence[Lines], words: Sequence[str]) -> bool:
    """`Bob commented` shows that `commented` is no value of Ada's."""
    return any(set(words) <= set(re.findall(r"\w+", fold(twin[0].text).text)) for twin in twins)


def _is_stack(plain: Lines, own: Lines, twins: Sequence[Lines]) -> bool:
    """Whether a card's first line may be only the first of several labels."""
    is_even = len(plain) == len(own) and len(plain) % 2 == 0
    return is_even and not twins and not any(has_digit(item.text) for item in plain[::2])


def _partner(plain: Lines, home: DomPassage) -> Lines:
    """Of labels and values in turn, the line that pairs with this one."""
    pairs = plain[len(plain) % 2 :]
    if home not in pairs:
        return []
    index = pairs.index(home)
    figures_first = all(has_digit(item.text) for item in pairs[::2])
    return [pairs[index ^ 1]] if index % 2 == figures_first else []


def _without_replies(lines: Lines, groups: tuple[int, ...]) -> Lines:
    """A group that is built like the lines that it is nested under is another item, as a reply is."""

    def build(depth: tuple[int, ...]) -> list[tuple[str, int]]:
        return [(item.line.marker, len(item.line.cells)) for item in lines if item.line.groups == depth]

    own = build(groups)
    if sum(cells for _, cells in own) < 2:
        return lines
    nested = {item.line.groups for item in lines} - {groups}
    replies = {one[-1] for one in nested if build(one) == own}
    return [item for item in lines if replies.isdisjoint(item.line.groups)]


def _own_part(card: Lines, home: DomPassage) -> Lines:
    """A group with several headings of one level holds several items. Keep the anchor's."""
    if not card:
        return card
    position = card.index(home)
    level = next((item.level for item in card[position::-1] if item.level), 0)
    starts = [index for index, item in enumerate(card) if 0 < item.level <= level]
    if sum(card[index].level == level for index in starts) < 2:
        return card
    start = max(index for index in starts if index <= position)
    return card[start : min((index for index in starts if index > position), default=len(card))]
