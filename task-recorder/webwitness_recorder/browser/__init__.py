"""Chromium: finding it, starting it, and one task's tabs."""
