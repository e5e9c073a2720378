"""Tasks, and reading lists of them."""
