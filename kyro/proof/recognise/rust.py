"""Find the test and lint commands of a Cargo crate or workspace."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from kyro.proof.recognise.files import Files, has, table
from kyro.proof.recognise.found import Found, reached

MANIFESTS = r"Cargo\.toml"
DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


def commands(files: Files, folder: Path) -> Iterator[Found]:
    if not has(folder, "Cargo.toml"):
        return
    # Where the workspace's root is also a crate, Cargo would otherwise test that crate alone.
    flag = " --workspace" if "workspace" in files.toml(folder / "Cargo.toml") else ""
    needs = [place for place in reached(folder, lambda crate: _uses(files, crate)) if not place.is_relative_to(folder)]
    yield Found("test", f"cargo test{flag}", folder, needs)
    yield Found("lint", f"cargo clippy{flag}", folder, needs, lacks=None if _has_clippy() else "clippy")


def _uses(files: Files, crate: Path) -> list[Path]:
    manifest = files.toml(crate / "Cargo.toml")
    tables = [table(part, key) for part in (manifest, table(manifest, "workspace")) for key in DEPENDENCIES]
    return files.inside(crate, (table(source).get("path") for sources in tables for source in sources.values()))


def _has_clippy() -> bool:
    clippy, rustup = shutil.which("cargo-clippy"), shutil.which("rustup")
    if clippy and rustup and Path(clippy).samefile(rustup):
        # rustup puts this name on the path whether or not the component is installed.
        home = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
        return any(home.glob("toolchains/*/bin/cargo-clippy*"))
    return bool(clippy)
