"""Each heading and list item of a source is in the scope or in the notes.

This reads the sources line by line and looks for their words, so it shares no code with the importers.
"""

import json
import re

import pytest

from tests.importers.sources import SAMPLES, SOURCES, imported, write

LINE = re.compile(r"\s*(?:#{1,6}|[-*+]|\d+[.)])\s+(?:\[.\]\*?\s+)?(?:#\d+ )?(.+)")
# What an import turns into fields: ids, marks, a scenario's step words, and a template's labels.
FORM = re.compile(
    r"(?i)^(feature specification|change|requirement|scenario):|^(user story|requirement) \d|\(priority: p\d\)"
    r"|\[(p|us\d)\]|^\W*(t|fr-)?[\d.]+\b|\b(given|when|then|if|while)\b|(?-i:(?=THE ))"
)


def words(text):
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def strings(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)
    elif isinstance(value, str):
        yield value


def lines_of(file):
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".md":
        # Front matter and code hold no headings or items.
        text = re.sub(r"(?ms)\A---\n.*?^---$|^ *```.*?^ *```", lambda match: "\n" * match[0].count("\n"), text)
    else:
        records = json.loads(text) if file.suffix == ".json" else [json.loads(line) for line in text.splitlines()]
        text = "\n".join(strings(records))
    return [(number, match[1]) for number, line in enumerate(text.split("\n"), 1) if (match := LINE.fullmatch(line))]


def fates(folder, state, notes):
    """Yield "used", "named" or "lost" for each heading and list item in the folder's files."""
    kept = f" {words(' '.join(strings(state)))} "
    for file in sorted(folder.rglob("*")):
        if file.suffix not in (".md", ".json", ".jsonl") or ".agents" in file.parts or file.name == "README.md":
            continue
        is_unread = any(note.startswith("not read") and file.name in note for note in notes)
        about_file = "\n".join(note for note in notes if file.name in note.partition("\n")[0])
        headings = [note.partition(": ")[2] for note in notes if note.startswith("these headings")]
        for number, text in lines_of(file):
            if is_unread or f"\n{number}: " in about_file:
                yield "named", file.name, text
            elif all(f" {words(piece)} " in kept for piece in FORM.sub("\0", text).split("\0") if words(piece)):
                yield "used", file.name, text
            else:
                yield "named" if words(text) in words(" ".join(headings)) else "lost", file.name, text


def lost(folder, state, notes):
    return [(name, text) for fate, name, text in fates(folder, state, notes) if fate == "lost"]


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_of_each_format(project, name):
    write(project, SOURCES[name])
    answer, state, _ = imported(project)
    assert lost(project.root, state, answer["notes"]) == []


def test_a_loss_is_noticed(project):
    write(project, SOURCES["speckit"])
    answer, state, _ = imported(project)
    assert ("spec.md", "An address abroad") in lost(project.root, state, [])
    state["spec"]["requirements"].clear()
    state["spec"]["scenarios"].clear()
    assert ("spec.md", "9 euros elsewhere") in lost(project.root, state, answer["notes"])


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not part of the repository")
@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*/*/")), ids=lambda folder: folder.name)
def test_a_real_sample(project, sample):
    answer, state, _ = imported(project, sample)
    assert lost(sample, state, answer["notes"]) == []


def test_the_notes_of_a_long_source_stay_short_and_json_has_every_item(project):
    sections = "".join(f"## Aside {n}\n\n- first of {n}\n- second of {n}\n\n" for n in range(300))
    project.write("specs/001-a/tasks.md", f"- [ ] T001 Begin\n\n{sections}")
    shown = project.text("import", ".", "--dry-run")
    assert 'not imported from tasks.md: "Aside 0", "Aside 1"' in shown
    assert len(shown) < 1000
    assert "second of 299" in project.ok("import", ".")["notes"][0]
