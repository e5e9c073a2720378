"""Which quotes hold."""

from pathlib import Path

import pytest

from tests.support.cases import observation
from webwitness.files.disk import sha256
from webwitness_verifier.evidence.arms import Screenshot
from webwitness_verifier.judges.model.quotes import DomQuotes, QuoteError, ScreenQuotes

PAGE = observation(
    """# Fares to Tromsø
[1 textbox "To" = "Oslo"] [2 checkbox "Nonstop" unchecked]
[table]
|= Flight | Fare
| [4: Flight 88](/flights/88) | [struck: $499] $412
| Flight 92 | $380 \\[est.\\]
- Hotel Bristol
  Free cancellation [hidden: Order placed]
東京の天気は晴れ""",
    header='event: toast "Search saved"\n',
)


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("FARES  to tromsø", 6),
        ('[2 checkbox "Nonstop" unchecked]', 7),
        ('"To" = "Oslo"', 7),
        ("Flight 88 | $412", 10),
        ("Flight 88 $412", 10),
        ("Flight 88 | [struck: $499] $412", 10),
        ("| [4: Flight 88](/flights/88) | [struck: $499] $412", 10),
        ("[struck: $499]", 10),
        ("[4: Flight 88] | [struck: $499] $412", 10),
        ("Nonstop unchecked", 7),
        ("$380 [est.]", 11),
        ("Hotel Bristol\nFree cancellation", 12),
        ("天気は晴れ", 14),
        ("Search saved", 3),
        ("shop.test/fares", 1),
    ],
)
def test_a_quote_holds_with_its_markup_or_without(quote, line):
    citation = DomQuotes(0, PAGE, True).check(quote)
    assert citation.line == line
    assert citation.quote in PAGE.text.split("\n")[line - 1]


@pytest.mark.parametrize(
    ("quote", "why"),
    [
        ("$41", "not in that state"),
        ('"Nonstop" checked', "not in that state"),
        ("checked", "not in that state"),
        ("Flight 88 | $380", "not in that state"),
        ("Flight 88\nFree cancellation", "not in that state"),
        ("$499", "struck through"),
        ("[$499]", "struck through"),
        ("Order placed", "hidden"),
        ("[12 lines left out]", "not in that state"),
        (" | ", "no words"),
        ("a" * 3000, "longer than"),
    ],
)
def test_a_quote_that_the_page_does_not_say_fails(quote, why):
    with pytest.raises(QuoteError, match=why):
        DomQuotes(0, PAGE, True).check(quote)


def test_a_screenshots_quote_is_checked_by_ocr(fares):
    data = fares[1].screenshot
    quotes = ScreenQuotes(1, Screenshot(Path("screenshot.png"), data, sha256(data)))
    for quote in ("Nonstop", "Flight 92 | $380", "Flight 88 $499 $412", "Seats are asigned at the gate"):
        x, y, width, height = quotes.check(quote).box
        assert 0 <= x < x + width <= 480 and 0 <= y < y + height <= 260 and height < 50
    for quote in (
        "Flight 92 $381",
        "Flight 88 $380",
        "$499",
        "Bags cost $35",
        "Seats are not assigned at the gate",
    ):
        with pytest.raises(QuoteError):
            quotes.check(quote)
