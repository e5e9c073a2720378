"""A program that follows a release's user docs keeps working."""

from pathlib import Path

import pytest

from tests.release.surface import surface

PROMISED = Path(__file__).with_name("promised.txt")


def read(text):
    lines = (line.rpartition(": ") for line in text.splitlines() if line and not line.startswith("#"))
    return [(name, traits.split(", ")) for name, _, traits in lines]


def is_limit(trait):
    """A limit may be lifted and never added. Any other trait may be added and never taken away."""
    return trait.startswith(("needs ", "only "))


def broken(promised, now):
    faults = []
    for name, traits in promised:
        if name not in now:
            faults.append(f"{name} is gone")
            continue
        # Where any value is taken now, so is each earlier choice.
        lifted = ("takes ",) if "only a choice" not in now[name] else ()
        lost = [t for t in traits if t not in now[name] and not is_limit(t) and not t.startswith(lifted)]
        faults += (f"{name} has lost: {trait}" for trait in lost)
        faults += (f"{name} has a new limit: {t}" for t in now[name] if is_limit(t) and t not in traits)
    return faults


def test_nothing_promised_is_gone_or_narrower():
    faults = broken(read(PROMISED.read_text("utf-8")), surface())
    assert not faults, "\n".join(["This breaks programs that follow the manual:", *faults])


@pytest.mark.parametrize(
    ("before", "after", "breaks"),
    [
        ("go --fast: flag", "go --quick: flag", True),
        ("go --fast: flag", "go --fast: value", True),
        ("go --by: value, only a choice, takes a, takes b", "go --by: value, only a choice, takes a", True),
        ("go --by: value, only a choice, takes a", "go --by: value, only a choice, takes a, takes b", False),
        ("go --by: value, only a choice, takes a", "go --by: value", False),
        ("go --by: value", "go --by: value, only a choice, takes a", True),
        ("f: function, needs a", "f: function, needs a, needs b", True),
        ("f: function, needs a", "f: function", False),
        ("f: function", "f: async function", True),
        ("f(a): position 1", "f(a): position 2", True),
        ("f(a): position 1", "f(a): only by keyword", True),
        ("f(a): only by keyword", "f(a): position 3", False),
    ],
)
def test_only_a_change_that_narrows_breaks_a_promise(before, after, breaks):
    assert bool(broken(read(before), dict(read(after)))) == breaks
