"""A task's own pages, with a JSON store that they write to and checks that grade it."""
