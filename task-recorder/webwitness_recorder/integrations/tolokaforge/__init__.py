"""Checking and serving Tolokaforge's tasks."""
