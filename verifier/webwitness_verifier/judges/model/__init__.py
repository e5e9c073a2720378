"""The model judge. docs/judges.md describes its stages."""
