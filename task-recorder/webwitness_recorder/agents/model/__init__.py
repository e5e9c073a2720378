"""The agent that a model drives: one agent, whose mode sets what it sees and how it acts."""
