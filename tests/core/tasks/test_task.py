import json

import pytest

from webwitness import InputError, Task, read_tasks
from webwitness.tasks.task import folder_name

TASK = {"id": "café", "instruction": "Find the fare.", "url": "http://127.0.0.1/"}


def read(tmp_path, content, name="tasks.json"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return read_tasks(path)


@pytest.mark.parametrize("content", [[TASK], TASK, {"tasks": [TASK]}])
def test_a_list_a_single_task_and_a_dry_runs_output_read_alike(tmp_path, content):
    assert read(tmp_path, content) == [Task(**TASK)]


def test_json_lines_may_have_blank_lines_and_windows_line_ends(tmp_path):
    lines = f"{json.dumps(TASK)}\r\n\r\n{json.dumps({**TASK, 'id': 7})}\r\n"
    assert [task.id for task in read(tmp_path, lines.encode(), "tasks.jsonl")] == ["café", "7"]


@pytest.mark.parametrize(
    ("viewport", "size"),
    [
        (None, (1280, 800)),
        ("desktop", (1440, 900)),
        ("mobile", (412, 915)),
        ("1024 × 768", (1024, 768)),
        ([800, 600], (800, 600)),
        ({"width": 800, "height": 600}, (800, 600)),
    ],
)
def test_a_viewport_is_a_name_or_a_size(tmp_path, viewport, size):
    assert read(tmp_path, [{**TASK, "viewport": viewport}])[0].viewport == size


def test_the_users_own_fields_survive_a_round_trip(tmp_path):
    (task,) = read(tmp_path, [{**TASK, "level": "hard"}])
    assert task.extra == {"level": "hard"}
    assert Task.from_json(task.to_json()) == task


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([], "holds no tasks"),
        ([TASK, TASK], "task 2: id 'café' repeats the id of task 1"),
        ([TASK, {**TASK, "id": "CAFÉ"}], "would share a folder"),
        ([{**TASK, "id": "../x"}], "it holds a slash"),
        ([{**TASK, "id": ".earlier"}], "it starts with a dot"),
        ([{**TASK, "id": "summary.json"}], "a results file has that name"),
        ([{**TASK, "id": "x" * 300}], "longer than 200 bytes"),
        ([{"id": "a", "url": "x"}], "task 1: 'instruction' is missing"),
        ([{**TASK, "viewport": "huge"}], "viewport: must be"),
        ([{**TASK, "script": "click"}], "script: must be a list"),
        (["a"], "task 1: must be an object"),
    ],
)
def test_a_bad_list_gets_one_line_with_the_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError) as error:
        read(tmp_path, content)
    assert str(error.value).startswith(str(tmp_path / "tasks.json"))
    assert cause in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("task_id", "name"), [("a:b", "a%3Ab"), ("a%3Ab", "a%253Ab"), ("NUL", "%4EUL"), ("end.", "end%2E")]
)
def test_what_windows_forbids_is_spelled_out_in_a_folders_name(task_id, name):
    assert folder_name(task_id) == name
