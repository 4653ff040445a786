"""The bundled importers, and which importer a path is for."""

from collections.abc import Sequence
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.text import listing
from kyro.importers import backlog_md, beads, document, kiro, openspec, speckit, taskmaster
from kyro.importers.backlog import Importer
from kyro.importers.files import ambiguous

IMPORTERS = (
    speckit.IMPORTER,
    openspec.IMPORTER,
    taskmaster.IMPORTER,
    backlog_md.IMPORTER,
    beads.IMPORTER,
    kiro.IMPORTER,
)


def importer_for(path: Path, importers: Sequence[Importer]) -> Importer:
    """Text that no tool claims is a plain document."""
    claiming = [importer for importer in importers if importer.detect(path)]
    if len(claiming) > 1 and path.is_dir():
        folders = [folder for folder in sorted(path.glob("*/")) if any(one.detect(folder) for one in claiming)]
        if len(folders) > 1:
            raise ambiguous(f"backlogs ({listing(importer.name for importer in claiming)})", folders)
    if claiming:
        return claiming[0]
    if document.IMPORTER.detect(path):
        return document.IMPORTER
    if not path.exists():
        raise invalid(f"there is no file or folder {path.name}", "check the path")
    formats = listing((importer.name for importer in importers), 50)
    raise invalid(f"{path.name} holds nothing to import", f"name a Markdown or text file, or a backlog of: {formats}")
