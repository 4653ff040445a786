"""Gemini CLI."""

from kyro.hosts.host import Host

HOST = Host("gemini", "Gemini CLI", start="the skill kyro-forge", signs=(".gemini", "GEMINI.md"), needs=("standard",))
