"""Controls in the reference HTML: their labels, their state, and what of both was drawn."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from webwitness.observation.marks import FORMATS, LOOKS, Mark
from webwitness_verifier.audit.reference.layout import SIGHTS
from webwitness_verifier.audit.reference.page import (
    Element,
    Reference,
    ReferencePassage,
    Spot,
    block_of,
    common_ancestor,
    gauge_values,
    role,
)
from webwitness_verifier.audit.reference.scopes import scopes
from webwitness_verifier.audit.reference.tables import is_row
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.controls import Control, best_fitting, meant
from webwitness_verifier.checks.matching import Phrase, bare_label
from webwitness_verifier.checks.near import anchors

Labelled = tuple[Element, ReferencePassage]
"""A control, and the text that names it."""

_FIELDS = ("input", "select", "textarea", "progress", "meter")
_KINDS = {"a": "link", "button": "button", "summary": "button", "textarea": "textbox", "select": "combobox"}
_TICKS = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")
_VALUED = ("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "progressbar", "meter")
_ROLES = (*_TICKS, *_VALUED, "button", "link", "tab", "menuitem", "option", "treeitem", "dialog")
_ARIA_FLAGS = {
    "checked": {"true": "checked", "false": "unchecked", "mixed": "mixed"},
    "pressed": {"true": "pressed", "false": "unpressed", "mixed": "mixed"},
    "expanded": {"true": "expanded", "false": "collapsed"},
    "sort": {"ascending": "ascending", "descending": "descending"},
}
_ARIA_SWITCHES = ("selected", "current", "disabled", "readonly", "required", "invalid", "busy", "modal")
_HEADER = re.compile("th|h[2-6]|columnheader")
_OWN_FLAGS = ("disabled", "readonly", "required", "ww-invalid", "ww-masked")


class UndecidedError(Exception):
    """The page cannot settle the check. The message is a clause that says why."""


def control_spots(page: Reference, check: Check) -> list[list[Spot]]:
    """For each control that satisfies the check: its state or value, its label and its anchor."""
    chosen = chosen_controls(page, check)
    answers = {control.holds(check) for control, _ in chosen}
    if None in answers:
        raise UndecidedError("the field's value is masked")
    if len(answers) > 1:
        raise UndecidedError("several controls fit that label and differ")
    return [[*_spots(page, control, check), *anchor] for control, anchor in chosen if answers == {True}]


def chosen_controls(page: Reference, check: Check) -> list[tuple[Control[Labelled], list[Spot]]]:
    """The controls that the check names, each with its anchor."""
    controls = [
        Control(
            (element, passage),
            _mark(page, element),
            (passage.text,),
            element not in named,
            _names_row(element),
        )
        for passage in page.candidates(Phrase(bare_label(check.label or "")))
        for named in [_named_by(page, passage) if check.state not in (*LOOKS, *FORMATS) else _styled(passage)]
        # A header that is a link, to sort by, still heads its column's fields.
        for element in dict.fromkeys([*(named or _beside(page, passage)), *_under(page, passage)])
    ]
    if check.near:
        return list(_near(page, controls, check))
    return [(one, []) for one in meant(best_fitting(controls, check), check)]


def _near(
    page: Reference, controls: list[Control[Labelled]], check: Check
) -> Iterator[tuple[Control[Labelled], list[Spot]]]:
    anchor = Phrase(check.near or "")
    columns = {passage: _under(page, passage) for passage in dict.fromkeys(one.source[1] for one in controls)}
    headed = [one for one in controls if one.source[0] in columns[one.source[1]]]
    labelled = [one for one in controls if one not in headed]
    for home, at in anchors(page.candidates(anchor), anchor):
        in_row = [one for one in headed if _shares_a_row(one, home, headed)]
        in_scopes = (
            [one for one in labelled if one.source[1] in scope.passages] for scope in scopes(page, home)
        )
        for named in chain([in_row], in_scopes):
            if inside := best_fitting(named, check):
                yield from ((control, [page.spot(home, at)]) for control in inside)
                break


def _shares_a_row(
    control: Control[Labelled], home: ReferencePassage, column: list[Control[Labelled]]
) -> bool:
    """Whether a block holds the anchor and this field, without the rest of its column."""
    element, header = control.source
    row = common_ancestor(element, home.first)
    others = [one.source[0] for one in column if one.source[1] is header and one is not control]
    return not any(row in other.iterancestors() for other in (header.first, *others))


def _spots(page: Reference, control: Control[Labelled], check: Check) -> list[Spot]:
    element, passage = control.source
    label = page.spot(passage, Phrase(bare_label(check.label or "")).find(passage.text) or (0, 1))
    drawn = page.drawn(element)
    # A page that draws its own tick hides the real one, and its label stands for it.
    replaced = drawn.sight in ("hidden", "not_drawn") or not drawn.box or drawn.box.width <= 2
    if replaced or (passage.drawn and element in label.node.iterancestors()):
        drawn = label.drawn
    spots = [Spot(control.describe(check), drawn, element)]
    if check.has_value:
        shown = [item for item in page.passages_in(element) if item is not passage]
        if not any(item.drawn for item in shown):
            # A slider's number is often written beside it.
            shown += [item for scope in scopes(page, passage) for item in scope.passages]
        values = [page.spot(item, span) for item in shown for span in check.phrase().spans(item.text)]
        if values:
            best = min(values, key=lambda value: SIGHTS.index(value.drawn.sight))
            spots = [replace(spots[0], drawn=best.drawn)]
    # An icon that is named only for screen readers is still there to be seen.
    return [*spots, label] if passage.drawn else spots


def _named_by(page: Reference, passage: ReferencePassage) -> list[Element]:
    """The controls that a passage names: as their content or as their label."""
    named = []
    for _, node in passage.pieces:
        for above in node.iterancestors():
            if _is_control(above):
                # What a field holds does not name it, unless nothing else does.
                is_value = node.get("from") == "value" and _kind(above) != "button"
                named += [] if is_value else [above]
                break
    for above in dict.fromkeys(above for _, node in passage.pieces for above in node.iterancestors()):
        if above.tag == "label" and (target := above.get("for")):
            named += _closest(above, page.root.xpath("//*[@id=$id]", id=target))
        elif above.tag == "label" and passage.block.tag not in _FIELDS:
            named += list(above.iter(*_FIELDS, "button"))[:1]
        if name := above.get("id"):
            query = "//@aria-labelledby[contains(concat(' ', ., ' '), $name)]/.."
            named += filter(_is_control, page.root.xpath(query, name=f" {name} "))
    return list(dict.fromkeys(named))


def _styled(passage: ReferencePassage) -> list[Element]:
    """What has the passage's looks: the element that draws it, or the control that it names."""
    chains = (node.iterancestors() for _, node in passage.pieces)
    nearest = (
        next((one for one in chain if one.get("ww-looks") or _is_control(one)), None) for chain in chains
    )
    return list(dict.fromkeys(one for one in nearest if one is not None))


