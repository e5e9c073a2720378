"""Ranking a run's passages by how near they stand to the words of a query."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from webwitness_verifier.checks.folding import fold
from webwitness_verifier.judges.model.pages import Page, RankedPassage

Scores = dict[RankedPassage, float]

_IDS_AND_TARGETS = re.compile(r"\[[a-z]*\d+\b|\]\((?:[^)\\]|\\.)*\)")
_WORD = re.compile(r"\w+(?:[.,:-]\w+)*")
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af]+")
_STEM = 5
# A fact tends to follow the words that name it, so a word reaches further down than up.
_REACH_DOWN = 0.85
_REACH_UP = 0.6
_ELSEWHERE = 0.7
"""What a word is worth on a line's heading or beside it, against on the line itself."""


class Index:
    def __init__(self, pages: Sequence[Page]) -> None:
        passages = {place.passage for page in pages for place in page.places}
        terms = {passage: _terms(_IDS_AND_TARGETS.sub(" ", passage.text)) for passage in passages}
        counts = Counter(term for own in terms.values() for term in own)
        self._rarity = {term: math.log(1 + len(passages) / count) ** 2 for term, count in counts.items()}
        # A page that has only scrolled ranks as it did before.
        self._pages = [
            _PageIndex(page, terms)
            for page in pages
            if not page.base or any(place.passage.state == page.state for place in page.places)
        ]

    def scores(self, query: str) -> Scores:
        """Of every passage that is near a word of the query."""
        weights = {term: self._rarity[term] for term in sorted(_terms(query)) if term in self._rarity}
        scores: Scores = {}
        for index in self._pages:
            total = np.zeros(len(index.page.places))
            for term, weight in weights.items():
                total += weight * index.nearness(term)
            for place, score in zip(index.page.places, total.tolist(), strict=True):
                if score > scores.get(place.passage, 0.01):
                    scores[place.passage] = score
        return scores


class _PageIndex:
    def __init__(self, page: Page, terms: dict[RankedPassage, set[str]]) -> None:
        self.page = page
        self._at: dict[str, list[int]] = defaultdict(list)
        self._children: dict[int, list[int]] = defaultdict(list)
        for index, place in enumerate(page.places):
            for term in terms[place.passage]:
                self._at[term].append(index)
            for parent in page.parents[index]:
                self._children[parent].append(index)

    def nearness(self, term: str) -> NDArray[np.float64] | float:
        if term not in self._at:
            return 0.0
        at = np.array([-np.inf, *self._at[term], np.inf])
        here = np.arange(len(self.page.places))
        after = np.searchsorted(at, here)
        near: NDArray[np.float64] = np.maximum(
            _REACH_DOWN ** (here - at[after - 1]), _REACH_UP ** (at[after] - here)
        )
        under = [child for index in self._at[term] for child in self._children.get(index, ())]
        near[under] = np.maximum(near[under], _REACH_DOWN)
        near *= _ELSEWHERE
        near[self._at[term]] = 1
        return near


def _terms(text: str) -> set[str]:
    """Whole names and numbers, the stems of their parts, and character pairs in unspaced scripts."""
    text = text.lower() if text.isascii() else " ".join(fold(word).text for word in text.split())
    terms = {run[start : start + 2] for run in _UNSPACED.findall(text) for start in range(len(run))}
    for word in _WORD.findall(_UNSPACED.sub(" ", text)):
        terms.add(word)
        terms.update(part.removesuffix("s")[:_STEM] for part in re.findall(r"[^\W\d_]{2,}", word))
        if word[0].isdigit():
            terms.add(re.sub(r",|[^\W\d]+$", "", word))
    return terms
