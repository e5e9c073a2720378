"""For each kind of widget: a user's script, the page's state after it, and the rule that reads it.

They are the same for every library. Where a person would have to do something else, as in typing a date
in the form that the field shows, `libraries/NAME.json` gives that script.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from benchmarks.widgets.building import HERE
from benchmarks.widgets.reading import both, boxes, chosen, either, flag, row, shown, value, values


@dataclass(frozen=True)
class Case:
    script: list[dict]
    state: object
    rule: Callable
    otherwise: list[dict] | None = None
    """Tried if the script ends in an error, for a widget that has no one natural action."""


def do(action, target, **fields):
    return {"type": action, "target": target, **fields}


def typed(label, text, state=None):
    return Case([do("type", label, text=text)], state or text, value(label, text))


def selected(label, option):
    return Case([do("select", label, option=option)], option, value(label, option))


def date(month, name):
    spellings = (f"2026-{month}-18", f"{month}/18/2026", f"{name} 18, 2026")
    return spellings[0], value("Start date", *spellings)


GRACE = ("Grace Hopper", "85", "Lisbon", "Compilers")
TICKED_ROW = Case([do("check", {"role": "checkbox", "near": GRACE[0]})], [2], row(*GRACE, ticked=True))

CASES = {
    "text": typed("Full name", "Ada Lovelace"),
    "multiline": typed("Notes", "Ring twice.\nLeave it at the door."),
    "number": typed("Quantity", "42", 42),
    "select": selected("Country", "Norway"),
    "multiselect": Case(
        [do("select", "Toppings", option=["Basil", "Olives"])],
        ["Basil", "Olives"],
        values("Toppings", "Basil", "Olives"),
    ),
    "autocomplete": selected("City", "Oslo"),
    "virtual_select": selected("Room", "Room 150"),
    "tags": Case(
        [do("type", "Keywords", text=tag, clear=False, submit=True) for tag in ("urgent", "travel")],
        ["urgent", "travel"],
        values("Keywords", "urgent", "travel"),
    ),
    "checkbox": Case([do("check", "Accept terms")], True, flag("Accept terms", "checked")),
    "radio": Case(
        [do("check", "Express")],
        "Express",
        either(chosen(["Express"], "Standard"), value("Shipping", "Express")),
    ),
    "switch": Case([do("check", "Dark mode")], True, flag("Dark mode", "checked")),
    "toggle": Case([do("click", "Mute")], True, flag("Mute", "pressed", "checked")),
    "slider": Case([do("slide", "Volume", value=70)], 70, value("Volume", "70")),
    "rating": Case(
        [do("check", {"role": "radio", "name": "4"})],
        4,
        either(value("Quality", "4", "4 stars", "4 of 5", "4/5"), chosen(["4", "4 stars"], "2")),
        otherwise=[do("slide", "Quality", value=4)],
    ),
    "segmented": Case(
        [do("click", "Board")], "Board", either(chosen(["Board"], "List"), value("View", "Board"))
    ),
    "tabs": Case([do("click", "Billing")], "Billing", chosen(["Billing"], "Profile")),
    "date": Case([do("type", "Start date", text="2026-04-18")], *date("04", "April")),
    "calendar": Case([do("click", "Start date"), do("click", "18")], *date("03", "March")),
    "code_boxes": Case(
        [do("type", "Verification code", text="482913")],
        "482913",
        # A one-time code is a secret, so the observation may say only that it is filled in.
        either(value("Verification code", "482913"), boxes("482913"), flag("Verification code", "masked")),
    ),
    "menu": Case(
        [do("click", "Actions"), do("click", "Archive"), do("click", "Actions")],
        {"open": True, "chosen": "Archive"},
        shown("menuitem", "Archive"),
    ),
    # The page behind the dialog has a box of the same name.
    "dialog": Case(
        [do("click", "Edit"), do("check", "Notify me")],
        {"open": True, "inside": True, "behind": False},
        both(shown("dialog", "Preferences"), flag("Notify me", "checked")),
    ),
    "accordion": Case([do("click", "Returns")], "Returns", flag("Returns", "expanded")),
    "pagination": Case([do("click", "3")], 3, chosen(["3", "page 3"], "1")),
    "tree": Case([do("click", "Report")], "Report", chosen(["Report"], "Invoice")),
    "sort": Case([do("click", "Age")], "age asc", both(flag("Age", "ascending"), row(*GRACE))),
    "row": TICKED_ROW,
    "pinned": TICKED_ROW,
    "cell": Case(
        [do("click", "Lisbon", count=2), {"type": "type", "text": "Porto", "submit": True}],
        ["London", "Porto", "Bergen", "Ottawa"],
        row("Grace Hopper", "85", "Porto", "Compilers"),
    ),
    "virtual_rows": Case(
        [do("scroll", "Member 2", direction="bottom")], True, row("Member 100", "69", "Lisbon", "Team 0")
    ),
    "code_editor": typed("Script", "if (ready) {\n  start([1, 2]);\n}"),
    "rich_text": typed("Message", "Dear Ada,\nThe parcel is on its way."),
}


def case_of(library, widget):
    path = HERE / "libraries" / f"{library}.json"
    scripts = json.loads(path.read_text("utf-8")) if path.exists() else {}
    return replace(CASES[widget], script=scripts.get(widget, CASES[widget].script))
