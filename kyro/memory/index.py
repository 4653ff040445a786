"""The search index: an SQLite file in the cache folder, which is kept up to date and can always be rebuilt."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from kyro.domain.errors import KyroError
from kyro.memory.records import Query, Record
from kyro.memory.sources import Source, list_sources
from kyro.memory.terms import searchable
from kyro.store.workspace import Workspace

# The number changes with the tables, or with how records are made from files.
FILE_NAME = "recall-2.sqlite"
SECONDS_TO_WAIT = 10
TABLES = (
    "TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, signature TEXT, problems TEXT)",
    "TABLE IF NOT EXISTS records (id INTEGER PRIMARY KEY, kind TEXT, scope TEXT, outdated INT, source TEXT, json TEXT)",
    "INDEX IF NOT EXISTS records_by_source ON records (source)",
    "VIRTUAL TABLE IF NOT EXISTS words USING fts5 (name, title, text, tokenize='porter unicode61 remove_diacritics 2')",
    "TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)",
)

Result = TypeVar("Result")


class Index(NamedTuple):
    database: sqlite3.Connection

    def records(self, query: Query | None = None) -> list[Record]:
        """Every record, or those that pass the query's filters."""
        condition, values = filters(query) if query else ("1", [])
        rows = self.database.execute(f"SELECT json FROM records WHERE {condition} ORDER BY id", values)
        return [decode(stored) for (stored,) in rows]

    def problems(self) -> list[str]:
        rows = self.database.execute("SELECT problems FROM sources WHERE problems != '[]' ORDER BY name")
        return [problem for (stored,) in rows for problem in json.loads(stored)]


def decode(stored: str) -> Record:
    try:
        return Record(*json.loads(stored))
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a record is damaged") from error


def filters(query: Query) -> tuple[str, list[str]]:
    """Turn a query's filters into an SQL condition on the `records` table, and its values."""
    conditions, values = ["NOT outdated" if query.current_only else "1"], [*query.kinds]
    if query.kinds:
        conditions.append(f"kind IN ({', '.join('?' * len(query.kinds))})")
    if query.scope:
        conditions.append("(scope IS NULL OR scope = ?)")
        values.append(ascii(query.scope))
    return " AND ".join(conditions), values


def consult(workspace: Workspace, today: str, ask: Callable[[Index], Result]) -> Result:
    """Update the index and call `ask` with it. A damaged one is rebuilt, in memory if no file can be used."""

    def attempt(place: Path | str) -> Result:
        with closing(sqlite3.connect(place, timeout=SECONDS_TO_WAIT)) as database:
            _refresh(database, workspace, today)
            return ask(Index(database))

    try:
        path = workspace.prepare(workspace.cache / FILE_NAME)
    except (OSError, KyroError):
        return attempt(":memory:")
    with suppress(OSError, sqlite3.DatabaseError):
        try:
            return attempt(path)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise
        path.unlink()
        return attempt(path)
    return attempt(":memory:")


def _signatures(database: sqlite3.Connection) -> dict[str, str]:
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        return {}
    return dict(database.execute("SELECT name, signature FROM sources"))


def _refresh(database: sqlite3.Connection, workspace: Workspace, today: str) -> None:
    # Signatures are taken before the files are read, so a write in between is noticed by the next call.
    sources = list_sources(workspace, today)
    if _signatures(database) == {source.name: source.signature for source in sources}:
        return
    from kyro.memory.reading import read_source

    with database:
        database.execute("BEGIN IMMEDIATE")
        for table in TABLES:
            database.execute(f"CREATE {table}")
        known = _signatures(database)
        for source in sources:
            if known.pop(source.name, None) != source.signature:
                _store(database, source, *read_source(workspace, source, today))
        for gone in known:
            _replace_records(database, gone, [])
            database.execute("DELETE FROM sources WHERE name = ?", [gone])


def _store(database: sqlite3.Connection, source: Source, records: list[Record], problems: list[str]) -> None:
    _replace_records(database, source.name, records)
    database.execute("REPLACE INTO sources VALUES (?, ?, ?)", [source.name, source.signature, json.dumps(problems)])


def _replace_records(database: sqlite3.Connection, source: str, records: list[Record]) -> None:
    """Replace a source's records, touching only the rows that differ. Most writes to a scope change none."""
    old = dict(database.execute("SELECT json, id FROM records WHERE source = ?", [source]))
    for stored, record in {json.dumps(record): record for record in records}.items():
        if old.pop(stored, None) is None:
            fields = [record.kind, record.scope and ascii(record.scope), record.outdated, source, stored]
            row = database.execute("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?)", fields).lastrowid
            texts = map(searchable, (record.id, record.title, record.text))
            database.execute("INSERT INTO words (rowid, name, title, text) VALUES (?, ?, ?, ?)", [row, *texts])
    for row in old.values():
        database.execute("DELETE FROM records WHERE id = ?", [row])
        database.execute("DELETE FROM words WHERE rowid = ?", [row])
