"""Which of a line's words the page draws. An observation also holds labels that only a screen reader gets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from webwitness.observation.lines import Line
from webwitness.observation.marks import Mark, Parts, plain_text

# The name of one of these is a label that is drawn, or an ARIA label. The observation does not say which.
_LABELLED = (
    *("textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"),
    *("checkbox", "radio", "switch", "progressbar", "meter"),
)


@dataclass(frozen=True)
class Words:
    """Which of an observation's words are read."""

    stand_ins: bool = True
    """Those that may be drawn, or stand for something drawn: a field's label, a picture's description."""
    undrawn: bool = True
    """Other ARIA labels, tooltips and descriptions."""
    values: Mapping[str, str] = field(default_factory=dict)
    """By id, what to read in place of a field's value."""

    def of(self, line: Line) -> list[str]:
        """The text of each cell."""
        if "[" not in line.content or self == ALL:
            return list(map(plain_text, line.cells))
        return [plain_text(tuple(self._parts(cell))) for cell in line.cells]

    def _parts(self, parts: Parts) -> Iterator[str | Mark]:
        for part in parts:
            if isinstance(part, str):
                yield part
            elif part.kind == "hidden" and not self.stand_ins:
                yield " "
            else:
                yield self._mark(part)

    def _mark(self, mark: Mark) -> Mark:
        stands_in = mark.kind == "img" or mark.kind in _LABELLED
        named = mark.kind == "table" or (self.stand_ins if stands_in else self.undrawn)
        kept = {
            "placeholder": self.undrawn or not mark.values,
            **dict.fromkeys(("datetime", "error"), self.stand_ins),
        }
        typed = mark.id in self.values
        return replace(
            mark,
            name=mark.name if named else None,
            values=(self.values[mark.id or ""],) if typed else mark.values,
            details={key: texts for key, texts in mark.details.items() if kept.get(key, self.undrawn)},
            content=tuple(self._parts(mark.content)),
        )


ALL = Words()
DRAWN = Words(stand_ins=False, undrawn=False)
PERHAPS_DRAWN = Words(undrawn=False)