def _beside(page: Reference, passage: ReferencePassage) -> list[Element]:
    """The only control in the passage's block or the one around it, if nothing names that control."""
    for block in (passage.block, block_of(passage.block)):
        controls = [element for element in block.iter() if _is_control(element) and element.get("n")]
        if controls:
            only = controls[0]
            box = page.drawn(only).box
            close = box and abs(box.middle - page.box(passage).middle) <= 3 * page.box(passage).height
            inside = only in passage.first.iterancestors()
            return [only] if len(controls) == 1 and close and not (_has_name(only) or inside) else []
    return []


def _under(page: Reference, passage: ReferencePassage) -> list[Element]:
    """The fields without a name in the column that a header heads."""
    around = (passage.block, *islice(passage.block.iterancestors(), 3))
    header = next((one for one in around if _HEADER.fullmatch(role(one) or str(one.tag))), None)
    if not passage.drawn or header is None:
        return []
    box = page.box(passage)
    for block in islice(header.iterancestors(), 4):
        fields = [
            field
            for field in block.iter(*_FIELDS)
            if (own := page.drawn(field).box) and own.top >= box.middle and own.gap_across(box) < 0
        ]
        if fields or block.tag == "table":
            return [field for field in fields if not _has_name(field)]
    return []


def _names_row(field: Element) -> bool:
    row = next(filter(is_row, field.iterancestors()), None)
    if row is None:
        return False
    texts = (node for node in row.iter("ww-text") if node.get("n") and (node.text or "").strip())
    for node in texts:
        if not any(_is_control(above) and _kind(above) != "link" for above in node.iterancestors()):
            return False
    first = next((one for one in row.iter(*_FIELDS) if one.get("n") and _kind(one) in _VALUED), None)
    return first is field and _kind(field) == "textbox"


