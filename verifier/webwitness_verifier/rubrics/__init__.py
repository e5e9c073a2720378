"""Rubrics: reading, freezing, drafting and importing them."""
