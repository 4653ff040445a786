"""Plans and a worker, written against the release. They are kept here so that no other test's needs change them."""

# Writes TASK.txt, and approves.
WORKER = """
cat > /dev/null
if [ "$KYRO_ROLE" = implementer ]; then
    echo done > "$KYRO_TASK.txt"
    echo '{"status": "done", "summary": "Made.", "usage": {"inputTokens": 9, "outputTokens": 3, "costUsd": 0.5}}'
else
    echo '{"findings": [], "met": [1]}'
fi
"""


def task(name, **fields):
    return {"id": name, "title": f"Do {name}", "acceptance_criteria": [f"{name} works."], **fields}


def checked(name, file=None, **fields):
    file = file or f"{name}.txt"
    return task(name, checks=[f"test -f {file}"], files_to_touch=[file], **fields)


def scope(name="shop", sprints=("first",), **spec):
    return {
        "scope": name,
        "title": name.capitalize(),
        "objective": f"Build the {name}.",
        "successCriteria": ["It works."],
        "spec": {"requirements": [{"id": "R1", "statement": "It sells things."}], **spec},
        "roadmap": {"sprints": [{"slug": slug, "title": slug.capitalize()} for slug in sprints]},
    }


def sprint(*tasks, slug="first"):
    return {
        "sprint": {"slug": slug, "title": slug.capitalize(), "objective": f"Deliver the {slug} part."},
        "phases": [{"id": "P1", "title": "Work", "tasks": list(tasks)}],
        "definitionOfDone": ["Every task has passed."],
    }
