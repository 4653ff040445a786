"""Kyro inside Claude Code, Copilot and other hosts."""
