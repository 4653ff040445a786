"""The rules. Pure: no files, clock, git or printing."""
