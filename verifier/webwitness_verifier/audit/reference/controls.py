"""Controls in the reference HTML: their state, and the labels that HTML and ARIA give them."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from webwitness.observation.marks import FORMATS, LOOKS, Mark, plain_text
from webwitness_verifier.audit.reference.page import Element, Reference, Spot, gauge_values, role
from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.matching import MASK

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
_OWN_FLAGS = ("disabled", "readonly", "required", "ww-invalid", "ww-masked")
_CHOSEN = re.compile(r"(?<!\S)(active|selected)(?!\S)")
_CHOICES = ("selected", "unselected", "current")
_FAMILIES = (
    {"checked", "unchecked", "mixed"},
    {"pressed", "unpressed", "mixed"},
    {"expanded", "collapsed"},
)


@dataclass(frozen=True)
class Control:
    spot: Spot
    holds: bool | None
    is_named: bool


def holds(mark: Mark, check: Check) -> bool | None:
    """Whether a control is as a check asks. None if it is masked, or may show that by its looks alone."""
    flags = {*mark.flags, *(("selected", "current") if "active" in mark.flags else ())}
    flags |= {"selected"} if "checked" in flags else set()
    if check.state in _CHOICES and mark.kind in ("link", "button") and flags.isdisjoint(_CHOICES):
        return None
    flags |= {"unselected"} if "selected" not in flags else set()
    flags |= {"enabled"} if "disabled" not in flags else set()
    if check.state and check.state not in flags:
        return None if check.state in ("focused", *LOOKS, *FORMATS) else False
    if not check.has_value:
        return True
    if "masked" in flags or any(map(MASK.search, mark.values)):
        return False if check.value == "" else None
    phrase = check.phrase()
    values = mark.values or (plain_text(mark.content),)
    return any(phrase.find(value) if phrase.regex else phrase.equals(value) for value in values)


class Controls:
    """Those of a page's controls that have the sort of state or value that a check asks for."""

    def __init__(self, page: Reference, check: Check) -> None:
        self._page = page
        self._named_by: dict[Element, list[Control]] = defaultdict(list)
        self.all: list[Control] = []
        # Frames and shadow roots each have ids of their own, so one id may be in several places.
        by_id: dict[str | None, list[Element]] = defaultdict(list)
        labels: dict[str | None, list[Element]] = defaultdict(list)
        for element in page.root.xpath("//*[@id]"):
            by_id[element.get("id")].append(element)
        for label in page.root.xpath("//label[@for]"):
            labels[label.get("for")].append(label)
        by_looks = check.state in (*LOOKS, *FORMATS)
        for element in page.root.iter():
            if not (styled := by_looks and element.get("ww-looks")) and not _is_control(element):
                continue
            mark = _mark(page, element)
            names = [*labels[element.get("id")], *element.iterancestors("label")]
            names += [one for name in element.get("aria-labelledby", "").split() for one in by_id[name]]
            # A page that draws its own tick hides the real one, and its label stands for it.
            if _is_able(mark, check) and (element.get("n") or styled or (names and mark.kind in _TICKS)):
                named = bool(
                    names or element.get("aria-label") or element.get("ww-label")
                ) or mark.kind not in (*_VALUED, *_TICKS)
                control = Control(self._spot(element, mark, check), holds(mark, check), named)
                self.all.append(control)
                for name in (element, *names):
                    self._named_by[name].append(control)

    def named_by(self, label: Spot) -> list[Control]:
        """What a field holds does not name it."""
        if label.node.get("from") == "value" and label.node.xpath("parent::*[not(@type='submit')]"):
            return []
        return next(filter(None, map(self._named_by.get, label.node.iterancestors())), [])

    def _spot(self, element: Element, mark: Mark, check: Check) -> Spot:
        state = [flag for flag in mark.flags if check.state]
        text = " ".join([*state, *(mark.values[:1] if check.has_value else ())]) or mark.kind
        spot = Spot(text, self._page.drawn(element), element)
        inside = self._page.passages_in(element) if check.has_value else []
        values = (self._page.spot(one, span) for one in inside for span in check.phrase().spans(one.text))
        if best := min(values, key=lambda value: value.rank, default=None):
            return replace(spot, drawn=best.drawn)
        return spot


def _is_able(mark: Mark, check: Check) -> bool:
    """A link named "Nonstop" must not stand in for the tick box "Nonstop only"."""
    if check.has_value and not (mark.values or mark.kind in _VALUED):
        return False
    families = [family for family in _FAMILIES if check.state in family]
    return not families or any(family.intersection(mark.flags) for family in families)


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
    """The control in the observation's terms, so that one rule reads both."""
    kind = _kind(element)
    aria = {name: element.get(f"aria-{name}", "").lower() for name in (*_ARIA_FLAGS, *_ARIA_SWITCHES)}
    flags = [words[aria[name]] for name, words in _ARIA_FLAGS.items() if aria[name] in words]
    flags += [name for name in _ARIA_SWITCHES if aria[name] not in ("", "false")]
    flags += [name.removeprefix("ww-") for name in _OWN_FLAGS if element.get(name) is not None]
    flags += ["active"] if _CHOSEN.search(element.get("class", "")) else []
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
