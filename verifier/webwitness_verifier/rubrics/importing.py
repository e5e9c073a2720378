"""Writing other tools' rubrics into a folder of ours."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from webwitness.errors import InputError
from webwitness.files.disk import write_json
from webwitness.files.locks import lock_folder
from webwitness.tasks.readers.ids import id_key
from webwitness.tasks.readers.rows import Columns, ListRow, read_table
from webwitness.tasks.task import folder_name
from webwitness_verifier.rubrics.foreign import FIELD, from_foreign, is_foreign
from webwitness_verifier.rubrics.reading import check_required, existing_rubric, read_criteria

# With the id alone required, an object that has one is a row, and not a wrapper around its `items`.
_COLUMNS = Columns({"id": ("task_id", "id"), FIELD: (FIELD,)}, ["id"], noun="task")


@dataclass(frozen=True)
class NewRubric:
    """What became of one task's rubric. `kept` means that a file was there, and was left as it is."""

    task_id: str | None
    status: Literal["written", "kept", "pending", "error"]
    path: Path | None = None
    messages: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "path": self.path and str(self.path)}


def import_rubrics(source: str | Path, out: str | Path) -> list[NewRubric]:
    """Write each `precomputed_rubric` in a file or a folder's JSON files to `out`, without old scores."""
    source, out = Path(source), Path(out)
    found: dict[str, tuple[str, dict[str, Any]]] = {}
    done = []
    for place, row in _rows(source):
        try:
            if isinstance(row, InputError):
                raise row
            rubric = from_foreign(row.values, place)
            check_required(read_criteria(rubric, place), place)
            first, other = found.setdefault(id_key(folder_name(rubric["task_id"], place)), (place, rubric))
            # w8 keeps up to three copies of each rubric.
            if other != rubric:
                raise InputError(f"{place}: task {rubric['task_id']!r} has another rubric in {first}")
        except InputError as error:
            done.append(NewRubric(None, "error", messages=(str(error),)))
    if not found and not done:
        raise InputError(f"{source}: holds no task with a {FIELD!r}")
    with lock_folder(out):
        return [*(_write(rubric, out) for _, rubric in found.values()), *done]


def _rows(source: Path) -> Iterator[tuple[str, ListRow | InputError]]:
    if not source.is_dir():
        rows = read_table(source, _COLUMNS)
        if any(is_foreign(row.values) for row in rows):
            yield from ((f"{source}: {row.place}", row) for row in rows)
        return
    for path in sorted(source.rglob("*.json")):
        if any(part.startswith(".") for part in path.relative_to(source).parts) or not path.is_file():
            continue
        try:
            rows = read_table(path, _COLUMNS)
            yield from ((f"{path}: {row.place}", row) for row in rows if is_foreign(row.values))
        except InputError as error:
            # Such folders are full of logs and metrics.
            if FIELD.encode() in path.read_bytes().replace(b"\0", b""):
                yield str(path), error


def _write(rubric: dict[str, Any], out: Path) -> NewRubric:
    task_id = rubric["task_id"]
    if path := existing_rubric(out, task_id):
        return NewRubric(task_id, "kept", path)
    write_json(path := out / f"{folder_name(task_id)}.json", rubric)
    return NewRubric(task_id, "written", path)
