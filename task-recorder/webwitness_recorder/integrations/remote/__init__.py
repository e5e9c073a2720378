"""Sending tasks to a hosted agent: Browser Use Cloud, API v3."""
