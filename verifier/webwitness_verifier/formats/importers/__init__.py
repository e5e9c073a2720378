"""Reading other tools' runs. docs/formats.md lists the formats."""
