"""Find the test command of a Maven or Gradle build. One command covers all its modules."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from kyro.proof.recognise.files import Files, has
from kyro.proof.recognise.found import Found

MAVEN_MANIFESTS = r"pom\.xml"
GRADLE_MANIFESTS = r"(build|settings)\.gradle(\.kts)?"


def maven_commands(files: Files, folder: Path) -> Iterator[Found]:
    if has(folder, "pom.xml"):
        yield Found("test", f"{_program(files, folder, 'mvnw', '.cmd') or 'mvn'} -B test", folder)


def gradle_commands(files: Files, folder: Path) -> Iterator[Found]:
    # React Native, Capacitor and Flutter generate this build, and it needs the Android SDK.
    if folder != files.root and folder.name == "android" and has(folder.parent, "package.json", "pubspec.yaml"):
        return
    if has(folder, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        yield Found("test", f"{_program(files, folder, 'gradlew', '.bat') or 'gradle'} test", folder)


def _program(files: Files, folder: Path, wrapper: str, windows_ending: str) -> str | None:
    """Return the command for the nearest wrapper script, such as `./mvnw`, or None if there is none."""
    on_windows = sys.platform == "win32"
    for place in files.upwards(folder):
        if has(place, wrapper + windows_ending if on_windows else wrapper):
            path = os.path.relpath(place / wrapper, folder)
            if on_windows:
                return path
            path = f"./{path}" if place == folder else path
            # A wrapper that was committed on Windows often lacks the right to be executed.
            return path if os.access(place / wrapper, os.X_OK) else f"sh {path}"
    return None
