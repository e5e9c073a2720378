"""Task lists that are Hugging Face datasets."""

import os
import re
from pathlib import Path
from typing import Any

import orjson

from webwitness.errors import InputError

# The name may have passed through Path, which folds `//` and on Windows turns slashes.
_DATASET = re.compile(r"hf:(?P<name>.+?)(?::(?P<split>[\w.-]+))?", re.IGNORECASE)


def is_dataset(source: str | Path) -> bool:
    return bool(_DATASET.fullmatch(str(source))) and not os.path.exists(source)  # noqa: PTH110


def dataset_rows(source: str | Path, split: str | None) -> list[Any]:
    """The rows of `hf:OWNER/NAME[:SPLIT]` or `hf:FOLDER`. A dataset with one split need not name it."""
    try:
        import datasets
    except ImportError:
        raise InputError(
            f"{source}: a dataset needs the `hf` extra: pip install '.[hf]' in webwitness's folder"
        ) from None

    match = _DATASET.fullmatch(str(source))
    assert match
    name, split = match["name"], split or match["split"]
    if not os.path.isdir(name):  # noqa: PTH112
        name = name.replace("\\", "/").lstrip("/").removeprefix("datasets/")
    try:
        # A dataset's card lists its files, and the library would read any path or address that it gives.
        for files in (datasets.load_dataset_builder(name).config.data_files or {}).values():
            for file in files:
                _check_own(file, name, source)
        splits = datasets.load_dataset(name)
    except InputError:
        raise
    except Exception as error:  # It passes on the errors of the hub, the network and pyarrow.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        hint = " (a gated dataset needs HF_TOKEN)" if "gated" in cause else ""
        raise InputError(f"{source}: the dataset cannot be loaded: {cause}{hint}") from None
    if split is None and len(splits) == 1:
        (split,) = splits
    if split not in splits:
        cause = f"has no split {split!r}" if split else "has several splits"
        names = ", ".join(splits)
        raise InputError(
            f"{source}: the dataset {cause}; choose one of {names}, as in hf:{name}:{list(splits)[-1]}"
        )
    rows = orjson.loads(orjson.dumps(splits[split].to_list(), default=str))
    return [_without_nulls(row) for row in rows]


def dataset_folder(source: str | Path) -> Path | None:
    match = _DATASET.fullmatch(str(source))
    return Path(match["name"]) if match and os.path.isdir(match["name"]) else None  # noqa: PTH112


def _check_own(file: str, name: str, source: str | Path) -> None:
    if folder := dataset_folder(source):
        root = folder.resolve()
        # In the hub's cache, a snapshot's files are links to a folder beside the snapshots.
        root = root.parents[1] if root.parent.name == "snapshots" else root
        own = Path(file).is_absolute() and Path(file).resolve().is_relative_to(root)
    else:
        own = bool(re.match(rf"hf://datasets/{re.escape(name)}[@/](?!.*(/\.\./|::))", file, re.IGNORECASE))
    if not own:
        raise InputError(f"{source}: the dataset names a file that lies outside it: {file}")


def _without_nulls(value: Any) -> Any:
    """Arrow gives every object of a column the fields of all the others, as nulls."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
