"""Reading a result's file as another program would."""

from webwitness.files.disk import read_json
from webwitness.files.schema import load_schema, validate
from webwitness_verifier.results.storage import sealed


def read_stored(path, schema):
    """It must fit its schema, and its seal unless it is a summary."""
    value = read_json(path)
    validate(value, load_schema("webwitness_verifier", schema), path)
    assert schema == "summary" or sealed(value) == value
    return value
