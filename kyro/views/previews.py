"""Put a change's message into the conditional, for a preview."""

import re

# From the verb of a message, as the trace holds it, to the words of its preview.
VERBS = {
    "Added": "Would add",
    "Disabled": "Would disable",
    "Enabled": "Would enable",
    "Forgot": "Would forget",
    "Imported": "Would import",
    "Learned": "Would learn",
    "Logged": "Would log",
    "Made": "Would make",
    "Merged": "Would merge",
    "Planned": "Would plan",
    "Recorded": "Would record",
    "Removed": "Would remove",
    "Repaired": "Would repair",
    "Resumed": "Would resume",
    "Retired": "Would retire",
    "Set": "Would set",
    "Started": "Would start",
    "Updated": "Would update",
    "closed": "would close",
    "delivers": "would deliver",
    "failed": "would fail",
    "is": "would be",
    "is now": "would become",
    "now tolerates": "would tolerate",
    "passed": "would pass",
    "replaces": "would replace",
    "supersedes": "would supersede",
}
FIRST_VERB = rf"(?<!\S)(?:{'|'.join(sorted(VERBS, key=len, reverse=True))})(?![\w-])"


def conditional(clause: str) -> str:
    """Change the first verb alone, since the user's own words may follow it."""
    return re.sub(FIRST_VERB, lambda verb: VERBS[verb[0]], clause, count=1)
