"""Find a codebase's conventions, by counting the style choices in each language."""

import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from kyro.domain.model import Json
from kyro.patterns.files import Source, find_sources
from kyro.patterns.layout import layout_votes
from kyro.patterns.python import own_packages, python_votes
from kyro.patterns.votes import Topic, Vote, majority

PARSED_LANGUAGES = ("python", "javascript", "typescript")
MOST_PARSED_BYTES = 8_000_000
TITLES = {"javascript": "JavaScript", "typescript": "TypeScript", "cpp": "C++", "csharp": "C#", "php": "PHP"}


def survey(root: Path) -> Json:
    sources, skipped = find_sources(root)
    by_language: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        by_language[source.language].append(source)
    samples = _samples(by_language)
    report: Json = {"languages": [], "patterns": [], "mixed": []}
    for language, files in sorted(by_language.items(), key=lambda entry: -len(entry[1])):
        sample = samples.get(language, [])
        votes, unparsable = _parse(root, sample, _reader(language, files)) if sample else (Counter(), 0)
        votes.update(layout_votes(files))
        skipped += Counter(unparsable=unparsable)
        report["languages"].append(
            {
                "language": language,
                "files": len(files),
                "parsed": len(sample) - unparsable,
                "sampled": 0 < len(sample) < len(files),
            }
        )
        patterns, mixed = _conclusions(language, votes)
        report["patterns"] += patterns
        report["mixed"] += mixed
    return {**report, "skipped": dict(sorted(skipped.items()))}


def _samples(by_language: dict[str, list[Source]]) -> dict[str, list[Source]]:
    """Choose the files to parse. Languages share the size limit equally, and a small one's rest goes to the others."""
    sizes = {name: sum(file.size for file in by_language[name]) for name in PARSED_LANGUAGES if name in by_language}
    samples: dict[str, list[Source]] = {}
    left = MOST_PARSED_BYTES
    for language in sorted(sizes, key=lambda name: sizes[name]):
        share = left // (len(sizes) - len(samples))
        samples[language] = _sample(by_language[language], share)
        left -= min(share, sizes[language])
    return samples


def _sample(files: list[Source], allowance: int) -> list[Source]:
    """Pick files up to `allowance` bytes, by a hash of the path: spread over the tree, and the same on every run."""
    sample = []
    for file in sorted(files, key=lambda file: zlib.crc32(os.fsencode(file.path))):
        allowance -= file.size
        if allowance < 0:
            break
        sample.append(file)
    return sample


Reader = Callable[[Source, bytes], list[Vote] | None]


def _reader(language: str, files: list[Source]) -> Reader:
    if language == "python":
        return partial(python_votes, packages=own_packages(files))
    from kyro.patterns.scripts import script_votes

    return script_votes


def _parse(root: Path, files: list[Source], read: Reader) -> tuple[Counter[Vote], int]:
    votes: Counter[Vote] = Counter()
    unparsable = 0
    for file in files:
        cast = read(file, (root / file.path).read_bytes())
        unparsable += cast is None
        votes.update(cast or [])
    return votes, unparsable


def _conclusions(language: str, votes: Counter[Vote]) -> tuple[list[Json], list[str]]:
    """The conventions, and the ids of the topics on which the code is divided."""
    topics: dict[Topic, Counter[str]] = defaultdict(Counter)
    for vote, count in votes.items():
        topics[vote.topic][vote.option] = count
    patterns, mixed = [], []
    for topic in sorted(topics, key=lambda topic: (topic.tag, topic.name)):
        leader = majority(topics[topic])
        pattern_id = f"{language}-{topic.name}"
        if leader and leader.is_convention:
            rule = f"In {TITLES.get(language, language.title())}, {topic.sentence.format(leader.option)}."
            counts = {"count": leader.votes, "total": leader.total, "unit": topic.unit}
            patterns.append({"id": pattern_id, "language": language, "tag": topic.tag, "rule": rule, **counts})
        elif leader:
            mixed.append(pattern_id)
    return patterns, mixed
