"""A task may have fields of its own, so a misspelt one is not an error. It is pointed out instead."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from webwitness.lists.tables import fold

# One slip in six letters, as in `scirpt`. `min_steps` and `transcript` are further off.
_LIKENESS = 0.83


def near_misses(given: Collection[str], known: tuple[str, ...]) -> dict[str, str]:
    """For each given name that looks like a known field which is not given, that field."""
    closest = {name: _closest(name, known) for name in given}
    return {name: field for name, field in closest.items() if field and field not in given}


def hint(given: Collection[str], field: str) -> str:
    """For the end of an error that says that `field` is missing."""
    return "".join(f" (is {name!r} a misspelt {field!r}?)" for name in near_misses(given, (field,)))


@lru_cache(maxsize=1024)
def _closest(name: str, known: tuple[str, ...]) -> str | None:
    fields = {fold(field): field for field in known}
    return next((fields[close] for close in get_close_matches(fold(name), fields, 1, _LIKENESS)), None)
