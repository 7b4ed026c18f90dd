"""PISA through pyterrier-pisa, a batch at a time, with each of its pruning algorithms."""

from collections.abc import Sized
from pathlib import Path
from typing import Any

import pandas
import pyterrier_pisa

from ..engines import Search
from . import K1, B, read_corpus

ALGORITHMS = ("maxscore", "block_max_maxscore", "block_max_wand")


def _index(folder: Path, threads: int) -> Any:
    return pyterrier_pisa.PisaIndex(str(folder), "text", stemmer="porter2", stops="lucene", threads=threads)


def build(corpus: Path, folder: Path, threads: int) -> None:
    index = _index(folder, threads)
    index.index({"docno": id, "text": text} for id, text in read_corpus(corpus))
    index.bm25(k1=K1, b=B)  # compresses the postings and computes their bounds


def _search(index: Any, algorithm: str) -> Search:
    retriever = index.bm25(k1=K1, b=B, query_algorithm=algorithm)

    def search(queries: list[str], k: int) -> Sized:
        retriever.num_results = k
        topics = pandas.DataFrame({"qid": range(len(queries)), "query": queries}, dtype=object)
        ranked: Sized = retriever.transform(topics)
        return ranked

    return search


def searches(folder: Path) -> dict[str, Search]:
    return {algorithm: _search(_index(folder, 1), algorithm) for algorithm in ALGORITHMS}
