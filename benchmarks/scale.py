"""Build time, memory and query time on a corpus, and on a resampled one that is many times as large."""

import random
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click

from axiomsearch.engine import Index

from .common import best_seconds, hardware, table
from .engines import OURS, build_apart
from .search import corpus_options, query_sets

STRETCH = 1000  # neighbouring lines are drawn together, so that a window is as varied as a real one


def resample(corpus: Path, target: Path, times: int) -> None:
    """Draws with replacement. Each line's first key must be its id."""
    lines = corpus.read_bytes().splitlines(keepends=True)
    rng = random.Random(0)
    with target.open("wb") as file:
        for draw in range(times * len(lines) // STRETCH):
            first = rng.randrange(len(lines) - STRETCH)
            file.writelines(
                line.replace(b': "', b': "%d-' % draw, 1) for line in lines[first : first + STRETCH]
            )


def measure(corpus: Path, folder: Path, sets: dict[str, list[str]]) -> list[float]:
    cost = build_apart(OURS, corpus, folder, 2)
    index = Index.open(folder)
    micros = [
        statistics.geometric_mean(
            best_seconds(partial(index.search_many, queries, k), 2) / len(queries) * 1e6
            for queries in sets.values()
        )
        for k in (10, 1000)
    ]
    return [len(index), cost.seconds, cost.peak_bytes / 1e6, index.info().bytes / 1e6, *micros]


@click.command(help=__doc__, context_settings={"show_default": True})
@corpus_options
@click.option("--times", type=click.IntRange(2), default=10)
def main(corpus: Path, query_files: tuple[Path, ...], half: str, work: Path | None, times: int) -> None:
    sets = query_sets(query_files, half)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        small = measure(corpus, Path(scratch, "small"), sets)
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory would start from this process's
            pool.submit(resample, corpus, Path(scratch, "large.jsonl"), times).result()
        large = measure(Path(scratch, "large.jsonl"), Path(scratch, "large"), sets)
    labels = "documents", "build, s", "peak memory, MB", "disk, MB", "µs a query, k=10", "µs a query, k=1000"
    rows = [
        [label, f"{a:,.1f}", f"{b:,.1f}", f"{b / a:.2f}x"]
        for label, a, b in zip(labels, small, large, strict=True)
    ]
    click.echo(table(["", corpus.name, f"{times} times", "growth"], rows))
    click.echo(f"\nQuery times are geometric means over {', '.join(sets)}; queries: {half}.\n{hardware()}")


if __name__ == "__main__":
    main()
