"""What counts as a field's own formatting of a text, and what as another text."""

import pytest

from webwitness_recorder.acting.arrival import arrived


@pytest.mark.parametrize(
    ("text", "held", "before"),
    [
        ("5551234567", "(555) 123-4567", ""),
        ("5551234567", "+1 555 123 4567", "+1"),
        ("555-123", "(555) 123-____", ""),
        ("no93 8601", "NO938601", ""),
        ("1234", "$1,234.00", "$0.00"),
        ("1234.5", "1.234,50 €", ""),
        ("-5", "−5", ""),
        ("12", "12 kg", "3 kg"),
        ("7", "07", "0"),
        ("1/3/2026", "01/03/2026", ""),
        ("123456789", "•••-••-6789", ""),
        ("shop.example", "https://shop.example", "https://"),
        ('He said "no"\nand left', "He said “no”\n\nand\xa0left", ""),
        ("", "(___) ___-____", "(555) 123-4567"),
        ("", "0", "12"),
    ],
)
def test_formatting_is_no_loss(text, held, before):
    assert arrived(text, held, before)


@pytest.mark.parametrize(
    ("text", "held", "before"),
    [
        ("SPRING2027", "SPRING", ""),
        ("12.5", "125", ""),
        ("12,5", "125", ""),
        ("12.55", "12.5", ""),
        ("-5", "5", ""),
        ("5", "15", ""),
        ("150", "100", ""),
        ("5", "50", ""),
        ("Tromsø", "Troms", ""),
        ("O'Brien", "OBrien", ""),
        ("ada@shop.example", "adashopexample", ""),
        ("Oslo", "BergenOslo", "Bergen"),
        ("Oslo", "OOslo", ""),
        ("f(x", "f(x)", ""),
        ("Oslo", "", ""),
        ("", "Bergen", "Bergen"),
    ],
)
def test_a_text_that_was_cut_or_changed_did_not_arrive(text, held, before):
    assert not arrived(text, held, before)
