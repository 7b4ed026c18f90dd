"""What re-ranking gains in nDCG@10 over default BM25, and what it costs.

    python -m benchmarks.reranking --peer-python /path/to/python

Times are CPU milliseconds a query on Cranfield. Those of re-rankers start from fresh hits, and those of
scorers and feedback are for the whole search. The neural rows need the `neural` extra, and are measured
on a sample, against BM25 on the same topics.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from axiomsearch.axioms import (
    ANCHOR,
    CLASSIC,
    CROSS_ENCODER,
    DEFAULT_AXIOMS,
    DEFAULT_DEPTH,
    EMBEDDING,
    Axiom,
    Vote,
    rerank,
)
from axiomsearch.engine import Hits
from axiomsearch.experiments import learn, tune

from .axioms import THE_FOUR, our_seconds, peer_kwiksort_seconds
from .common import hardware, table
from .judged import LANGUAGES, NINE, Collection

OTHERS = (*LANGUAGES, "argquality20")  # no weight was fitted to these
SHALLOW = 20
SAMPLE = 10  # topics of each collection
_TIMED_TOPICS = 50

collection = cache(Collection)


class Row(NamedTuple):
    label: str
    gain: Callable[[Collection], float]
    seconds: Callable[[Collection], float]
    is_sampled: bool = False


def gain(data: Collection, rankings: Mapping[str, Hits] | Sequence[Hits]) -> float:
    """Over BM25 on the same topics."""
    ids = rankings if isinstance(rankings, Mapping) else data.topics
    return float(data.ndcg(rankings).mean() / data.ndcg({id: data.bm25[id] for id in ids}).mean() - 1)


def some(data: Collection, most: int) -> dict[str, Hits]:
    return {id: data.bm25[id] for id in data.some(most)}


def timed(data: Collection, job: Callable[[Hits], object], most: int = _TIMED_TOPICS) -> float:
    return fmean(our_seconds(job, list(some(data, most).values())))


def fitted() -> Row:
    def fitted_gain(data: Collection) -> float:
        learning = learn(data.index, data.topics, data.qrels, drop_self=data.drop_self)
        return learning.held_out / learning.first_stage.value - 1

    def seconds(data: Collection) -> float:
        axioms = learn(data.index, data.topics, data.qrels).fitted
        return timed(data, lambda hits: rerank(hits, axioms))

    return Row("Fitted from the shipped weights, five folds", fitted_gain, seconds)


def tuned() -> Row:
    def tuned_gain(data: Collection) -> float:
        tuning = tune(data.index, data.topics, data.qrels, "bm25", drop_self=data.drop_self)
        return tuning.held_out / tuning.baselines[0].value - 1

    return Row("Tuned BM25, five folds", tuned_gain, searched("bm25").seconds)


def searched(scorer: str, feedback: str | None = None, reranks: bool = False) -> Row:
    finish: Callable[[Hits], Hits] = rerank if reranks else lambda hits: hits

    def seconds(data: Collection) -> float:
        search = data.index.search
        return timed(data, lambda h: finish(search(h.query.text, DEFAULT_DEPTH, scorer, feedback=feedback)))

    return Row(
        f"`{feedback or scorer}`{', then shipped weights' * reranks}",
        lambda data: gain(data, list(map(finish, data.run(scorer, feedback).values()))),
        seconds,
    )


def reranked(label: str, axiom: Axiom, depth: int, is_sampled: bool = False) -> Row:
    def reranked_gain(data: Collection) -> float:
        rankings = some(data, SAMPLE) if is_sampled else data.bm25
        return gain(data, {id: rerank(hits, axiom, depth) for id, hits in rankings.items()})

    def seconds(data: Collection) -> float:
        return timed(data, lambda hits: rerank(hits, axiom, depth), 2 if is_sampled else _TIMED_TOPICS)

    return Row(label, reranked_gain, seconds, is_sampled)


def lexical_rows() -> Iterator[Row]:
    yield from (fitted(), searched("bm25", "rm3"), tuned())
    vote = Vote(*(CLASSIC[name]() for name in THE_FOUR))
    yield reranked(f"Vote of four classic axioms, depth {SHALLOW}", vote, SHALLOW)
    yield reranked("Shipped weights", DEFAULT_AXIOMS, DEFAULT_DEPTH)
    yield searched("bm25", "rm3", reranks=True)
    yield from (searched(scorer, reranks=reranks) for scorer in ("ql", "bm25+") for reranks in (False, True))


def neural_rows() -> Iterator[Row]:
    axioms = {
        "shipped weights": DEFAULT_AXIOMS,
        "`ANCHOR + EMBEDDING`": ANCHOR() + EMBEDDING(),
        "`CROSS_ENCODER`": CROSS_ENCODER(),
    }
    return (reranked(f"Sample, depth {SHALLOW}: {name}", a, SHALLOW, True) for name, a in axioms.items())


def gain_cells(row: Row) -> list[str]:
    nine = [row.gain(collection(name)) for name in NINE]
    others = [] if row.is_sampled else [row.gain(collection(name)) for name in OTHERS]
    cells = [f"{value:+.1%}" for value in (np.mean(nine), *nine, *others)]
    return cells + ["-"] * (1 + len(NINE) + len(OTHERS) - len(cells))


def peer_line(python: Path) -> str:
    data = collection("cranfield")
    theirs = peer_kwiksort_seconds(python, list(some(data, _TIMED_TOPICS).values()))
    ours = timed(data, rerank)
    return (
        f"At depth {DEFAULT_DEPTH}, ir_axioms' warm KwikSort by four axioms takes {1000 * theirs:.2f} ms, "
        f"and the built-in weights {1000 * ours:.2f} ms: {ours / theirs:.2f} of that."
    )


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["gains", "times"]), help="Leave out the other columns.")
@click.option("--rows", "kind", type=click.Choice(["lexical", "neural"]), help="Leave out the other rows.")
@click.option("--peer-python", type=click.Path(path_type=Path), help="An interpreter with ir-axioms.")
def main(only: str | None, kind: str | None, peer_python: Path | None) -> None:
    rows = [] if kind == "neural" else list(lexical_rows())
    if kind == "neural" or (kind is None and find_spec("sentence_transformers")):
        rows += neural_rows()
    has_gains = only != "times"
    has_times = only != "gains"
    lines = []
    for row in rows:
        click.echo(f"Measuring: {row.label}", err=True)
        times = [f"{1000 * row.seconds(collection('cranfield')):.2f}"] if has_times else []
        lines.append([row.label, *(gain_cells(row) if has_gains else []), *times])
    click.echo(table(["", *["Mean of nine", *NINE, *OTHERS] * has_gains, *["ms"] * has_times], lines))
    if peer_python and has_times:
        click.echo(f"\n{peer_line(peer_python)}")
    click.echo(f"\n{hardware(['numpy', 'numba'])}")


if __name__ == "__main__":
    main()
