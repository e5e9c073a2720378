import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webwitness.errors import InputError
from webwitness_verifier.checks import matching
from webwitness_verifier.checks.folding import fold
from webwitness_verifier.checks.matching import Phrase


def found(wanted, text, **options):
    span = Phrase(wanted, **options).find(text)
    return span and text[span[0] : span[1]]


@pytest.mark.parametrize(
    ("wanted", "text", "original"),
    [
        ("free cancellation", "  FREE \u00a0\n Cancellation!", "FREE \u00a0\n Cancellation"),
        ("café", "Le Cafe\u0301 Bleu", "Cafe\u0301"),
        ("strasse", "ﬁrst Straße 4", "Straße"),
        ("istanbul", "İSTANBUL", "İSTANBUL"),
        ("$412", "＄４１２", "＄４１２"),
        ("412", "السعر ٤١٢", "٤١٢"),
        ('it\'s "on" - now', "It’s “on” — now", "It’s “on” — now"),
        ("nonstop", "a non\u200bst\u00adop one", "non\u200bst\u00adop"),
        ("$412", "$ 412", "$ 412"),
        ("412", "It is $412.", "412"),
        ("412", "412.00", "412.00"),
        ("412", "412,00 €", "412"),
        ("412", "400-412", "412"),
        ("$412", "$400–$412", "$412"),
        ("$412", "Oslo - $412", "$412"),
        ("412", "412kr", "412"),
        ("412", "88, 412, 500", "412"),
        ("412", "**412**", "412"),
        ("412", "Flight 88\n412", "412"),
        ("Flight 88", "Flight 88 412", "Flight 88"),
        ("$412", "$412¹", "$412"),
        ("$412.00", "$412", "$412"),
        ("$412.5", "$412.50", "$412.50"),
        ("1412", "$1,412", "1,412"),
        ("1 412 kr", "1\u202f412\u00a0kr", "1\u202f412\u00a0kr"),
        ("-412", "−412", "−412"),
        ("10^3", "10³", "10³"),
        ("45 m2", "45 m²", "45 m²"),
        ("H2O", "H₂O", "H₂O"),
        ("Acme", "Acme™", "Acme"),
        ("2026-03-01", "2026-03-01T10:00", "2026-03-01"),
        ("東京", "東京都渋谷区", "東京"),
        ("412", "价格412元", "412"),
        ("서울", "서울에서", "서울"),
        ("ガス", "ｶﾞｽ", "ｶﾞｽ"),
        ("Oslo", "Oslo's", "Oslo"),
        ("a+b (c)", "a+b (c)", "a+b (c)"),
        ("7", "[3,7,9]", "7"),
        ("200", "[100,200,300]", "200"),
        ("3,7,9", "3,7,9", "3,7,9"),
        ("$1,234.50", "$1,234.5.", "$1,234.5"),
        ("39.9", "£39.90", "39.90"),
        ("7.50", "7.5 €", "7.5"),
        ("6.0", "6 mg", "6"),
        ("4", "4/5 stars", "4"),
        ("2026", "2026-12-03", "2026"),
        ("4", "4 m long", "4"),
        ("$41", "$412 or $41", "$41"),
    ],
)
def test_a_match_points_back_into_the_original_text(wanted, text, original):
    assert found(wanted, text) == original


@pytest.mark.parametrize("loose", [False, True])
@pytest.mark.parametrize(
    ("wanted", "text"),
    [
        ("$41", "$412"),
        *(("412", text) for text in ("1,412", "1 412", "1'412", "412.50", "412,000", "412 000", "4120")),
        *(("412", text) for text in ("-412", "−412", "-$412", "$-412", "0.412", ".412", "4 12", "412k")),
        *(("$4", text) for text in ("$4 million", "$4bn", "$4 M", "$4.5")),
        *(("12", text) for text in ("2026-12-03", "12/03/2026", "12 thousand", "1/12", "12/13")),
        ("234", "1,234,567"),
        ("3.10", "3.1"),
        ("$412", "-$412"),
        ("-412", "400-412"),
        ("30", "10:30"),
        ("10", "10:30"),
        ("3.1", "3.10"),
        ("3.11", "3.11.2"),
        ("103", "10³"),
        ("3", "10³"),
        ("4121", "412¹"),
        ("11", "1½"),
        ("Flight 88", "Flight 88B"),
        ("available", "unavailable"),
        ("refundable", "Non-refundable"),
        ("can", "can’t"),
        ("cache", "lru_cache"),
        ("cafe", "café"),
        ("कम", "कमी"),
    ],
)
def test_a_part_of_a_number_or_word_is_no_match(wanted, text, loose):
    assert found(wanted, text, loose=loose) is None


@pytest.mark.parametrize(
    ("wanted", "text"),
    [("Free cancellation", "Freecancellation"), ("Nonstop", "Non stop"), ("$1,412", "$1, 412")],
)
def test_only_ocr_may_drop_and_invent_spaces(wanted, text):
    assert found(wanted, text, loose=True) == text
    assert found(wanted, text) is None


@pytest.mark.parametrize(
    ("regex", "text", "original"),
    [
        (r"\$4\d\d", "Now  $412", "$412"),
        (r"\$4\d\d", "$4120", None),
        (r"412", "1,412", None),
        (r"\$412|\$412\.50", "$412.50", "$412.50"),
        (r"(?i)IT’S \S+", "it's Straße", "it's Straße"),
        (r"(?x) cancel  # a comment", "Cancellation", "Cancel"),
    ],
)
def test_a_regex_sees_folded_text_and_keeps_number_boundaries(regex, text, original):
    assert found(regex, text, regex=True) == original


@pytest.mark.parametrize("partial", [False, True])
def test_a_pattern_that_runs_too_long_is_an_error_that_names_it(monkeypatch, partial):
    monkeypatch.setattr(matching, "_PATTERN_SECONDS", 0.05)
    with pytest.raises(InputError, match=r"\(a\|aa\)\+\$"):
        found("(a|aa)+$", "a" * 80 + "!", regex=True, partial=partial)


def test_a_pattern_is_not_charged_for_the_time_of_other_threads(monkeypatch):
    monkeypatch.setattr(matching, "_PATTERN_SECONDS", 0.0001)
    monkeypatch.setattr(matching.time, "thread_time", lambda: 0)
    assert found("(a|aa)+$|b", "a" * 22 + "! b", regex=True) == "b"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.one_of(st.characters(), st.sampled_from("12 ,.-$²½^\u0301\u200b\n"))), st.booleans())
def test_any_visible_text_is_found_in_itself(text, loose):
    span = Phrase(text, loose=loose).find(text)
    if fold(text).text:
        assert 0 <= span[0] < span[1] <= len(text)
    else:
        assert span is None
