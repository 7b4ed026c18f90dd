"""nDCG@10 of every scorer, at its defaults, on the English collections.

python -m benchmarks.variants
"""

from pathlib import Path
from statistics import fmean

import click

from axiomsearch.engine import SCORERS, Index
from axiomsearch.engine.sources import Sources
from axiomsearch.experiments import compare, read_qrels, read_topics
from axiomsearch.experiments.comparison import System

from .common import SHARED, table

MEASURE = "nDCG@10"
COLLECTIONS = {
    "argquality20": "ArgQuality",
    "arguana": "ArguAna",
    "cacm": "CACM",
    "cranfield": "Cranfield",
    "med": "MED",
    "nfcorpus": "NFCorpus",
    "qmsum-long": "QMSum",
    "scifact": "SciFact",
    "squad-dev": "SQuAD",
    "vaswani": "Vaswani",
}
# This one has no defaults.
PARAMETERS = {"two-poisson": "two-poisson:p1=0.6,p0=0.05,lambda1=3,lambda0=0.05"}


def systems(folder: Path, specs: list[str]) -> list[System]:
    index = Index.create(None, Sources(folder / "corpus.jsonl.gz"))
    topics = read_topics(folder / "queries.jsonl")
    qrels = read_qrels(folder / "qrels" / "test.tsv")
    # ArguAna's queries are documents of its corpus.
    return compare(index, topics, qrels, specs, measures=MEASURE, drop_self=folder.name == "arguana").systems


def cell(system: System) -> str:
    difference = system.differences.get(MEASURE)
    return f"{system.means[MEASURE]:.4f}{difference.mark if difference else ''}"


@click.command(help=__doc__)
@click.option("--collection", "names", type=click.Choice(list(COLLECTIONS)), multiple=True)
def main(names: tuple[str, ...]) -> None:
    names = names or tuple(COLLECTIONS)
    specs = [PARAMETERS.get(name, name) for name in SCORERS]
    columns = [systems(SHARED / "data" / "collections" / name, specs) for name in names]
    rows = (
        [f"`{name}`", *map(cell, row), f"{fmean(system.means[MEASURE] for system in row):.4f}"]
        for name, *row in zip(SCORERS, *columns, strict=True)
    )
    click.echo(table(["Scorer", *(COLLECTIONS[name] for name in names), "Mean"], rows))


if __name__ == "__main__":
    main()
