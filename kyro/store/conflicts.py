"""Git's conflict markers in a file."""

import re
from difflib import SequenceMatcher

# A side ends at the next marker of any kind, so a hunk that is never closed is not searched to the end of the file.
SIDE = rb"((?:(?!<{7}|\|{7}|={7}\r?\n|>{7}).*\n)*+)"
HUNK = rb"(?m)^<{7}.*\n" + SIDE + rb"(?:\|{7}.*\n" + SIDE + rb")?={7}\r?\n" + SIDE + rb">{7}.*\n?"


def marked(ours: bytes, theirs: bytes) -> bytes:
    """Join two versions with conflict markers around each difference, so that it cannot pass for valid state."""
    mine, yours = (text.rstrip(b"\n").split(b"\n") for text in (ours, theirs))
    lines = []
    for kind, start, end, their_start, their_end in SequenceMatcher(None, mine, yours).get_opcodes():
        other = [b"=======", *yours[their_start:their_end], b">>>>>>> theirs"]
        lines += mine[start:end] if kind == "equal" else [b"<<<<<<< ours", *mine[start:end], *other]
    return b"\n".join(lines) + b"\n"


def unmarked(text: bytes) -> tuple[bytes | None, bytes, bytes]:
    """Split text with conflict markers into base, ours and theirs. The base is None unless every hunk shows it."""
    has_base = all(hunk[2] is not None for hunk in re.finditer(HUNK, text))
    return re.sub(HUNK, rb"\2", text) if has_base else None, re.sub(HUNK, rb"\1", text), re.sub(HUNK, rb"\3", text)
