"""CPU time of the axioms beside ir_axioms.

    python -m benchmarks.axioms --peer-python /path/to/python

The peer needs its own environment with ir-axioms 1.2.5. It is timed on tokens, with its caches of counts
and similarities full. Our time starts from fresh hits, and includes reading and analysing the stored
texts; only the dictionary look-ups from a word to its stem and its synset are warm.
"""

import argparse
import gzip
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from axiomsearch.axioms import AXIOMS, Vote, WordNet, preference_matrices, rerank
from axiomsearch.engine import Hits, Index
from axiomsearch.experiments import read_topics

from .common import SHARED, hardware, table

THE_24 = (  # noqa: SIM905
    "TFC1 TFC3 M_TDC LEN_M_TDC LNC1 TF_LNC LB1 REG ANTI_REG ASPECT_REG AND LEN_AND M_AND LEN_M_AND "
    "DIV LEN_DIV STMC1 STMC2 PROX1 PROX2 PROX3 PROX4 PROX5 aSL"
).split()
THE_FOUR = ["TFC1", "LB1", "PROX1", "PROX2"]


class Row(NamedTuple):
    collection: str
    depth: int
    with_peer: bool  # by default; elsewhere it takes minutes a query


ROWS = (
    Row("cranfield", 20, True),
    Row("cranfield", 100, True),
    Row("cranfield", 1000, False),
    Row("qmsum-long", 20, False),
    Row("qmsum-long", 100, False),
)


def peer_case(hits: Hits) -> dict[str, Any]:
    """The same hits as tokens: unstemmed, as WordNet needs them, and without stop words."""
    statistics = hits.statistics
    query = hits.query
    documents: list[dict[str, Any]] = []
    for texts, score in zip(statistics.texts(hits.docs), hits.scores.tolist(), strict=True):
        words = [token.word for token in statistics.analyzer.tokens("\n".join(texts)) if token.term]
        documents.append({"tokens": words, "score": score})
    df = dict(zip(query.words, statistics.frequencies(query.terms).df.tolist(), strict=True))
    vocabulary = sorted({*query.words, *(word for document in documents for word in document["tokens"])})
    there, back = WordNet().directed(query.words, vocabulary)
    case = {"id": query.text, "query": query.words, "N": statistics.totals.documents, "df": df}
    return {**case, "docs": documents, "words": vocabulary, "there": there.tolist(), "back": back.tolist()}


def peer_seconds(
    python: Path, task: str, axioms: Sequence[str], groups: Sequence[Sequence[Hits]], repeats: int = 1
) -> list[list[float]]:
    """The peer's warm CPU time for each of the hits. `task` is "matrices" or "kwiksort"."""
    cases = [[peer_case(hits) for hits in group] for group in groups]
    job = json.dumps({"task": task, "axioms": axioms, "groups": cases, "repeats": repeats})
    command = python, "-P", Path(__file__).with_name("peers") / "ir_axioms.py", SHARED / "bench"
    done = subprocess.run(command, input=job, stdout=subprocess.PIPE, text=True, check=True)
    times: list[list[float]] = json.loads(done.stdout)
    return times


def peer_kwiksort_seconds(python: Path, rankings: Sequence[Hits], repeats: int = 3) -> float:
    """The peer's mean warm CPU time to re-rank all of one query's hits by a vote of `THE_FOUR`."""
    return fmean(peer_seconds(python, "kwiksort", THE_FOUR, [rankings], repeats)[0])


def our_seconds(job: Callable[[Hits], object], rankings: Sequence[Hits], repeats: int = 3) -> list[float]:
    """The least CPU time for each ranking, after a call that loads the kernels and WordNet."""

    def once(hits: Hits) -> float:
        fresh = Hits(hits.statistics, hits.query.text, hits.docs, hits.scores)
        start = time.process_time()
        job(fresh)
        return time.process_time() - start

    job(rankings[0])
    return [min(once(hits) for _ in range(repeats)) for hits in rankings]


def open_collection(name: str, folder: Path, count: int) -> tuple[Index, list[str]]:
    source = SHARED / "data" / "collections" / name
    with gzip.open(source / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        index = Index.create(folder / name, map(json.loads, lines))
    return index, list(read_topics(source / "queries.jsonl").values())[:count]


def cells(label: str, rankings: Sequence[Hits], ours: list[float], theirs: list[float]) -> list[str]:
    own = [label, f"{fmean(map(len, rankings)):.0f}", f"{1000 * fmean(ours):.2f}"]
    if not theirs:
        return [*own, "-", "-"]
    return [*own, f"{1000 * fmean(theirs):.1f}", f"{sum(theirs) / sum(ours):.1f}x"]


def measure(groups: list[list[Hits]], python: Path | None, every_row: bool) -> list[list[str]]:
    axioms = [AXIOMS[name]() for name in THE_24]
    ours = [our_seconds(lambda hits: preference_matrices(hits, axioms), group) for group in groups]
    shares = [group if every_row or row.with_peer else [] for row, group in zip(ROWS, groups, strict=True)]
    theirs = peer_seconds(python, "matrices", THE_24, shares) if python else [[] for _ in ROWS]
    labels = [f"24 axioms, {row.collection}, depth {row.depth}" for row in ROWS]
    vote = Vote(*(AXIOMS[name]() for name in THE_FOUR))
    rankings = groups[1]
    sorting = cells(
        f"KwikSort by 4 axioms, {ROWS[1].collection}, depth {ROWS[1].depth}",
        rankings,
        our_seconds(lambda hits: rerank(hits, vote, ROWS[1].depth), rankings),
        peer_seconds(python, "kwiksort", THE_FOUR, [rankings], 3)[0] if python else [],
    )
    return [*map(cells, labels, groups, ours, theirs), sorting]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--peer-python", type=Path, help="an interpreter with ir-axioms; without it, only ours"
    )
    parser.add_argument("--queries", type=int, default=10, help="how many of each collection's first queries")
    parser.add_argument("--peer-everywhere", action="store_true", help="also where it takes minutes a query")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        names = dict.fromkeys(row.collection for row in ROWS)
        opened = {name: open_collection(name, Path(folder), options.queries) for name in names}
        groups = [opened[name][0].search_many(opened[name][1], depth) for name, depth, _ in ROWS]
        rows = measure(list(map(list, groups)), options.peer_python, options.peer_everywhere)
    print(table(["CPU time a query", "Hits", "Ours, ms", "ir_axioms, ms", "Ratio"], rows))
    print(f"\n{hardware(['numpy', 'numba'])}")


if __name__ == "__main__":
    main()
