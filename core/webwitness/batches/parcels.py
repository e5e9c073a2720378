"""Carrying a job's files to another machine and back, so that a cluster needs no shared disk."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from webwitness.batches.jobs import Job
from webwitness.files.disk import read_bytes, write_file

_Value = TypeVar("_Value")
Files = dict[str, bytes]
"""By relative path, in the order in which they were written."""


@dataclass(frozen=True)
class Parcel:
    """The paths keep their places beside one another, because results name their inputs by relative path."""

    name: str
    data: Any
    home: str
    folder: str
    inputs: Mapping[str, str]
    files: Files

    @classmethod
    def of(cls, job: Job) -> "Parcel":
        folder = job.folder.resolve()
        inputs = {name: path.resolve() for name, path in job.inputs.items()}
        paths = [folder, *inputs.values()]
        home = Path(os.path.commonpath([path.parent for path in paths]))
        return cls(
            job.name,
            job.data,
            str(home),
            folder.relative_to(home).as_posix(),
            {name: path.relative_to(home).as_posix() for name, path in inputs.items()},
            {name: data for path in paths for name, data in read_tree(path, home).items()},
        )

    def unpack(self, root: Path) -> Job:
        for name, data in self.files.items():
            write_file(root / name, data)
        inputs = {name: root / path for name, path in self.inputs.items()}
        return Job(self.name, root / self.folder, inputs, self.data)

    def bring_back(self, folder: Path, files: Files) -> None:
        """Make `folder` hold what the worker's copy of it does."""
        prefix = f"{self.folder}/"
        sent = {
            name.removeprefix(prefix): data for name, data in self.files.items() if name.startswith(prefix)
        }
        # A new folder appears whole or not at all.
        target = folder if folder.exists() else folder.with_name(f".{folder.name}.arriving")
        if target != folder:
            shutil.rmtree(target, ignore_errors=True)
        for name, data in files.items():
            if sent.get(name) != data:
                write_file(target / name, data)
        for name in sent.keys() - files.keys():
            (folder / name).unlink(missing_ok=True)
        if files and target != folder:
            target.rename(folder)

    def at_home(self, value: _Value, root: Path) -> _Value:
        """With the user's own paths in place of the copies', for messages."""
        result: Any = value
        if isinstance(value, str):
            result = value.replace(str(root), self.home.rstrip("/"))
        elif type(value) in (list, tuple):
            result = type(result)(self.at_home(item, root) for item in result)
        elif type(value) is dict:
            result = {key: self.at_home(item, root) for key, item in result.items()}
        elif is_dataclass(value):
            result = replace(
                result, **{f.name: self.at_home(getattr(value, f.name), root) for f in fields(value)}
            )
        return result  # type: ignore[no-any-return]


def read_tree(path: Path, start: Path) -> Files:
    """A file, or all the files in a folder."""
    found = [each for each in (path, *path.rglob("*")) if each.is_file()]
    found.sort(key=lambda each: each.stat().st_mtime_ns)
    return {each.relative_to(start).as_posix(): read_bytes(each) for each in found}
