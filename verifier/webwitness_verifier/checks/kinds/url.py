"""`url`: the page's address holds some text."""

import re
from urllib.parse import unquote, unquote_plus

from webwitness_verifier.checks.check import Check
from webwitness_verifier.checks.dom.reading import DomReading
from webwitness_verifier.checks.kinds.kind import Kind
from webwitness_verifier.checks.masks import may_hide
from webwitness_verifier.checks.matching import Phrase
from webwitness_verifier.checks.screenshot.reading import ScreenshotReading
from webwitness_verifier.checks.sightings import Sighting, quoted


class UrlKind(Kind):
    source = "address"
    is_words = False

    def words(self, check: Check) -> str:
        return f"{check.phrase()} in the address"

    def in_dom(self, reading: DomReading, check: Check) -> Sighting:
        phrase = check.phrase()
        for url, citation in reading.header("url"):
            if masked_in_address(url, phrase):
                return Sighting.behind_mask(citation)
            return Sighting(
                in_address(url, phrase), (citation,), f"the address is {quoted(url, (len(url), len(url)))}"
            )
        return Sighting(None, note=f"state {reading.state} has no address")

    def in_screenshot(self, reading: ScreenshotReading, check: Check) -> Sighting:
        return Sighting(None, note="a screenshot does not show the address")


def in_address(url: str, phrase: Phrase) -> bool:
    # In a path, `_` beside a number parts a name from its id: `/blue-mug_28/`.
    path = re.split(r"[?#]", unquote(url))[0]
    parted = re.sub(r"(?<=[^\W\d])_(?=\d)|(?<=\d)_(?=[^\W\d])", "/", path)
    # An encoded mask is a mask too.
    plain = re.sub("(?i)%E2%80%A2", "•", url)
    return any(phrase.find(form) for form in (plain, unquote(url), unquote_plus(url), parted))


def masked_in_address(url: str, phrase: Phrase) -> bool:
    forms = (unquote(url), unquote_plus(url))
    return not in_address(url, phrase) and any(may_hide(form, phrase, address=True) for form in forms)
