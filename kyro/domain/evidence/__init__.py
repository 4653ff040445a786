"""The rules for a task's evidence: which checks run, which files belong to it, and what grade it gets."""
