"""Read text files and their YAML front matter, with limits on size."""

import re
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.store.jsonfile import read_bytes

FRONT_MATTER = r"(?ms)\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)"
MAX_YAML_CHARACTERS = 64_000
MAX_YAML_DEPTH = 20


def read_text(path: Path, name: str, most_bytes: int) -> str:
    """Read a UTF-8 file of limited size, and turn every line ending into a line feed."""
    data = read_bytes(path, name)
    if len(data) > most_bytes:
        raise invalid(f"{name} is larger than {most_bytes >> 20} MB", "split it")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise invalid(f"{name}: line {line} is not UTF-8", "save the file as UTF-8") from None
    if "\0" in text:
        raise invalid(f"{name} is not UTF-8 text", "save the file as UTF-8")
    return re.sub(r"\r\n?", "\n", text)


def split_front_matter(text: str) -> tuple[str, str] | None:
    """Split text into its YAML front matter and its body, or return None. The YAML keeps its line numbers."""
    parts = re.fullmatch(FRONT_MATTER, text)
    return (f"\n{parts[1]}", parts[2]) if parts else None


def yaml_fields(text: str, name: str, remedy: str) -> Json:
    """Parse a YAML map, with its keys in lower case. Numbers stay text, so that the id 4.10 differs from 4.1."""
    import yaml

    if len(text) > MAX_YAML_CHARACTERS:
        raise invalid(f"{name} has more than {MAX_YAML_CHARACTERS} characters of YAML", "move long text into the body")
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > MAX_YAML_DEPTH:
                raise invalid(f"{name} has a YAML alias, or nests deeper than {MAX_YAML_DEPTH}", "write its values out")
        fields = yaml.load(text, loader) or {}
    except yaml.YAMLError as error:
        raise invalid(f"{name} is not valid YAML: {' '.join(str(error).split())}", remedy) from None
    if not isinstance(fields, dict):
        raise invalid(f"{name} must hold YAML keys and values", remedy)
    return {key.lower(): value for key, value in fields.items()}
