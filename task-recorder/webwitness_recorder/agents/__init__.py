"""What chooses the actions: a script, or a model."""
