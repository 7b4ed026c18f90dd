"""Writes the small indexes by which a released format is tested, with that release's own code.

    python write_indexes.py FOLDER

Beside each index goes a JSON file with what the release answered. The synced files lie in
/srv/notes and /srv/records while this runs, so that the indexes name no one's own folders.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from axiomsearch.engine import Index
from axiomsearch.engine.index.schema import Budget
from axiomsearch.engine.sources import split_passages

NOTES, RECORDS = Path("/srv/notes"), Path("/srv/records")
BIRDS = ["kite", "heron", "owl", "swift", "crane", "wren", "tern"]
PLACES = ["over the fields", "in shallow water", "at night", "along the coast of Zürich", "near SKU-4471-B"]
QUERIES = ["kite", "herons hunting in water", "zurich coast", "SKU-4471-B", "Häuser", "检索", "tail thermals"]
SYNTAX = ['"shallow water"', '"hunts over the fields"', "+kite -night", "her*", "title:owl"]


def bird(number):
    name, place = BIRDS[number % len(BIRDS)], PLACES[number % len(PLACES)]
    text = f"The {name} hunts {place}. " * (1 + number % 3) + "信息检索" * (number % 11 == 0)
    return {
        "id": f"b{number}",
        "title": name.title(),
        "text": text,
        "year": 2000 + number % 9,
        "tags": [name],
    }


def segments(path):
    index = Index.create(path)
    index._budget = Budget(window=16)
    index.add(map(bird, range(60)))
    index.add([{"text": "A kite without an id"}, {"id": "b3", "note": "replaced by a heron", "Year": 1999}])
    index.add([{"id": "long", "text": "wren " * 300 + "kite", "meta": {"seen": "2024-06-30T10:00:00"}}])
    index.delete(["b5", "b17", "b44"])
    index.set_default_scorer("bm25f:title=2,k1=0.9")


def german(path):
    documents = [
        {"docno": 1, "body": "Die Häuser am Fluss", "meta": {"authors": ["Kite", "Heron"]}, "skip": "owl"},
        {"docno": 2, "body": "Ein Haus im Wald", "meta": {"authors": ["Wren"]}},
    ]
    Index.create(path, documents, analyzer="german", fields=["body", "meta.authors"])


def passages(path):
    notes = [
        {"id": "n1", "text": "Kites soar on thermals. A kite has a forked tail. It hunts.", "year": 2020},
        {"id": "n2", "title": "Herons", "text": "Herons wait in shallow water. They strike fast."},
        {"text": "An owl has no id. It hunts at night."},
    ]
    Index.create(path, split_passages(notes, words=6))


def shared_keys(path):
    """The release preferred `docid` to `pid`."""
    Index.create(path, [{"pid": f"p{n}", "docid": f"d{n}", "text": BIRDS[n]} for n in range(3)])


def command(*arguments):
    subprocess.run([sys.executable, "-m", "axiomsearch.cli", *map(str, arguments)], check=True)


def synced(path):
    (NOTES / "water").mkdir(parents=True)
    (NOTES / "kites.md").write_text("# Kites\n\nThe red kite hunts over the fields.\n")
    (NOTES / "water" / "herons.txt").write_text("Herons wait in shallow water.\n")
    (NOTES / "photo.png").write_bytes(b"\x89PNG\0")
    RECORDS.mkdir()
    # So many ids that their list is an attachment of its own.
    rows = [{"id": f"ring-number-{n:04}", "text": BIRDS[n % len(BIRDS)]} for n in range(260)]
    (RECORDS / "rings.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    command("index", path, NOTES, RECORDS / "rings.jsonl")
    command("delete", path, "ring-number-0007")


def synced_passages(path):
    command("index", path, NOTES, "--passages", 4)


def answers(index):
    def ranked(query, **options):
        hits = index.search(query, 8, **options)
        return [[hit.id, hit.score, hit.highlights()] for hit in hits]

    docs = index.statistics.live_docs()
    syntax = [query for query in SYNTAX if ":" not in query or "title" in index.fields]
    return {
        "analyzer": index.analyzer.name,
        "fields": index.fields,
        "scorer": str(index.default_scorer),
        "documents": list(zip(index.statistics.ids(docs), index.statistics.documents(docs), strict=True)),
        "plain": {query: ranked(query) for query in QUERIES},
        "syntax": {query: ranked(query, syntax=True) for query in syntax},
        "tags": index.value_counts("tags"),
    }


if __name__ == "__main__":
    if NOTES.exists() or RECORDS.exists():
        sys.exit(f"{NOTES} and {RECORDS} must not exist")
    try:
        for write in segments, german, passages, shared_keys, synced, synced_passages:
            path = Path(sys.argv[1], write.__name__)
            write(path)
            (path / "writer.axlock").unlink(missing_ok=True)
            path.with_suffix(".json").write_text(json.dumps(answers(Index.open(path))) + "\n")
    finally:
        shutil.rmtree(NOTES, ignore_errors=True)
        shutil.rmtree(RECORDS, ignore_errors=True)
