"""What an agent can ask for: the table of actions, and the dialects that translate into it."""
