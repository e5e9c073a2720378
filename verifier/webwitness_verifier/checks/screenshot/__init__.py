"""Checks against what OCR read in a screenshot."""
