"""Stored runs: reading, writing, and their folders."""
