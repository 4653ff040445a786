"""How a host describes an event, and how it wants the answer.

Kyro's hooks think in Claude Code's terms. The module named by `--from` translates, with three names: `CAN_ASK`,
`read(event, payload)`, which returns the payload as Claude Code would send it, and `write(event, reply)`, which returns
what to print, or None.
"""
