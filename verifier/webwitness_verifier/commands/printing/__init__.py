"""What the verifier's commands show in the terminal."""
