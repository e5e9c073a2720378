import json

import pytest

from webwitness import InputError, read_tasks
from webwitness.files.schema import load_schema
from webwitness.tasks.readers.task_rows import SETTINGS

TASK = {"instruction": "Find the fare.", "url": "http://127.0.0.1/"}


def read(tmp_path, fields):
    (tmp_path / "tasks.json").write_text(json.dumps([{"id": name, **fields} for name in "ab"]))
    return read_tasks(tmp_path / "tasks.json")


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("scirpt", "script"),
        ("viewprot", "viewport"),
        ("stateChecks", "state_checks"),
    ],
)
def test_a_near_miss_is_kept_and_pointed_out_once(tmp_path, caplog, name, meant):
    assert read(tmp_path, {**TASK, name: "x"})[0].extra == {name: "x"}
    (line,) = caplog.messages
    assert f"task 1: {name!r} is only stored with the run; did you mean {meant!r}?" in line


MISSPELT = {
    "allowed_hosts": "allowed_host allow_hosts allowHosts alowed_hosts allowed_domains",
    "allowed_actions": "alowed_actions allowed_action",
    "secrets": "secret secerts sensitive_data",
    "max_steps": "max_step max_setps maximum_steps",
}


@pytest.mark.parametrize(("meant", "name"), [(k, name) for k, v in MISSPELT.items() for name in v.split()])
@pytest.mark.parametrize("both", [False, True])
def test_a_misspelt_safety_field_is_refused_in_every_form(tmp_path, name, meant, both):
    fields = {"id": "a", **TASK, name: "1", **({meant: "1"} if both else {})}
    yaml = "".join(f"{key}: {value}\n" for key, value in fields.items())
    forms = {
        "t.json": json.dumps([fields]),
        "t.yaml": yaml,
        "t.md": f"---\n{yaml}---\nFind the fare.",
        "t.csv": f"{','.join(fields)}\n{','.join(fields.values())}",
    }
    for file, text in forms.items():
        (tmp_path / file).write_text(text)
        with pytest.raises(InputError, match=f"would have no effect; write '{meant}'"):
            read_tasks(tmp_path / file)


@pytest.mark.parametrize("name", ["allowed_hosts", "allowed_host"])
def test_a_safety_field_beside_the_list_is_refused(tmp_path, name):
    (tmp_path / "t.json").write_text(json.dumps({name: ["localhost"], "tasks": [{"id": "a", **TASK}]}))
    with pytest.raises(InputError, match="put it in each task"):
        read_tasks(tmp_path / "t.json")


def test_ordinary_fields_raise_no_alarm(tmp_path, caplog):
    names = "level web_name reference_length min_steps num_steps transcript description app search_query"
    names += " max_stops max_price max_score steps sites hosts actions sector secretary allowed_options"
    read(tmp_path, {**TASK, **dict.fromkeys(names.split(), "1"), "script": [], "scripts": 2})
    assert caplog.messages == []


def test_a_missing_field_names_its_near_miss(tmp_path):
    with pytest.raises(InputError, match="is 'instuction' a misspelt 'instruction'"):
        read(tmp_path, {"instuction": "Find the fare.", "url": TASK["url"]})


def test_a_rule_holds_however_its_name_is_cased(tmp_path):
    task, _ = read(tmp_path, {**TASK, "allowedHosts": ["localhost"]})
    assert task.extra == {"allowed_hosts": ["localhost"]}


def test_every_setting_in_the_schemas_is_watched():
    schemas = load_schema("webwitness", "task"), load_schema("webwitness_recorder", "task_rules")
    fields = {name for schema in schemas for name in schema["properties"]}
    assert fields - set(SETTINGS) == {"id", "instruction", "url", "apps"}
