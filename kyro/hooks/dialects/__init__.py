"""How a host describes an event, and how it wants the answer.

Kyro's hooks use Claude Code's terms. The module that `--from` names translates, and has these names:

- `read(event, payload)` returns the payload as Claude Code would send it.
- `write(event, reply)` returns what to print, or None.
- `CAN_ASK` says whether the host can put a tool call to its user.
- `REMINDS_AT` is the event that carries the greeting after a PreCompact, for a host that starts no session then.
"""
