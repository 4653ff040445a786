import argparse
from contextlib import suppress
from typing import Any

from kyro.catalogue.command import Command, argument, choice, value, values
from kyro.domain.gating import MODES
from kyro.verbs import gates
from kyro.verbs.session import Answer, Session
from kyro.views.gates import gate_text


def share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (parsed := float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)) <= 1:
            return parsed
    raise argparse.ArgumentTypeError(f"must be from 0 to 1, such as 0.8 or 80%, not {text!r}")


def gate(session: Session, name: str | None = None, **settings: Any) -> Answer:
    """Run the quality gates, or change one's settings."""
    return gates.configure(session, name, **settings) if settings else gates.run(session, name)


COMMANDS = {
    "gate": Command(
        gate,
        gate_text,
        [
            argument("name", "NAME", "one gate; default: all", optional=True),
            choice("--mode", MODES, "set what happens when it fails"),
            value("--threshold", "set the share that it needs; default: 0.7", metavar="SHARE", type=share),
            values("--forbid-dependency", "a package that no work may add", "dependencies", "PACKAGE"),
            values("--forbid-path", "files that no work may write", "paths", "GLOB"),
            values("--permit", "a package or pattern to forbid no longer", "permitted"),
        ],
        writes=True,
        example="kyro gate coverage --mode block --threshold 0.8",
    ),
}
