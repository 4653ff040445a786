"""Kyro's rules, as pure code that uses no files, clock, git or printing."""
