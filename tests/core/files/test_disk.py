import pytest

from webwitness import InputError
from webwitness.files.disk import json_sha256, parse_user_json, read_text, write_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_text_is_read_in_any_encoding_that_names_itself(tmp_path, encoding):
    (tmp_path / "a").write_bytes("Tromsø 東京".encode(encoding))
    assert read_text(tmp_path / "a") == "Tromsø 東京"


def test_a_legacy_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "a").write_bytes("one\nTromsø".encode("cp1252"))
    with pytest.raises(InputError, match="line 2 is not valid UTF-8"):
        read_text(tmp_path / "a")


@pytest.mark.parametrize(("name", "cause"), [("gone", "no such file"), ("", "it is a folder")])
def test_what_is_not_a_file_is_named_as_such(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" ", "is empty"), ('{\n"a": }', "line 2, column 6"), ('{"a": 1, "a": 2}', "'a' appears twice")],
)
def test_bad_json_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        parse_user_json(text, tmp_path)


def test_a_write_that_fails_names_its_file_and_leaves_nothing(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(OSError) as error:
        write_file(tmp_path / "taken", b"new")
    assert error.value.filename == str(tmp_path / "taken")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_a_hash_depends_on_values_and_not_on_the_order_of_keys():
    assert json_sha256({"a": 1, "b": 2}) == json_sha256({"b": 2, "a": 1}) != json_sha256({"a": 2, "b": 1})
