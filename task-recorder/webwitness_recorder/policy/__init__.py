"""What a task allows, what stays secret, and when the site is to blame."""
