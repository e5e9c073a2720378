"""Seeded pages and checks whose truth follows from how each page was built."""
