"""Spec Kit: one feature's `spec.md` and `tasks.md`."""

import re
from pathlib import Path

from kyro.importers.backlog import Backlog, Importer
from kyro.importers.files import child, only, read_text
from kyro.importers.source import left_out, read_source, unread_files
from kyro.importers.speckit_spec import read_spec
from kyro.importers.speckit_tasks import read_tasks

SIGNS = {
    "spec.md": r"(?im)^#+ +Feature Specification|^[-*+] +\*\*SC-\d+\*\*",
    "tasks.md": r"(?im)^[ \t]*(?:[-*+] +\[.?\]|#+(?: +\[.?\])?) +[*\[]{0,3}T\d+",
}
# A translated title has a translated label.
LABEL = r"Feature Specification|Tasks|[^\x00-\x7f]{1,12}"


def _features(path: Path) -> list[Path]:
    if path.is_file():
        return [path.parent] if path.name.lower() in SIGNS and _is_feature(path.parent) else []
    if _is_feature(path):
        return [path]
    return sorted(filter(_is_feature, (path if path.name.lower() == "specs" else child(path, "specs")).glob("*/")))


def _is_feature(folder: Path) -> bool:
    files = ((child(folder, name), sign) for name, sign in SIGNS.items())
    return any(re.search(sign, read_text(file)) for file, sign in files if file.is_file())


def _read(path: Path) -> Backlog:
    folder = only("Spec Kit features", _features(path))
    spec, tasks = (read_source(folder, name) for name in SIGNS)
    title = (spec if spec.blocks else tasks).take_title(LABEL) or folder.name
    backlog = Backlog(folder.name, folder, title, is_renumbered=True)
    read_tasks(tasks, backlog, read_spec(spec, backlog))
    backlog.notes += [*unread_files(folder, [spec.name, tasks.name]), *left_out([spec, tasks])]
    return backlog


IMPORTER = Importer("speckit", lambda path: bool(_features(path)), _read)
