"""What a model is offered, and reading what it sends. None of this needs a browser."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from webwitness import InputError, Task
from webwitness_recorder.actions.table import DEFINITIONS, ActionError, definition_of, describe, translate
from webwitness_recorder.actions.toolsets import TOOLSETS, Toolset, toolset_for

APPS = {"Shop": "http://mock-web:8080/shop"}
CLICK = {"type": "click", "bid": "42"}


def task(**fields):
    return Task("task", "Do it.", "http://127.0.0.1/", extra=fields)


def tools(name, **fields):
    return Toolset.of(name, task(**fields))


@pytest.mark.parametrize(("name", "count"), [("zip", 20), ("browser", 14), ("mobile", 11)])
def test_a_set_has_all_of_its_systems_actions(name, count):
    assert len(tools(name, apps=APPS).definitions.keys() - {"finish"}) == count


@pytest.mark.parametrize("name", TOOLSETS)
def test_schemas_are_valid_and_plain_enough_for_any_provider(name):
    toolset = tools(name, apps=APPS)
    for schema in (spec["parameters"] for spec in toolset.specs()):
        Draft202012Validator.check_schema(schema)
        assert not [word for word in ('"$ref"', 'Of"', '"type": [', "mock-web") if word in json.dumps(schema)]


def test_allowed_actions_narrow_the_schema_and_are_enforced():
    toolset = tools("browser", allowed_actions=["click_at", "go_back"])
    item = toolset.specs()[0]["parameters"]["properties"]["actions"]["items"]["properties"]
    assert (item["type"]["enum"], list(item)) == (["click_at", "go_back"], ["type", "x", "y"])
    with pytest.raises(ActionError, match="action 2 is bad, so none was done: navigate is not") as error:
        toolset.read_call("browser", {"actions": [{"type": "go_back"}, {"type": "navigate", "url": "/"}]})
    assert error.value.kind == "forbidden"
    with pytest.raises(InputError, match="none of this agent's actions"):
        tools("zip", allowed_actions=["go_back"])


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({}, None),
        ({"apps": APPS}, "mobile"),
        ({"allowed_actions": ["click_at", "scroll_document"]}, "browser"),
        ({"allowed_actions": ["click", "navigate"]}, None),
    ],
)
def test_a_task_asks_for_tolokaforges_tool_by_its_fields(fields, name):
    assert toolset_for(task(**fields)) == name


@pytest.mark.parametrize(
    "reply",
    [
        "click('42')",
        "click(42)",
        'click(bid="[42]")',
        "I could use fill('1', 'x'), but it's better to click('42').",
        "Let's look (it's there).\n```python\nclick('42')\n```\nThen I'd hover('7').",
        "<think>\nclick('1')\n</think><action>click('42')</action>",
        "Thought: not click('1').\n**Action:** `click('42')`",
    ],
)
def test_a_call_is_found_however_the_model_wraps_it(reply):
    assert tools("bid").read_text(reply) == [CLICK]


def test_text_inside_a_call_stays_text():
    assert tools("bid").read_text("fill('1', 'a) click(\"2\")\\nb')\nclick('42')") == [
        {"type": "fill", "bid": "1", "value": 'a) click("2")\nb'},
        CLICK,
    ]


@pytest.mark.parametrize(
    "reply", ["click(open({path!r}, 'w'))", "open({path!r}, 'w')", "fill('1', f\"{{open({path!r}, 'w')}}\")"]
)
def test_a_call_is_never_run(reply, tmp_path):
    with pytest.raises(ActionError):
        tools("bid").read_text(reply.format(path=str(tmp_path / "made")))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "reply", "kind", "cause"),
    [
        ("bid", "clik('1')", "unknown_tool", "did you mean 'click'"),
        ("bid", "page.evaluate('1')", "unknown_tool", "unknown action"),
        ("bid", "I am done.", "invalid", "no action"),
        ("bid", "click('1'", "invalid", "cannot read the call"),
        ("bid", "hover('1', 2)", "invalid", r"it is hover\(bid\)"),
        ("bid", "click('#submit')", "invalid", "not an HTML id"),
        ("bid", "click('1')\n" * 51, "invalid", "at most 50"),
        ("bid", "goto('javascript:go()')", "forbidden", "cannot be opened"),
        ("bid", "goto('chrome://version')", "forbidden", "cannot be opened"),
        ("coord", "click('1')", "forbidden", "not allowed"),
        ("coord", "mouse_click(1e999, 0)", "invalid", "must be a number"),
        ("browser", "click_at(1001, 0)", "off_grid", "off the grid"),
        ("browser", "drag_and_drop(1, 1, 5, -1)", "off_grid", "destination_y"),
        ("mobile", "navigate('/')", "forbidden", "not allowed"),
        ("mobile", "open_app('Bank')", "invalid", "the apps are Shop"),
        ("zip", "apply_format('insertHTML')", "invalid", "command"),
    ],
)
def test_a_bad_call_is_refused_with_its_kind_and_cause(name, reply, kind, cause):
    with pytest.raises(ActionError, match=cause) as error:
        tools(name, apps=APPS).read_text(reply)
    assert error.value.kind == kind


def test_an_errors_kind_does_not_depend_on_the_models_words():
    with pytest.raises(ActionError, match="cannot be opened") as error:
        tools("w8").read_call("back", {"cannot be opened": 1})
    assert error.value.kind == "invalid"


def test_a_normalized_point_must_be_on_the_grid():
    with pytest.raises(ActionError, match="off the grid"):
        Toolset.of("coord", task(), normalize_coordinates=True).read_text("mouse_click(1200, 5)")


@pytest.mark.parametrize(
    ("name", "value", "action"),
    [
        ("browser_use", {"action": [{"click": {"index": 7}}]}, {"type": "click_element", "index": "7"}),
        ("browser_use", {"done": {"text": "No", "success": False}}, {"answer": "No", "success": False}),
        ("browser", {"actions": '[{"type": "click_at", "x": "5", "y": 6}]'}, {"x": 5, "y": 6}),
        ("w8", {"action": "click", "id": 3}, {"type": "click", "target": {"id": "3"}}),
        ("w8", {"action": "click", "target": {"role": "link", "name": None}}, {"target": {"role": "link"}}),
        ("zip", {"type": "draw", "element_id": "el_4", "path": [{"x": 1, "y": 2}]}, {"path": [[1, 2]]}),
        ("bid", {"type": "send_msg_to_user", "text": "42"}, {"type": "finish", "answer": "42"}),
    ],
)
def test_json_is_read_as_models_write_it(name, value, action):
    assert action.items() <= tools(name).read_json(value)[0].items()


SAMPLES = {"string": "a", "number": 1, "integer": 1, "boolean": True}


@pytest.mark.parametrize(
    "definition", [each for each in DEFINITIONS if each.dialect], ids=lambda each: each.name
)
def test_a_stored_action_means_what_it_meant_when_it_was_read(definition):
    """Dialects share names, and a run keeps only the name and the fields."""
    toolset = tools(definition.toolsets[0])
    arguments = {}
    for name in definition.required:
        field = definition.fields[name]
        plain = SAMPLES.get(field["type"], "a") if isinstance(field.get("type"), str) else "a"
        arguments[name] = {"id": "1", "path": [[1, 1]]}.get(field.get("is"), field.get("enum", [plain])[0])
    (action,) = toolset.read_json({"type": definition.name, **arguments})
    if action["type"] != "finish" and action != {"type": "scroll"}:
        assert translate(action) == definition.translate(action), definition_of(action).dialect


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["x", "y", "id"]), inner),
    max_leaves=4,
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([each for each in DEFINITIONS if each.toolsets]), st.data())
def test_whatever_a_model_sends_is_an_action_or_feedback(definition, data):
    names = st.sampled_from([*definition.fields, "id"])
    arguments = data.draw(st.dictionaries(names, VALUES))
    with suppress(ActionError):
        for action in tools(definition.toolsets[0], apps=APPS).read_call(definition.name, arguments):
            assert describe(action).startswith(action["type"])


@pytest.mark.parametrize("name", ["browser", "mobile"])
def test_an_action_may_carry_the_other_fields_that_the_schema_offers(name):
    toolset, click = tools(name, apps=APPS), {"type": "click_at", "x": 5, "y": 6}
    filled = {**click, "text": "", "direction": "down", "press_enter": False}
    assert toolset.read_call(name, {"actions": [filled]}) == [click]
    with pytest.raises(ActionError, match="unknown field 'z'"):
        toolset.read_call(name, {"actions": [{**click, "z": 1}]})
