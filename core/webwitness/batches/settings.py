"""Which tasks a batch holds, and how it runs them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from webwitness.errors import InputError

_Item = TypeVar("_Item")


@dataclass(frozen=True, kw_only=True)
class Batch:
    """The settings that `record` and `verify` share."""

    concurrency: int | None = None
    """Tasks at a time. By default one, but the local judge takes a run for each core, up to four."""
    limit: int | None = None
    """Only the first tasks, counted after `task_ids` and whether or not they are done already."""
    task_ids: Sequence[str] | None = None
    repeats: int | None = None
    """Attempts at each task. By default one is recorded, and all that exist are verified."""
    time_limit: float | None = None
    """Seconds for one attempt."""
    ray_address: str | None = None
    progress_bar: bool = False
    """Drawn only if stderr is a terminal."""

    def __post_init__(self) -> None:
        for name in ("concurrency", "limit", "repeats"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and value >= 1):
                raise InputError(f"{name} must be a whole number of at least 1, not {value!r}")
        if self.time_limit is not None and not 0 < self.time_limit < float("inf"):
            raise InputError(f"time_limit must be a number of seconds above 0, not {self.time_limit!r}")
        if isinstance(self.task_ids, str):
            raise InputError("task_ids must be a list of ids, not one text")

    def select(self, items: Iterable[_Item], id_of: Callable[[_Item], str], source: object) -> list[_Item]:
        """The items of the chosen tasks, in their own order. Several items may share an id."""
        items = list(items)
        ids = dict.fromkeys(map(id_of, items))
        if self.task_ids is not None:
            from webwitness.tasks.readers.ids import match_ids

            wanted = set(match_ids([str(name) for name in self.task_ids], list(ids), source))
            ids = {name: None for name in ids if name in wanted}
        chosen = set(list(ids)[: self.limit])
        return [item for item in items if id_of(item) in chosen]
