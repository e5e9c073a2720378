"""Checks against an observation."""
