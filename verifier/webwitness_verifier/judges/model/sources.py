"""What each format offers the model judge. This is the only place in which the arms differ."""

import math
from collections.abc import Mapping, Sequence
from typing import Protocol, cast

from webwitness.models import estimate_tokens
from webwitness.observation.lines import Observation
from webwitness_verifier.checks.dom.masks import has_masks
from webwitness_verifier.evidence.arms import Case, Evidence, Screenshot
from webwitness_verifier.judges.model.excerpts import Excerpts
from webwitness_verifier.judges.model.exhibits import Exhibit, pictures
from webwitness_verifier.judges.model.quotes import DomQuotes, ScreenQuotes
from webwitness_verifier.rubrics.reading import Rubric

# The lean profile shows this many tokens and a third of the pages', up to the most.
_BASE_TOKENS = 2500
_MOST_TOKENS = 30_000
_PREVIEW_TOKENS_PER_STATE = 250
_SEARCH_TOKENS = 3000


class Source(Protocol):
    def whole(self, state: int) -> list[Exhibit]: ...

    def previews(self, states: Sequence[int]) -> list[Exhibit]:
        """Enough to rate the states by."""

    def condensed(self, states: Sequence[int]) -> list[Exhibit]:
        """Enough to judge by, with nothing said twice."""

    def search(self, words: Sequence[str]) -> list[Exhibit]:
        """What `condensed` left out and holds any of the words."""

    def rest(self, read: Sequence[int]) -> list[Exhibit]:
        """All that was left out when those states were read. Nothing, if nothing was."""

    def has_masks(self) -> bool: ...

    def left_out_lines(self) -> Mapping[int, Sequence[tuple[int, int]]]: ...

    def quotes(self, state: int) -> DomQuotes | ScreenQuotes: ...


def open_source(case: Case, rubric: Rubric, evidence: Evidence) -> Source:
    return _Dom(case, rubric, evidence) if evidence.arm == "dom" else _Screenshots(evidence)


class _Screenshots:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def whole(self, state: int) -> list[Exhibit]:
        return pictures(state, self._read(state))

    def previews(self, states: Sequence[int]) -> list[Exhibit]:
        return self._distinct(states, preview=True)

    def condensed(self, states: Sequence[int]) -> list[Exhibit]:
        return self._distinct(states, preview=False)

    def search(self, words: Sequence[str]) -> list[Exhibit]:
        return []

    def rest(self, read: Sequence[int]) -> list[Exhibit]:
        return self.condensed(sorted(set(self._evidence.hashes) - set(read)))

    def has_masks(self) -> bool:
        return any(self._read(state).painted for state in self._evidence.hashes)

    def left_out_lines(self) -> Mapping[int, Sequence[tuple[int, int]]]:
        return {}

    def quotes(self, state: int) -> ScreenQuotes:
        return ScreenQuotes(state, self._read(state))

    def _distinct(self, states: Sequence[int], preview: bool) -> list[Exhibit]:
        first: dict[str, int] = {}
        exhibits = []
        for state in states:
            earlier = first.setdefault(self._evidence.hashes[state], state)
            if earlier == state:
                exhibits += pictures(state, self._read(state), preview)
            else:
                exhibits.append(Exhibit(state, same_as=earlier))
        return exhibits

    def _read(self, state: int) -> Screenshot:
        return cast(Screenshot, self._evidence.read(state))


class _Dom:
    def __init__(self, case: Case, rubric: Rubric, evidence: Evidence) -> None:
        self._case = case
        self._rubric = rubric
        self._evidence = evidence
        self._excerpts = Excerpts({})

    def whole(self, state: int) -> list[Exhibit]:
        return [Exhibit(state, self._read(state).text.rstrip("\n") or "(empty)")]

    def previews(self, states: Sequence[int]) -> list[Exhibit]:
        excerpts = Excerpts({state: self._read(state) for state in states})
        budget = _PREVIEW_TOKENS_PER_STATE * len(states)
        return _exhibits(excerpts.relevant(self._case, self._rubric, budget))

    def condensed(self, states: Sequence[int]) -> list[Exhibit]:
        observations = {state: self._read(state) for state in states}
        total = sum(estimate_tokens(observation.text) for observation in observations.values())
        self._excerpts = Excerpts(observations)
        budget = min(_BASE_TOKENS + total // 3, _MOST_TOKENS)
        return _exhibits(self._excerpts.relevant(self._case, self._rubric, budget))

    def search(self, words: Sequence[str]) -> list[Exhibit]:
        return _exhibits(self._excerpts.search(words, _SEARCH_TOKENS))

    def rest(self, read: Sequence[int]) -> list[Exhibit]:
        """With what was shown, since a line means little without those around it."""
        if set(read) == set(self._evidence.hashes) and not self.left_out_lines():
            return []
        self._excerpts = Excerpts({state: self._read(state) for state in sorted(self._evidence.hashes)})
        return _exhibits(self._excerpts.relevant(self._case, self._rubric, math.inf))

    def has_masks(self) -> bool:
        return any(has_masks(self._read(state).text) for state in self._evidence.hashes)

    def left_out_lines(self) -> Mapping[int, Sequence[tuple[int, int]]]:
        return self._excerpts.left_out()

    def quotes(self, state: int) -> DomQuotes:
        return DomQuotes(state, self._read(state), self._evidence.scope == "page")

    def _read(self, state: int) -> Observation:
        return cast(Observation, self._evidence.read(state))


def _exhibits(texts: Mapping[int, str]) -> list[Exhibit]:
    return [Exhibit(state, text.strip("\n") or "(empty)") for state, text in texts.items()]
