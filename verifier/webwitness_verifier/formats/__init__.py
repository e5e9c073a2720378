"""Other tools' runs, in and out."""
