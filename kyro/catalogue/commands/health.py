import argparse

from kyro.catalogue.command import Command, format_option, ignored, number, switch, value
from kyro.verbs import audit, doctor, repair, traceability
from kyro.views import links, records
from kyro.views.answers import change
from kyro.views.audit import events, events_csv, events_markdown

ANALYZE_FORMATS = {"markdown": links.analysis_markdown, "mermaid": links.analysis_mermaid}
TRACE_FORMATS = {"markdown": events_markdown, "csv": events_csv}

COMMANDS = {
    "analyze": Command(
        traceability.analyze_scope,
        links.analysis_text,
        [
            switch("--matrix", "follow each requirement to its tasks and their grades, too"),
            format_option(ANALYZE_FORMATS),
        ],
        example="kyro analyze --matrix --format markdown",
        formats=ANALYZE_FORMATS,
    ),
    "doctor": Command(
        doctor.doctor,
        records.diagnoses,
        [
            switch("--artifacts", "verify every closed sprint's digests, and the trace"),
            switch("--trace", "verify the trace", "traces"),
            switch("--tokens", "show the prompts' sizes against their budgets"),
            ignored("--adapters"),
        ],
    ),
    "repair": Command(repair.repair, change, writes=True, example="kyro repair --dry-run"),
    "trace": Command(
        audit.trace,
        events,
        [
            number("--tail", "only the last N events"),
            value("--type", "only events of this type, or of this verb", "kind", "TYPE"),
            value("--actor --by", "only what this actor did", "who", "NAME"),
            value("--task", "only events about this task; T1@2 is T1 of sprint 2", "task_id", "ID"),
            value("--since", "from this time on: 2026-01-31, yesterday, 2h; UTC unless it has a zone", metavar="TIME"),
            value("--until", "up to and including this time", metavar="TIME"),
            format_option(TRACE_FORMATS),
            value("--clear", argparse.SUPPRESS),
        ],
        example="kyro trace --task T1 --since yesterday --format csv",
        formats=TRACE_FORMATS,
    ),
}
