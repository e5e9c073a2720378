"""Whatever a file holds, a reader gives a result or one line that names the file."""

import csv
import io
import json

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.core.tasks.readers.test_task_lists import SAVED
from webwitness import InputError, read_tasks
from webwitness.tasks.readers.ids import read_ids

seeded = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))

PIECES = [
    *'",;|\t\n\r[]{}:&*!#-=\0\\',
    "id",
    "url",
    "---\n",
    "<<: ",
    "? ",
    "1e999",
    "\ud83d",
    "\x85",
    "\u2028",
]
FIELDS = ["id", "ID", "task", "url", "script", "viewport", "apps", "initial_app", "max_steps", "tasks", ""]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("800x600"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=5),
    max_leaves=10,
)
edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 4),
        st.sampled_from(PIECES).map(lambda piece: piece.encode(errors="surrogatepass"))
        | st.binary(max_size=2),
    ),
    min_size=1,
    max_size=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lists")


def damaged(content, edits):
    data = content.encode() if isinstance(content, str) else content
    for place, length, piece in edits:
        start = int(place * len(data))
        data = data[:start] + piece + data[start + length :]
    return data


def read_all(path, data, readers=(read_tasks, read_ids)):
    path.write_bytes(data)
    for reader in readers:
        try:
            assert reader(path)
        except InputError as error:
            assert str(error).startswith(str(path))
            assert "\n" not in str(error)


@seeded
@given(st.sampled_from(list(SAVED.values())), edits)
def test_a_damaged_list_never_gives_a_traceback(folder, saved, edits):
    name, content = saved
    read_all(folder / name, damaged(content, edits))


@seeded
@given(values, st.sampled_from(FIELDS), st.booleans())
def test_no_value_in_any_field_gives_a_traceback(folder, value, field, whole):
    document = value if whole else [{"id": "a", "task": "Go.", "url": "x.org", field: value}]
    read_all(folder / "t.json", json.dumps(document).encode())
    read_all(folder / "t.yaml", yaml.safe_dump(document).encode())


@seeded
@given(
    st.lists(st.text(st.sampled_from("ab \"',;|\t\n#=é東"), max_size=12), min_size=1, max_size=4),
    st.sampled_from(",;|\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_instruction_survives_any_separator(folder, texts, separator, encoding):
    rows = [(f"{number:03d}", f"<{text}>", "x.org") for number, text in enumerate(texts)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([("id", "instruction", "url"), *rows])
    (folder / "t.csv").write_bytes(saved.getvalue().encode(encoding))
    assert [(task.id, task.instruction, task.url) for task in read_tasks(folder / "t.csv")] == rows
