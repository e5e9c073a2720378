"""A check, as a rubric states it. What its fields mean is up to its kind."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from webwitness_verifier.checks.matching import Phrase

if TYPE_CHECKING:
    from webwitness_verifier.checks.kinds.kind import Kind


@dataclass(frozen=True)
class Check:
    """One fact that helps to settle a criterion."""

    kind: str
    text: str | None = None
    regex: str | None = None
    near: str | None = None
    label: str | None = None
    state: str | None = None
    value: str | None = None
    row: str | None = None
    column: str | None = None
    when: Literal["any", "final", "last"] | None = None
    """Unless given, its kind's own. `last` is the last state that shows the check's subject."""
    absent: bool = False

    def __post_init__(self) -> None:
        if self.when is None:
            object.__setattr__(self, "when", self.rules.when)

    @property
    def rules(self) -> "Kind":
        # The kinds are written in terms of this class.
        from webwitness_verifier.checks.kinds.table import KINDS

        return KINDS[self.kind]

    def phrase(self, loose: bool = False) -> Phrase:
        """What is looked for: the text, the control's value or the regular expression."""
        return Phrase(self.regex or self.text or self.value or "", self.regex is not None, loose)

    @property
    def has_value(self) -> bool:
        return self.value is not None or self.regex is not None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        return self.rules.words(self)
