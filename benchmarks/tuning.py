"""A 10×10 grid of k1 and b on nDCG@10, evaluation included: `tune` beside bm25s with ir_measures.

python -m benchmarks.tuning
"""

import gzip
import json
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path

import bm25s
import click
import ir_measures

from axiomsearch.engine import Index
from axiomsearch.experiments import Qrels, read_qrels, read_topics, tune

from .common import SHARED, best_seconds, hardware, table
from .peers.bm25s import tokenize

K1 = (0.3, 0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.4, 2.7, 3.0)
B = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
MEASURE = "nDCG@10"
DEPTH = 10
BACKENDS = list(product(("numba", "numpy"), ("numpy", "scipy")))  # of search, and of building the matrix


class Peer:
    """bm25s stores finished scores, so it builds its matrix anew for each point, from the same tokens."""

    def __init__(self, documents: list[dict[str, str]], topics: dict[str, str], qrels: Qrels) -> None:
        self.ids = [document["_id"] for document in documents]
        self.topics = list(topics)
        self.qrels = qrels
        self.tokens = tokenize([f"{document.get('title', '')} {document['text']}" for document in documents])
        self.queries = bm25s.tokenization.convert_tokenized_to_string_list(tokenize(list(topics.values())))

    def grid(self, model: bm25s.BM25, k1s: Sequence[float], bs: Sequence[float]) -> list[float]:
        """One model serves all points, so that nothing is compiled twice."""
        measure = ir_measures.parse_measure(MEASURE)
        evaluator = ir_measures.evaluator([measure], self.qrels)
        values = []
        for model.k1, model.b in product(k1s, bs):
            model.index(self.tokens, show_progress=False)
            docs, scores = model.retrieve(self.queries, k=DEPTH, show_progress=False)
            run = {
                topic: {self.ids[doc]: score for doc, score in zip(row, row_scores, strict=True)}
                for topic, row, row_scores in zip(self.topics, docs.tolist(), scores.tolist(), strict=True)
            }
            values.append(evaluator.calc_aggregate(run)[measure])
        return values

    def fastest_model(self) -> bm25s.BM25:
        models = [
            bm25s.BM25(method="lucene", backend=search, csc_backend=build) for search, build in BACKENDS
        ]
        return min(models, key=lambda model: best_seconds(partial(self.grid, model, K1[:1], B[:1])))


@click.command(help=__doc__)
@click.argument(
    "folder", type=click.Path(exists=True, path_type=Path), default=SHARED / "data/collections/scifact"
)
@click.option("--size", type=click.IntRange(1, 10), default=10, help="Values of each parameter.")
@click.option("--repeats", type=click.IntRange(1), default=3, help="The best of this many repeats counts.")
def main(folder: Path, size: int, repeats: int) -> None:
    with gzip.open(folder / "corpus.jsonl.gz") as file:
        documents = list(map(json.loads, file))
    qrels = read_qrels(folder / "qrels" / "test.tsv")
    topics = {id: query for id, query in read_topics(folder / "queries.jsonl").items() if id in qrels}
    prepare_ours = partial(Index.create, None, documents)
    prepare_peer = partial(Peer, documents, topics, qrels)
    index = prepare_ours()
    peer = prepare_peer()
    model = peer.fastest_model()
    k1s = K1[:size]
    bs = B[:size]
    ours = partial(tune, index, topics, qrels, "bm25", {"k1": k1s, "b": bs}, measure=MEASURE)
    theirs = partial(peer.grid, model, k1s, bs)
    grids = best_seconds(ours, repeats), best_seconds(theirs, repeats)
    setups = best_seconds(prepare_ours, repeats), best_seconds(prepare_peer, repeats)
    names = "axiomsearch", f"bm25s ({model.backend}, {model.csc_backend} matrix)"
    rows = (
        [name, f"{grid:.3f}", f"{setup:.3f}", f"{best:.4f}"]
        for name, grid, setup, best in zip(names, grids, setups, (ours().fitted, max(theirs())), strict=True)
    )
    click.echo(table(["", "Grid, s", "Indexing or tokenising once, s", f"Best {MEASURE}"], rows))
    click.echo(f"\nThe grid is {grids[1] / grids[0]:.1f}x as fast; ours includes cross-validation.")
    click.echo(f"{folder.name}, {size}×{size} points, {len(topics)} topics, one thread, best of {repeats}.")
    click.echo(hardware(["axiomsearch", "bm25s", "ir_measures"]))


if __name__ == "__main__":
    main()
