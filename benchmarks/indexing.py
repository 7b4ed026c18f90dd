"""Indexing beside other engines: each in a fresh process, from a JSON Lines file to a committed index."""

import tempfile
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from .common import folder_bytes, hardware, table
from .engines import ENGINES, OURS, build_apart

WARM_UP_LINES = 5000


class Build(NamedTuple):
    seconds: float
    peak_bytes: int
    disk_bytes: int
    threads: int


def measure(name: str, corpus: Path, threads: int) -> Build:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "index")
        return Build(*build_apart(name, corpus, folder, threads), folder_bytes(folder), threads)


def warm_up(name: str, corpus: Path) -> None:
    """Index a sample, so that compiling kernels, which happens once after installing, is not timed."""
    with tempfile.TemporaryDirectory() as scratch, corpus.open("rb") as lines:
        sample = Path(scratch, "sample.jsonl")
        sample.write_bytes(b"".join(islice(lines, WARM_UP_LINES)))
        measure(name, sample, 1)


def fastest(name: str, corpus: Path, repeats: int) -> Build:
    warm_up(name, corpus)
    builds = [measure(name, corpus, threads) for threads in ENGINES[name].threads for _ in range(repeats)]
    click.echo(f"{name}: {', '.join(f'{b.seconds:.2f} s on {b.threads}' for b in builds)}", err=True)
    return min(builds)


def report(builds: dict[str, Build]) -> str:
    header = ["engine (what its index holds)", "threads", "wall s", "peak MB", "disk MB"]
    ours = builds.get(OURS)
    rows = []
    for name, build in builds.items():
        row = [f"{name} ({ENGINES[name].holds})", str(build.threads), f"{build.seconds:.2f}"]
        row += [f"{build.peak_bytes / 1e6:,.0f}", f"{build.disk_bytes / 1e6:,.1f}"]
        if ours:
            row += [f"{build.seconds / ours.seconds:.2f}x", f"{ours.disk_bytes / build.disk_bytes:.2f}x"]
        rows.append(row)
    return table([*header, "its time / ours", "our disk / its"] if ours else header, rows)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--engine", "engines", type=click.Choice(list(ENGINES)), multiple=True, default=list(ENGINES))
@click.option("--repeats", type=click.IntRange(1), default=1, help="The best of this many repeats counts.")
def main(corpus: Path, engines: tuple[str, ...], repeats: int) -> None:
    click.echo(report({name: fastest(name, corpus, repeats) for name in engines}))
    click.echo(f"\n{corpus.name}, {corpus.stat().st_size / 1e6:,.0f} MB, whole process, best of {repeats}.")
    click.echo(hardware(ENGINES[name].distribution for name in engines))


if __name__ == "__main__":
    main()
