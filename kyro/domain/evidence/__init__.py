"""What evidence holds: checks, whose files are whose, and grades."""
