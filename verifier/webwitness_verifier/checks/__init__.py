"""What a rubric's checks find in one state. The judges and the audit share this."""
