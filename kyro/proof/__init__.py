"""The user's code: what changed in it, and running its checks."""
