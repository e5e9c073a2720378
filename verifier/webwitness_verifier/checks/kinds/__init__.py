"""One file for each kind of check. A new one also needs a line in table.py, and its fields in the schema."""
