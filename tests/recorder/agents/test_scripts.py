"""Reading scripts, which needs no browser."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from webwitness import InputError
from webwitness.cli import main
from webwitness_recorder import preview_tasks
from webwitness_recorder.actions.addresses import next_address, start_address
from webwitness_recorder.actions.keys import chords

URL = "http://127.0.0.1/"


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"action": "click"}, "'type' must name the action"),
        ({"type": "clik"}, "did you mean 'click'"),
        ({"type": "click"}, "'target' is missing"),
        ({"type": "click", "target": {"near": "A"}}, "needs a name, a role or an id"),
        ({"type": "click", "target": {"role": "checkbox", "name": None}}, "target: name: is null"),
        ({"type": "check", "target": {"role": "checkbox", "label": None, "nth": 1}}, "label: is null"),
        ({"type": "click", "target": {"role": "button", "near": None}}, "target: near: is null"),
        ({"type": "drag", "target": "A", "to": {"role": "list", "id": None}}, "to: id: is null"),
        ({"type": "click", "target": {"id": "submit"}}, "not an HTML id"),
        ({"type": "click", "target": {"css": "a"}}, "unknown field 'css'"),
        ({"type": "click", "target": {"name": "A", "label": "B"}}, "give 'name' or 'label', not both"),
        ({"type": "type", "text": ["zebra42"]}, "text: must be text"),
        ({"type": "type", "text": "••••"}, "put the real text back"),
        ({"type": "press", "key": "zebra42"}, "is not a key"),
        ({"type": "scroll", "direction": "in"}, "direction: "),
        ({"type": "navigate", "url": "javascript:go()"}, "javascript: addresses cannot be opened"),
        ({"type": "wait", "seconds": 1, "ms": 5}, "not both"),
        ({"type": "wait", "seconds": -1}, "seconds: "),
        ({"type": "finish"}, "the rest would never run"),
    ],
)
def test_a_bad_action_is_refused_with_its_place_and_cause(task_list, action, cause):
    path = task_list(a={"url": URL, "script": [{"type": "back"}, action, {"type": "back"}]})
    with pytest.raises(InputError) as error:
        preview_tasks(path)
    assert str(error.value).startswith(f"{path}: task 'a': action 2")
    assert cause in str(error.value)
    assert "zebra" not in str(error.value)


def test_a_dry_run_shows_the_tasks_as_read_without_a_browser_or_a_password(task_list, tmp_path):
    script = [
        {"type": "Type", "target": {"label": "To", "near": None}, "text": "Oslo"},
        {"type": "type", "target": "Password", "text": "zebra42"},
    ]
    path = task_list(a={"url": "localhost:8000?token=quilt99", "script": script})
    words = ["record", str(path), "--out", str(tmp_path / "runs"), "--dry-run", "--browser", "none"]

    (task,) = json.loads(CliRunner().invoke(main, [*words, "--json"]).stdout)["tasks"]

    assert task["url"] == "http://localhost:8000?token=••••••••"
    assert task["script"] == [
        {"type": "type", "target": {"name": "To"}, "text": "Oslo"},
        {"type": "type", "target": {"name": "Password"}, "text": "••••••••"},
    ]
    assert '2. type target={"name":"Password"} text="••••••••"' in CliRunner().invoke(main, words).stdout
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("keys", "pressed"),
    [
        ("ctrl + A", ["Control+a"]),
        (["Control", "Shift", "z"], ["Control+Shift+z"]),
        (["page down", "esc", "+"], ["PageDown", "Escape", "+"]),
        ("Control++", ["Control++"]),
        ("Shift", ["Shift"]),
    ],
)
def test_keys_are_read_as_people_write_them(keys, pressed):
    assert chords(keys) == pressed


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("shop.example/a?b", "https://shop.example/a?b"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("ann:pw@shop.example", "https://ann:pw@shop.example"),
        (Path(__file__).name, Path(__file__).resolve().as_uri()),
    ],
)
def test_a_first_address_may_lack_its_scheme(written, url):
    assert start_address(written, Path(__file__).parent) == url


@pytest.mark.parametrize(
    "written", ["missing.html", "two words", "http://", "http://a:port/", "chrome://version"]
)
def test_what_is_no_address_is_refused(written, tmp_path):
    with pytest.raises(ValueError, match="url: "):
        start_address(written, tmp_path)


def test_a_later_address_is_relative_unless_it_plainly_names_a_host():
    assert next_address("b.html", "http://shop.example/a/") == "http://shop.example/a/b.html"
    assert next_address("www.shop.example", URL) == "https://www.shop.example"
