"""The back end that searches by meaning. A record is embedded once for each model, and kept in the index."""

import hashlib
from collections.abc import Callable

import numpy as np
from fastembed import TextEmbedding

from kyro.memory.index import Index
from kyro.memory.model import load_model
from kyro.memory.records import Match, Query, Record
from kyro.memory.search import Backend

WEIGHT = 3
# Every text is somewhat near every other. Below this cosine, the nearness means nothing.
LEAST_SIMILARITY = 0.2
BATCH = 128
MAX_CHARACTERS = 4000


def semantic_backend(model_name: str, show: Callable[[str], None]) -> Backend:
    model = load_model(model_name, show)

    def search(index: Index, query: Query) -> list[Match]:
        records = index.records(query)
        if not records or not query.text.strip():
            return []
        vectors = _vectors(index, model, show)
        rows = b"".join(vectors.get(_key(model, record)) or _embed(model, [record])[0] for record in records)
        matrix = np.frombuffer(rows, np.float32).reshape(len(records), -1)
        (wanted,) = model.query_embed(_readable(query.text))
        similarity = matrix @ (wanted / np.linalg.norm(wanted))
        hits = [Match(records[place], float(similarity[place])) for place in np.argsort(-similarity)[: query.limit]]
        return [hit for hit in hits if hit.score >= LEAST_SIMILARITY]

    return Backend("semantic", search, WEIGHT)


def _readable(text: str) -> str:
    return text[:MAX_CHARACTERS].encode(errors="replace").decode()


def _passage(record: Record) -> str:
    return _readable(f"{record.title}\n{record.text}")


def _key(model: TextEmbedding, record: Record) -> bytes:
    return hashlib.sha256(f"{model.model_name}\0{_passage(record)}".encode()).digest()


def _embed(model: TextEmbedding, records: list[Record]) -> list[bytes]:
    vectors = model.passage_embed([_passage(record) for record in records])
    return [(vector / np.linalg.norm(vector)).astype(np.float32).tobytes() for vector in vectors]


def _vectors(index: Index, model: TextEmbedding, show: Callable[[str], None]) -> dict[bytes, bytes]:
    """Return every record's embedding, making missing ones. Each batch is saved, so an interruption loses little."""
    database = index.database
    wanted = {_key(model, record): record for record in index.records()}
    vectors = dict(database.execute("SELECT key, vector FROM vectors"))
    # Texts of like length need little padding.
    missing = sorted(wanted.keys() - vectors.keys(), key=lambda key: len(_passage(wanted[key])))
    if len(missing) > BATCH:
        show(f"Embedding {len(missing)} records, once.")
    for start in range(0, len(missing), BATCH):
        keys = missing[start : start + BATCH]
        made = dict(zip(keys, _embed(model, [wanted[key] for key in keys]), strict=True))
        with database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", made.items())
        vectors |= made
    if unused := vectors.keys() - wanted.keys():
        with database:
            database.executemany("DELETE FROM vectors WHERE key = ?", [[key] for key in unused])
    return vectors
