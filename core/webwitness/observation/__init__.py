"""Reading an observation: its lines, their marks, and the views derived from it."""
