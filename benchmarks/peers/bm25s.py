"""bm25s with its Numba backend, a batch at a time."""

from collections.abc import Sized
from pathlib import Path
from typing import Any

import bm25s
import Stemmer

from ..engines import Search
from . import K1, B, read_corpus

_STEMMER = Stemmer.Stemmer("english")


def tokenize(texts: list[str]) -> Any:
    return bm25s.tokenize(texts, stopwords="en", stemmer=_STEMMER, show_progress=False)


def build(corpus: Path, folder: Path, threads: int) -> None:
    model = bm25s.BM25(k1=K1, b=B, method="lucene", backend="numba")
    model.index(tokenize([text for _, text in read_corpus(corpus)]), show_progress=False)
    model.save(folder, show_progress=False)


def searches(folder: Path) -> dict[str, Search]:
    model = bm25s.BM25.load(folder, show_progress=False, override_params={"backend": "numba"})

    def search(queries: list[str], k: int) -> Sized:
        k = min(k, model.scores["num_docs"])
        ranked: Sized = model.retrieve(tokenize(queries), k=k, n_threads=1, show_progress=False).documents
        return ranked

    return {"numba": search}
