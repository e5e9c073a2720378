"""Values for CSV files, which a spreadsheet must not take for formulas."""

import re

# Spreadsheets skip leading space before a formula, and some read the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def as_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
