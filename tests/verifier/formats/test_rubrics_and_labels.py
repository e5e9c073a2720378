"""Whatever a rubric or a file of labels holds, its reader gives a result or one line that names the file."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.tasks.readers.test_properties import damaged, edits, read_all, seeded
from tests.verifier.formats.test_importing import ODD, places
from webwitness_verifier import read_rubric
from webwitness_verifier.calibration.labels import read_labels

CHECKS = [
    {"kind": "text", "regex": "4[0-9]+", "near": "Flight 88", "when": "final"},
    {"kind": "control", "label": "Nonstop", "state": "checked", "absent": False},
]
RUBRIC = {"task_id": "a", "criteria": [{"id": "c", "criterion": "Fare", "max_points": 2, "evidence": CHECKS}]}
LABELS = [{"task_id": "007", "label": 1, "repeat": 2}, {"task_id": "b", "criterion": "c", "label": "0"}]
DOCUMENTS = [(RUBRIC, read_rubric), (LABELS, read_labels)]
FILES = [
    *(("a.json", json.dumps(document, indent=1), reader) for document, reader in DOCUMENTS),
    ("a.csv", "Labels\n\nTask ID;Label\n007;1\nb;fail\n", read_labels),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs")


@seeded
@given(st.sampled_from(FILES), edits)
def test_a_damaged_file_never_gives_a_traceback(folder, file, edits):
    name, content, reader = file
    read_all(folder / name, damaged(content, edits), [reader])


@pytest.mark.parametrize(("document", "reader"), DOCUMENTS)
def test_no_value_anywhere_gives_a_traceback(folder, document, reader):
    for *trail, last in filter(None, places(document)):
        for odd in ODD:
            changed = holder = copy.deepcopy(document)
            for key in trail:
                holder = holder[key]
            holder[last] = odd
            read_all(folder / "a.json", json.dumps(changed).encode(), [reader])
