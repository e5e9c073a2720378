"""Reading other tools' runs. docs/formats.md describes each format."""
