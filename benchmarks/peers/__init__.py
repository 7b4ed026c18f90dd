"""Other engines, set up alike: title and text as one field, Lucene's stop words, stemming, and BM25."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import orjson

K1 = 1.2
B = 0.75


def read_corpus(corpus: Path) -> Iterator[tuple[str, str]]:
    """Each document's id and text. No peer pays for our checks of the input, or for importing us."""
    with gzip.open(corpus) if corpus.suffix == ".gz" else corpus.open("rb") as lines:
        for document in map(orjson.loads, lines):
            yield document["_id"], f"{document.get('title', '')}\n{document['text']}"
