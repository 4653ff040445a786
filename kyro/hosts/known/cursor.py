"""Cursor."""

from kyro.hosts.host import Host

HOST = Host("cursor", "Cursor", start="the skill kyro-forge", signs=(".cursor",), needs=("standard",))