def _has_name(control: Element) -> bool:
    labelled = control.get("aria-label") or control.get("aria-labelledby") or control.tag in ("a", "button")
    return bool(labelled or control.xpath("ancestor::label | //label[@for=$id]", id=control.get("id", "?")))


def _closest(label: Element, targets: list[Element]) -> list[Element]:
    """Frames and shadow roots each have ids of their own."""
    depths = [len(list(common_ancestor(label, target).iterancestors())) for target in targets]
    return [targets[depths.index(max(depths))]] if targets else []


def _is_control(element: Element) -> bool:
    if element.tag in (*_FIELDS, *_KINDS, "dialog") or role(element) in _ROLES:
        return True
    stateful = any(element.get(f"aria-{name}") for name in (*_ARIA_FLAGS, *_ARIA_SWITCHES))
    stateful = stateful or element.get("ww-value") is not None or bool(element.get("ww-sort"))
    return stateful or element.get("contenteditable") in ("", "true", "plaintext-only")


def _kind(element: Element) -> str:
    if role(element) in _ROLES:
        return role(element)
    if element.tag == "input":
        kind = element.get("type", "").lower()
        return (
            kind
            if kind in _TICKS
            else "button"
            if kind in ("button", "submit", "reset", "image")
            else "textbox"
        )
    editable = element.get("contenteditable") is not None
    return _KINDS.get(str(element.tag), "textbox" if editable else "note")


def _mark(page: Reference, element: Element) -> Mark:
    """The control in the observation's terms, so that one rule says what satisfies a check."""
    kind = _kind(element)
    aria = {name: element.get(f"aria-{name}", "").lower() for name in (*_ARIA_FLAGS, *_ARIA_SWITCHES)}
    flags = [words[aria[name]] for name, words in _ARIA_FLAGS.items() if aria[name] in words]
    flags += [name for name in _ARIA_SWITCHES if aria[name] not in ("", "false")]
    flags += [name.removeprefix("ww-") for name in _OWN_FLAGS if element.get(name) is not None]
    if element.tag == "input" and element.get("type", "").lower() in _TICKS:
        ticked = "checked" if element.get("checked") is not None else "unchecked"
        flags = [flag for flag in flags if flag not in _ARIA_FLAGS["checked"].values()]
        flags.insert(0, "mixed" if element.get("ww-mixed") is not None else ticked)
    elif kind in _TICKS and not aria["checked"]:
        flags.append("unchecked")
    elif element.tag == "summary" and (details := element.getparent()) is not None:
        flags.append("expanded" if details.get("open") is not None else "collapsed")
    values = [*filter(None, map(element.get, ("aria-valuetext", "aria-valuenow"))), *gauge_values(element)]
    flags += element.get("ww-looks", "").split() + element.xpath("ancestor-or-self::*/@ww-sort")
    flags += " ".join(element.xpath(".//*[not(.//ww-text)]/@ww-looks")).split()
    if (drawn := element.get("ww-value")) is not None:
        values = list(filter(None, drawn.split("\t")))
    elif element.tag == "input" and element.get("aria-valuenow") not in (None, element.get("value")):
        # The field's own value beats one that a script left behind.
        values = list(filter(None, [element.get("value")]))
    elif element.tag == "select":
        values += [node.text or "" for node in element.findall("ww-text[@from='value']")]
    elif element.tag in ("input", "textarea"):
        values += filter(None, [element.get("value") if kind in _VALUED else None])
    elif kind in _VALUED:
        values += filter(None, [" ".join(item.text for item in page.passages_in(element) if item.drawn)])
    return Mark(kind, values=tuple(dict.fromkeys(values)), flags=tuple(dict.fromkeys(flags)))
