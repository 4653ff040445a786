"""What `-v` reports. Any layer may call `note`, which costs nothing while nobody listens."""

import os
import time
from collections.abc import Callable
from typing import Any

listeners: list[Callable[[str, dict[str, object]], None]] = []
# The values of plugins' settings by name. One that is named like a secret is masked, as a variable's is.
setting_values: dict[str, str] = {}


def note(event: str, **facts: object) -> None:
    for listen in listeners:
        listen(event, facts)


def milliseconds_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)


def mask(value: Any) -> Any:
    """The text, or each text within the JSON, with its secrets hidden."""
    from kyro.domain.masking import masked

    if isinstance(value, dict):
        return {key: mask(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mask(item) for item in value]
    return masked(value, {**os.environ, **setting_values}) if isinstance(value, str) else value
