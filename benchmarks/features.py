"""Each way of searching, beside plain batch search or beside a peer. One thread, unless it says otherwise."""

import random
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import click
import numpy as np
from tantivy import Occur

from axiomsearch.engine import Index
from axiomsearch.engine.sources import Sources

from .common import hardware, seconds, table
from .engines import OURS, load
from .peers.tantivy import Peer
from .search import corpus_options, prepare, query_sets

Job = Callable[[list[str]], object]
Row = tuple[str, str, dict[str, float]]  # what is timed, how the figures read, and one for each query set

VARIANTS = (
    "robertson",
    "lucene",
    "atire",
    "bm25l",
    "bm25+",
    "tf-ldp-idf",
    "bm25:k1=0.9,b=0.4",
    "bm25:k1=2,b=1",
)
COMMITS = 100
COMMIT_SIZE = 10


def best_times(jobs: list[Job], queries: list[str], repeats: int = 3) -> list[float]:
    """The jobs take turns, so that a slow spell of the machine hits them all. The first round warms up."""
    rounds = [[seconds(partial(job, queries)) for job in jobs] for _ in range(repeats + 1)]
    return [min(times) for times in zip(*rounds[1:], strict=True)]


def each(call: Callable[[str], object]) -> Job:
    return lambda queries: [call(query) for query in queries]


