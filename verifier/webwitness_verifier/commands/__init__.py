"""The verifier's commands. They import what they need only when they run."""
