import argparse

from kyro.cli.command import Command, ignored, number, switch, value
from kyro.verbs import analyze, doctor
from kyro.views import records
from kyro.views.answers import change

COMMANDS = {
    "analyze": Command(analyze.analyze, records.findings),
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
    "repair": Command(doctor.repair, change, writes=True, example="kyro repair --dry-run"),
    "trace": Command(
        analyze.trace,
        records.events,
        [
            number("--tail", "only the last N events"),
            value("--type", "only events of this type", "kind", "TYPE"),
            value("--clear", argparse.SUPPRESS),
        ],
    ),
}
