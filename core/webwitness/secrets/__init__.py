"""What counts as a secret, and masking it in text."""
