"""Other tools' agents, tasks and browsers."""
