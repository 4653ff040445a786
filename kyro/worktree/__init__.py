"""The code under work: git, checks and fingerprints."""
