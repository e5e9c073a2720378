"""Verifying a folder of runs."""
