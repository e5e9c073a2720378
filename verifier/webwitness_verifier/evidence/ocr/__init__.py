"""Reading screenshots: their text, how it is drawn, and the boxes around it."""
