"""Finding and opening the report files that a check writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kyro.store.stamps import signature

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_MEGABYTES = 100


def versions(root: Path, patterns: Sequence[str]) -> dict[Path, str]:
    """Map each report file to its signature, which changes when the file is written, even with the same content."""
    return {path: signature(path.stat()) for pattern in patterns for path in matching(root, pattern)}


def matching(root: Path, pattern: str) -> list[Path]:
    return sorted(path for path in root.glob(pattern.replace("\\", "/")) if path.is_file())


def content(path: Path) -> bytes:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise ValueError(f"it is larger than {MAX_MEGABYTES} MB")
    return path.read_bytes()


def parse_xml(data: bytes) -> "Element":
    from defusedxml.ElementTree import fromstring

    return fromstring(data)
