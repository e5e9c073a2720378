import io

import openpyxl
import pytest

from webwitness import InputError
from webwitness.tasks.readers.ids import match_ids, read_ids


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_ids(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.json", '["007", "Site A--2", 12, "007"]'),
        ("ids.json", '{"task_ids": ["007", "Site A--2", 12.0]}'),
        ("ids.json", '[{"Task ID": "007", "level": "easy"}, {"id": "Site A--2"}, {"id": 12}]'),
        ("ids.jsonl", '"007"\n"Site A--2"\n12\n'),
        ("ids.yaml", "- 007\n- Site A--2\n- 12\n"),
        ("ids.txt", "# failed, on Monday\r\n 007 \r\n\r\nSite A--2\r\n12"),
        ("ids.txt", "007, Site A--2, 12,\n".encode("utf-16")),
        ("ids.txt", '["007", "Site A--2", "12"]'),
        ("ids.csv", "To run again\n\nlevel;TASK_ID\neasy;007\n;Site A--2\nhard;12\n"),
        ("ids.xlsx", workbook(["007"], [], ["Site A--2"], [12])),
        ("ids.xlsx", workbook(["Ids to run"], ["Id", "Why"], ["007", "x"], ["Site A--2"], [12.0])),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_however_ids_are_saved_they_are_the_same(tmp_path, name, content):
    assert read(tmp_path, name, content) == ["007", "Site A--2", "12"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ids.json", "[]", "holds no task ids"),
        ("ids.json", '["a", null]', "item 2: the id is missing"),
        ("ids.json", '{"a": 1}', "expected a list of task ids"),
        ("ids.csv", "id,why\n,gone\n", "line 2: the id is missing"),
    ],
)
def test_a_bad_id_file_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, content)


def test_ids_match_in_any_case_and_an_unknown_one_is_named():
    assert match_ids(["CAFE\u0301", "b", "B"], ["b", "café"], "ids") == ["café", "b"]
    with pytest.raises(InputError, match=r"no task has the id '7'; .* dropped the zeros of '007'"):
        match_ids(["7"], ["007"], "ids")
