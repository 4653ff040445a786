"""Find what changed in the user's code, and run its checks."""
