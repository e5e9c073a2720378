"""The page itself, as the reference HTML and the layout have it."""
