"""Whether a folder is the top of a git repository. The hooks ask this, so it imports only `os`."""

import os


def is_top_of_repository(folder: str | os.PathLike[str]) -> bool:
    """A damaged repository counts. An empty `.git`, which Codex's sandbox can leave in /tmp, does not."""
    place = os.path.join(folder, ".git")
    return os.path.isfile(place) or os.path.exists(os.path.join(place, "objects"))
