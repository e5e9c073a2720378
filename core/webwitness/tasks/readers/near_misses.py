"""Misspelt fields. A task may have fields of its own, so only a name close to one of ours is suspect."""

from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

from webwitness.errors import InputError
from webwitness.tasks.readers.rows import fold

# One slip in six letters, as in `scirpt`. `min_steps` and `transcript` are further off.
_LIKENESS = 0.83
# A task that lacks one of these runs without a limit or shows a secret. Each has names that people guess.
_SAFETY_FIELDS = {
    "allowed_hosts": (
        *("allowed_domain", "allowed_domains", "allowed_origins", "allowed_sites", "allowed_urls"),
        *("hosts_allowed", "host_allowlist", "host_whitelist"),
    ),
    "allowed_actions": ("actions_allowed",),
    "secrets": ("sensitive_data",),
    "max_steps": ("maximum_steps", "max_num_steps", "steps_max", "step_limit"),
}
_GUESSES = {fold(name): field for field, names in _SAFETY_FIELDS.items() for name in names}
# Words of their own, which are as close as a slip.
_ORDINARY = ("maxstops", "allowedoptions", "allowedlocations")


def safety_field(name: str) -> str | None:
    """The safety field that `name` is, or seems meant for."""
    return _GUESSES.get(fold(name)) or _closest(name, tuple(_SAFETY_FIELDS))


def refuse_misspelt(given: Collection[str], source: object) -> None:
    for name in given:
        if (field := safety_field(name)) and name != field:
            raise InputError(
                f"{source}: {name!r} would have no effect; write {field!r}, "
                "or give a field of your own a name that is less like it"
            )


def near_misses(given: Collection[str], known: tuple[str, ...]) -> dict[str, str]:
    """For each given name that looks like a known field which is not given, that field."""
    closest = {name: _closest(name, known) for name in given}
    return {name: field for name, field in closest.items() if field and field not in given}


def hint(given: Collection[str], field: str) -> str:
    """For the end of an error that says that `field` is missing."""
    return "".join(f" (is {name!r} a misspelt {field!r}?)" for name in near_misses(given, (field,)))


@lru_cache(maxsize=1024)
def _closest(name: str, known: tuple[str, ...]) -> str | None:
    if fold(name) in _ORDINARY:
        return None
    fields = {fold(field): field for field in known}
    return next((fields[close] for close in get_close_matches(fold(name), fields, 1, _LIKENESS)), None)
