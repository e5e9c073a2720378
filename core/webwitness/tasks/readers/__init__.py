"""Lists that people write (tasks, ids, labels), in whatever form they were saved."""
