"""The Markdown files that `kyro run` leaves in a scope's findings folder."""

from collections.abc import Iterable

from kyro.domain.model import Json
from kyro.views.markdown import text


def analysis_file(draft: Json, document: str) -> str:
    spec = draft.get("spec", {})
    needs = (f"{r['id']} ({r.get('priority', 'no priority')}): {r['statement']}" for r in spec.get("requirements", []))
    return _file(
        draft["title"],
        _list("What is asked", [draft["objective"], f"The request is in {document}."]),
        _list("What is there", draft.get("observations", [])),
        _list("Requirements", needs),
        _list("Success criteria", draft["successCriteria"]),
        _list("Not goals", spec.get("nonGoals", [])),
        _list("Risks", risk_lines(draft)),
        _list("Still to decide", spec.get("openQuestions", [])),
    )


def risk_lines(draft: Json) -> list[str]:
    return [f"{risk['title']} Response: {risk['response']}" for risk in draft.get("risks", [])]


def qa_file(scope: str, sprint: int, audit: Json) -> str:
    findings = [f"{finding['severity']}: {finding['detail']}" for finding in audit["findings"]]
    verdict = text(f"Verdict: {audit['verdict']}, by {audit['by']} on {audit['recordedAt'][:10]}.")
    return _file(f"QA: {scope}, sprint {sprint}", verdict, _list("Findings", findings or ["None."]))


def _list(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {text(item)}" for item in items]
    return "\n".join([f"## {text(heading)}", "", *lines]) if lines else ""


def _file(title: str, *sections: str) -> str:
    return "\n\n".join([f"# {text(title)}", *filter(None, sections)]) + "\n"