@dataclass
class Bench:
    corpus: Path
    work: Path
    scratch: Path
    sets: dict[str, list[str]]

    def folder(self, engine: str) -> Path:
        return prepare(engine, self.corpus, self.work, reuse=True)

    @cached_property
    def index(self) -> Index:
        return Index.open(self.folder(OURS))

    @cached_property
    def tantivy(self) -> Peer:
        return Peer(self.folder("tantivy"))

    def copy(self, name: str) -> Index:
        return Index.open(shutil.copytree(self.folder(OURS), self.scratch / name))

    def ratios(
        self, over: list[Job], under: Job, sets: dict[str, list[str]] | None = None
    ) -> dict[str, float]:
        """The time of the fastest of `over`, divided by that of `under`."""
        times = {name: best_times([under, *over], queries) for name, queries in (sets or self.sets).items()}
        return {name: min(others) / own for name, (own, *others) in times.items()}

    def slowdown(self, name: str, job: Job, plain: Job | None = None) -> Row:
        return name, "its time / plain", self.ratios([job], plain or self.index.search_many)

    def single(self) -> Iterator[Row]:
        peers = [each(lambda query: self.tantivy.search(query, 10))]
        for engine in "bm25s", "pisa":
            searches = load(engine).searches(self.folder(engine)).values()
            peers += [each(partial(lambda search, query: search([query], 10), search)) for search in searches]
        call = each(lambda query: self.index.search(query).ids)
        sample = {name: queries[: 10 if name == "paragraphs" else 200] for name, queries in self.sets.items()}
        yield "one call, with ids", "fastest peer / ours", self.ratios(peers, call, sample)

    def latency(self) -> Iterator[Row]:
        def once(query: str) -> float:
            start = time.perf_counter()
            _ = self.index.search(query).ids
            return (time.perf_counter() - start) * 1e6

        self.index.search_many([query for queries in self.sets.values() for query in queries])
        self.index.search("warm").ids  # noqa: B018
        times = {name: list(map(once, queries)) for name, queries in self.sets.items()}
        for label, percent in ("median", 50), ("99th percentile", 99):
            yield (
                f"one call, {label}",
                "µs",
                {name: float(np.percentile(t, percent)) for name, t in times.items()},
            )

    def wand(self) -> Iterator[Row]:
        pisa = load("pisa").searches(self.folder("pisa"))["block_max_wand"]
        sets = {name: queries[: 10 if name == "paragraphs" else None] for name, queries in self.sets.items()}
        for k in 10, 1000:
            ours = partial(self.index.search_many, k=k, algorithm="wand")
            yield (
                f"wand, k={k}",
                "PISA's / ours",
                self.ratios([partial(lambda k, q: pisa(q, k), k)], ours, sets),
            )

    def variants(self) -> Iterator[Row]:
        for spec in *VARIANTS, "bm25f:title=2":
            yield self.slowdown(spec, partial(self.index.search_many, scorer=spec))

    def changed(self) -> Iterator[Row]:
        ids = self.index.statistics.ids(self.index.statistics.live_docs())
        tenth = set(random.Random(0).sample(ids, len(ids) // 10))
        tagged = ({**document, "tenth": document["_id"] in tenth} for document in Sources(self.corpus))
        filtered = Index.create(self.scratch / "tagged", tagged)
        yield self.slowdown(
            "10% filter", partial(filtered.search_many, where={"tenth": True}), filtered.search_many
        )
        deleted = self.copy("deleted")
        grown = self.copy("grown")
        deleted.delete(tenth)
        yield self.slowdown("10% deleted", deleted.search_many)
        documents = iter(Sources(self.corpus))
        for _ in range(COMMITS):
            grown.add(
                {**document, "_id": f"new-{document['_id']}"} for document in islice(documents, COMMIT_SIZE)
            )
        yield self.slowdown(f"after {COMMITS} commits", grown.search_many)

    def _corpus_phrases(self) -> list[str]:
        """Two to four neighbouring words of random documents, as few real queries occur as phrases."""
        rng = random.Random(0)
        snapshot = self.index.statistics
        found = []
        for document in snapshot.documents(np.array(rng.sample(range(len(self.index)), 500))):
            words = re.findall("[a-z]+", document["text"].lower())
            start = rng.randrange(max(len(words) - 4, 1))
            found.append(" ".join(words[start : start + rng.randint(2, 4)]))
        return [text for text in found if len(self.index.analyzer.terms(text)) > 1]

    def syntax(self) -> Iterator[Row]:
        sets = {
            name: [" ".join(re.findall("[a-z0-9]+", q.lower())) for q in qs] for name, qs in self.sets.items()
        }
        sets = {name: list(filter(None, queries)) for name, queries in sets.items()}
        for label, chosen in (
            ("", sets),
            (", words of the corpus", {next(iter(sets)): self._corpus_phrases()}),
        ):
            phrases = {name: [f'"{query}"' for query in queries] for name, queries in chosen.items()}
            required = {name: [f"+{query.replace(' ', ' +')}" for query in qs] for name, qs in chosen.items()}
            ours = partial(self.index.search_many, syntax=True)
            conjunction = each(lambda query: self.tantivy.search(query, 10, Occur.Must))
            yield f"AND{label}", "tantivy / ours", self.ratios([conjunction], ours, required)
            yield (
                f"phrase{label}",
                "tantivy / ours",
                self.ratios([each(lambda q: self.tantivy.phrase(q, 10))], ours, phrases),
            )

    def pages(self) -> Iterator[Row]:
        ours = each(lambda query: [(hit.document, hit.snippet(150)) for hit in self.index.search(query)])
        yield (
            "documents and snippets",
            "tantivy / ours",
            self.ratios([each(lambda q: self.tantivy.page(q, 10))], ours),
        )

    def threads(self) -> Iterator[Row]:
        for k in 10, 1000:
            one, two = (partial(self.index.search_many, k=k, threads=threads) for threads in (1, 2))
            yield f"two threads, k={k}", "one / two", self.ratios([one], two)


PARTS = "single", "latency", "wand", "variants", "changed", "syntax", "pages", "threads"


def shown(row: Row, names: list[str]) -> list[str]:
    label, reading, figures = row
    style = ",.0f" if reading == "µs" else ".2f"
    cells = [f"{figures[name]:{style}}" if name in figures else "" for name in names]
    return [label, reading, *cells, f"{statistics.geometric_mean(figures.values()):{style}}"]


@click.command(help=__doc__, context_settings={"show_default": True})
@corpus_options
@click.option("--only", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
def main(corpus: Path, query_files: tuple[Path, ...], half: str, work: Path | None, parts: Any) -> None:
    sets = query_sets(query_files, half)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(corpus, work or Path(scratch), Path(scratch), sets)
        for part in parts:
            for row in getattr(bench, part)():
                rows.append(shown(row, list(sets)))
                click.echo("  ".join(rows[-1]), err=True)
    click.echo(table(["top 10, unless stated", "", *sets, "geometric mean"], rows))
    click.echo(f"\n{corpus.name}, queries: {half}, best of 3 warm repeats.")
    click.echo(hardware(["axiomsearch", "tantivy", "bm25s", "pyterrier-pisa"]))


if __name__ == "__main__":
    main()
