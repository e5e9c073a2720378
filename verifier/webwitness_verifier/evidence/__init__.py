"""What a judge is given."""
