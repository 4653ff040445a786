"""SHA-256 digests, in the canonical form that the file format defines."""

import json


def sha256(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def canonical(value: object) -> bytes:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False)
    return text.encode(errors="surrogatepass")


def canonical_object(members: dict[str, bytes]) -> bytes:
    """Build a canonical JSON object from values that are already in canonical form."""
    return b"{%s}" % b",".join(b"%s:%s" % (canonical(name), members[name]) for name in sorted(members))


def digest(value: object) -> str:
    return sha256(canonical(value))


def new_uid(record: object) -> str:
    """Return the `uid` for a new record, which still identifies it after a merge has changed its id."""
    return digest(record)[:8]


def as_written(content: bytes) -> bytes:
    """Remove the byte-order mark and the CRLF line endings that an editor or a checkout may have added."""
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
