"""Recording an agent that someone else runs. Nothing here acts on a page."""
