"""Freezing rubrics: writing each one's hash into it, so that a later change shows."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import orjson

from webwitness.errors import InputError
from webwitness.files.disk import read_text, write_file, write_json
from webwitness_verifier.rubrics.reading import Rubric, check_required, read_rubric


@dataclass(frozen=True)
class Freezing:
    """What happened to one file."""

    path: Path
    status: Literal["frozen", "unchanged", "refrozen", "refused"]
    sha256: str | None = None
    messages: tuple[str, ...] = ()
    """Why it was refused, or what its author should know. Each names the file."""


def freeze_rubrics(rubrics: str | Path) -> list[Freezing]:
    """Freeze every rubric in a folder, or one file. A faulty one is refused, and the others go on."""
    rubrics = Path(rubrics)
    if not rubrics.exists():
        raise InputError(f"{rubrics}: no such file or folder")
    paths = [rubrics]
    if rubrics.is_dir():
        paths = sorted(
            path for path in rubrics.iterdir() if path.suffix.lower() == ".json" and path.name[0] != "."
        )
    if not paths:
        raise InputError(f"{rubrics}: holds no rubrics (no <task id>.json)")
    return [_freeze(path) for path in paths]


def _freeze(path: Path) -> Freezing:
    try:
        rubric = read_rubric(path)
        check_required(rubric.criteria, path)
    except InputError as error:
        return Freezing(path, "refused", messages=(str(error),))
    if rubric.frozen_as == rubric.sha256:
        return Freezing(path, "unchanged", rubric.sha256)
    _write_hash(path, rubric.sha256)
    messages = _limits(rubric)
    if rubric.frozen_as:
        messages.insert(
            0,
            f"CHANGED since it was frozen ({rubric.frozen_as[:12]} is now {rubric.sha256[:12]}); "
            "results under the old rubric are out of date",
        )
    status: Literal["frozen", "refrozen"] = "refrozen" if rubric.frozen_as else "frozen"
    return Freezing(path, status, rubric.sha256, tuple(f"{path}: {message}" for message in messages))


def _write_hash(path: Path, sha256: str) -> None:
    """Keep the author's layout, so that freezing is a one-line change."""
    text = read_text(path)
    value = orjson.loads(text)
    field = f'"sha256": "{sha256}"'
    if "sha256" in value:
        edited = re.sub(r'(?<!\\)"sha256"\s*:\s*(?:"[^"]*"|null)', field, text)
    else:
        edited = re.sub(r"\{(\s*)", lambda start: f"{start[0]}{field},{start[1] or ' '}", text, count=1)
    frozen = {**value, "sha256": sha256}
    try:
        kept = orjson.loads(edited) == frozen
    except orjson.JSONDecodeError:
        kept = False
    if kept:
        write_file(path.resolve(), edited.encode())
    else:
        write_json(path.resolve(), frozen)


def _limits(rubric: Rubric) -> list[str]:
    messages = []
    for criterion in rubric.criteria:
        if not criterion.evidence:
            messages.append(f"{criterion.id!r} has no evidence checks; the local judge cannot verify it")
        elif criterion.condition and not criterion.condition_evidence:
            messages.append(f"{criterion.id!r} has no condition_evidence; the local judge cannot fail it")
    return messages
