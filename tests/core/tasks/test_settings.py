from webwitness import Task


def task(**fields):
    return Task.from_json({"id": "a", "instruction": "Go.", "url": "x.org", **fields})


def test_settings_are_read_from_the_fields_and_stored_as_written():
    fields = {"allowed_hosts": ["x.org"], "max_steps": 3, "state_checks": {"jsonpaths": [{"path": "$.a"}]}}
    given = task(**fields)
    assert (given.settings.allowed_hosts, given.settings.max_steps) == (("x.org",), 3)
    assert given.settings.state_checks == ({"path": "$.a"},)
    assert given.extra == fields
    assert given.to_json().items() >= fields.items()


def test_another_programs_use_of_a_name_is_no_setting():
    assert task(apps=["mail"], secrets="none", tool={"name": "browser"}).settings == task().settings


def test_printed_settings_show_no_secret():
    assert "zebra42" not in repr(task(secrets={"word": "zebra42"}).settings)
