import json

import pytest

from webwitness import InputError, read_tasks


def task_file(tmp_path, top=None, tool=None):
    (folder := tmp_path / "tasks" / "a").mkdir(parents=True)
    (tmp_path / "tasks" / "shared.md").write_text("Be brief.")
    (folder / ".private.json").write_text("{}")
    browser = {"initial_url": "http://127.0.0.1/", **(tool or {})}
    value = {"initial_user_message": "Go.", "tools": {"agent": {"browser": browser}}, **(top or {})}
    (folder / "task.yaml").write_text(json.dumps(value))
    return folder / "task.yaml"


@pytest.mark.parametrize(
    ("top", "tool", "cause"),
    [
        ({"system_prompt": "../shared.md"}, {}, "lies outside"),
        ({"initial_state": {"json_db": ".private.json"}}, {}, "is hidden"),
        ({}, {"initial_url": "../shared.md"}, "lies outside"),
        ({}, {"apps": {"Notes": "FILE:///notes.txt"}}, "lies outside"),
        ({"script": [{"type": "navigate", "url": "file:///notes.txt"}]}, {}, "lies outside"),
        ({"allowedHosts": ["localhost"]}, {}, "write 'allowed_hosts' at the top"),
        ({"max_turn": 3}, {}, "write 'max_turns' at the top"),
        ({"allowed_actions": ["click_at"]}, {}, "write 'allowed_actions' under the tool"),
        ({}, {"alowed_actions": ["click_at"]}, "write 'allowed_actions' under the tool"),
        ({}, {"allowed_hosts": ["localhost"]}, "write 'allowed_hosts' at the top"),
    ],
)
def test_a_file_out_of_reach_and_a_rule_without_effect_are_refused(tmp_path, top, tool, cause):
    with pytest.raises(InputError, match=cause):
        read_tasks(task_file(tmp_path, top, tool))


def test_tasks_share_the_files_in_the_folder_that_was_named(tmp_path):
    task_file(
        tmp_path, {"system_prompt": "../shared.md"}, {"initial_url": (tmp_path / "tasks/shared.md").as_uri()}
    )
    assert read_tasks(tmp_path / "tasks")[0].extra["system_prompt"] == "Be brief."
