"""Text that is safe to send to a terminal."""

import re

# State and check output are untrusted: neither may move the cursor, retitle the window or reorder a line.
UNPRINTABLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
REORDERING = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def printable(text: str) -> str:
    plain = re.sub(UNPRINTABLE, "", text)
    return plain if plain.isascii() else plain.translate(REORDERING)
