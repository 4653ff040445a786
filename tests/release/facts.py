"""An interface as facts about subjects, such as {"Kyro.start": ["keyword task_id"]}, and what counts as a break."""

import json
from pathlib import Path

SNAPSHOTS = Path(__file__).with_name("snapshots")
# A fact that starts with this is a demand on the caller, so it may go but may not come.
REQUIRES = "requires "


def released(name):
    return json.loads((SNAPSHOTS / f"{name}.json").read_bytes())


def breaks(before, now):
    """What a program written against `before` would trip over. Additions are no break, unless they are required."""
    found = []
    for subject, facts in before.items():
        if subject not in now:
            found.append(f"{subject}: is gone")
            continue
        lost, new = set(facts) - set(now[subject]), set(now[subject]) - set(facts)
        found += [f"{subject}: lost `{fact}`" for fact in sorted(lost) if not _is_harmless(fact, now[subject])]
        found += [f"{subject}: now {fact}" for fact in sorted(new) if fact.startswith(REQUIRES)]
    return found


def _is_harmless(lost, facts):
    """A demand may be dropped, and a key that was null may gain a value."""
    if lost.endswith(": null"):
        return any(fact.startswith(lost.removesuffix("null")) for fact in facts)
    return lost.startswith(REQUIRES)


def assert_kept(name, now):
    found = breaks(released(name), now)
    assert not found, "\n".join(found)
