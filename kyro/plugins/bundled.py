"""Kyro's built-in gates, scanners, importers, back ends and runners, as plugin hooks that need no pluggy to call."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kyro.plugins.api import Backend, Gate, Importer, Runner, Scanner


def kyro_gates() -> Iterable["Gate"]:
    from kyro.gates.registry import GATES

    return GATES.values()


def kyro_scanners() -> Iterable["Scanner"]:
    from kyro.scanning.scan import scan
    from kyro.scanning.scanner import Scanner

    return [Scanner("secrets-and-leftovers", scan)]


def kyro_importers() -> Iterable["Importer"]:
    from kyro.importers.registry import IMPORTERS

    return IMPORTERS


def kyro_backends() -> Iterable["Backend"]:
    from kyro.memory.search import TEXT

    return [TEXT]


def kyro_runners() -> Iterable["Runner"]:
    from kyro.hosts.runners.registry import RUNNERS

    return RUNNERS
