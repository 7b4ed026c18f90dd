import sys
from pathlib import Path

import click

from axiomsearch.experiments import read_run, write_run
from axiomsearch.experiments.evaluation import unmatched
from axiomsearch.experiments.files.given import aligned
from axiomsearch.experiments.fusion import METHODS, RRF_K, fuse

from ..terminal import notice
from .options import PATH, needs


@click.command("fuse")
@click.argument("paths", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option("--method", type=click.Choice(METHODS), default="rrf", help="Reciprocal rank, or a scaling.")
@click.option(
    "--weight", "weights", metavar="W", type=float, multiple=True, help="One for each run, in order."
)
@click.option("--rrf-k", metavar="K", type=float, help=f"Rank r adds 1 / (K + r); {RRF_K} by default.")
@click.option("-k", metavar="N", type=click.IntRange(1), default=1000, help="How many hits for each topic.")
@click.option("--tag", metavar="NAME", default="fused", help="The run's name, in its last column.")
def command(
    paths: tuple[Path, ...], method: str, weights: tuple[float, ...], rrf_k: float | None, k: int, tag: str
) -> None:
    """Merge run files into one TREC run on standard output."""
    needs("--method rrf", method == "rrf", "--rrf-k")
    runs = [read_run(path) for path in paths]
    fused = fuse(runs, method, weights or None, k, rrf_k)
    for path, run in zip(paths, runs, strict=True):
        for message in unmatched(fused, aligned(run, fused), f"topics are not in {path}"):
            notice(message)
    write_run(sys.stdout.buffer, fused.items(), tag)
