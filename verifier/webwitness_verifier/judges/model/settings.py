"""What a user can choose about the model judge."""

from dataclasses import dataclass
from typing import Literal

from webwitness.errors import InputError

_SMALLEST_CONTEXT = 4000


@dataclass(frozen=True, kw_only=True)
class JudgeSettings:
    """How a model judge works. The local judge has no settings."""

    profile: Literal["lean", "faithful"] = "lean"
    votes: int = 1
    context_tokens: int = 100_000
    """The most input tokens in one request. Evidence that does not fit is split."""

    def __post_init__(self) -> None:
        if self.profile not in ("lean", "faithful"):
            raise InputError(f"the profile must be 'lean' or 'faithful', not {self.profile!r}")
        if not isinstance(self.votes, int) or self.votes < 1 or self.votes % 2 == 0:
            raise InputError(f"votes must be an odd number, so that there is a majority, not {self.votes!r}")
        if self.context_tokens < _SMALLEST_CONTEXT:
            raise InputError(
                f"the context must be at least {_SMALLEST_CONTEXT} tokens for the prompts to fit"
            )
