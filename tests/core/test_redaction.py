import html
from urllib.parse import quote, quote_plus

from hypothesis import given, settings
from hypothesis import strategies as st

from webwitness.redaction import Secrets


def secrets(*texts):
    known = Secrets()
    for text in texts:
        known.add(text)
    return known


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("aZ9 &<\"'%+/\\[é東", min_size=2, max_size=10).map(lambda middle: f"p{middle}w"))
def test_a_secret_is_found_in_each_spelling_that_a_page_gives_it(secret):
    for spelling in (secret, html.escape(secret), quote(secret), quote_plus(secret)):
        assert secrets(secret).redact(f"({spelling})") == f"({'•' * len(secret)})"


def test_a_secret_that_holds_another_is_masked_whole():
    assert secrets("pass", "passport9").redact("passport9") == "•" * 9


def test_a_very_short_secret_is_not_searched_for():
    assert secrets("12").redact("$412") == "$412"


def test_redacting_html_breaks_no_tag():
    assert secrets("table").redact_html('<table title="table">table</table>') == (
        '<table title="•••••">•••••</table>'
    )


def test_redacting_json_keeps_an_actions_type():
    action = {"type": "click", "text": ["click", 1]}
    assert secrets("click").redact_json(action) == {"type": "click", "text": ["•••••", 1]}


def test_a_secret_that_was_cut_short_is_masked():
    assert (
        secrets("correct horse battery").redact("is correct horse…, correct?") == f"is {'•' * 13}…, correct?"
    )
