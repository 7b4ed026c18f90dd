"""Query speed beside other engines: one thread, warm, from query text to ranked list."""

import shutil
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from axiomsearch.experiments import read_topics

from .common import SHARED, hardware, seconds, table
from .engines import ENGINES, OURS, Search, build_apart, load

QUERY_SETS = ("keywords", "questions", "technical", "paragraphs")
HALVES = {"all": slice(None), "tune": slice(0, None, 2), "report": slice(1, None, 2)}
HOPELESS = 1.5  # an algorithm this much slower than its engine's best is not timed again


class Timing(NamedTuple):
    micros: float  # for one query
    algorithm: str


def prepare(name: str, corpus: Path, work: Path, reuse: bool) -> Path:
    """The engine's index of this corpus. It gets its name only once it is whole."""
    status = corpus.stat()
    folder = work / f"{corpus.stem}-{status.st_size}-{int(status.st_mtime)}" / name
    if not (reuse and folder.exists()):
        click.echo(f"{name}: indexing {corpus}", err=True)
        unfinished = folder.with_suffix(".unfinished")
        for stale in folder, unfinished:
            shutil.rmtree(stale, ignore_errors=True)
        build_apart(name, corpus, unfinished, min(ENGINES[name].threads))
        unfinished.rename(folder)
    return folder


def fastest(searches: dict[str, Search], queries: list[str], k: int, repeats: int) -> Timing:
    jobs = {name: partial(search, queries, k) for name, search in searches.items()}
    for job in jobs.values():
        job()
    timings: list[Timing] = []
    for _ in range(repeats):
        latest = [Timing(seconds(job) * 1e6 / len(queries), name) for name, job in jobs.items()]
        timings += latest
        jobs = {name: jobs[name] for micros, name in latest if micros <= HOPELESS * min(latest).micros}
    return min(timings)


def report(cells: dict[str, dict[str, Timing]], engines: tuple[str, ...]) -> str:
    rows = [[cell, *(f"{times[name].micros:,.1f}" for name in engines)] for cell, times in cells.items()]
    peers = [name for name in engines if name != OURS]
    if OURS not in engines or not peers:
        return table(["µs a query", *engines], rows)
    ratios = [min(times[name].micros for name in peers) / times[OURS].micros for times in cells.values()]
    rows = [[*row, f"{ratio:.2f}x"] for row, ratio in zip(rows, ratios, strict=True)]
    rows.append(["geometric mean", *[""] * len(engines), f"{statistics.geometric_mean(ratios):.2f}x"])
    return table(["µs a query", *engines, "fastest peer / ours"], rows)


def query_sets(files: tuple[Path, ...], half: str) -> dict[str, list[str]]:
    return {file.stem: list(read_topics(file).values())[HALVES[half]] for file in files}


def corpus_options(command: Callable[..., None]) -> Callable[..., None]:
    file = click.Path(exists=True, dir_okay=False, path_type=Path)
    for option in (
        click.option("--work", type=click.Path(path_type=Path), help="Keep the indexes here between calls."),
        click.option(
            "--half", type=click.Choice(list(HALVES)), default="all", help="Tune: odd lines; report: even."
        ),
        click.option(
            "--queries",
            "query_files",
            type=file,
            multiple=True,
            default=[SHARED / "bench" / "queries" / f"{name}.tsv" for name in QUERY_SETS],
            show_default="the four sets in ../shared/bench/queries",
            help="A file of topics.",
        ),
        click.argument("corpus", type=file),
    ):
        command = option(command)
    return command


@click.command(help=__doc__, context_settings={"show_default": True})
@corpus_options
@click.option("--engine", "engines", type=click.Choice(list(ENGINES)), multiple=True, default=list(ENGINES))
@click.option("-k", "depths", type=click.IntRange(1), multiple=True, default=[10, 1000])
@click.option("--repeats", type=click.IntRange(1), default=3, help="The best of this many repeats counts.")
@click.option("--reuse-ours", is_flag=True, help="Use our index in --work too, rather than build it anew.")
@click.option("--chart", type=click.Path(path_type=Path), help="Draw the table into this file.")
def main(
    corpus: Path,
    engines: tuple[str, ...],
    query_files: tuple[Path, ...],
    depths: tuple[int, ...],
    half: str,
    repeats: int,
    work: Path | None,
    reuse_ours: bool,
    chart: Path | None,
) -> None:
    cells: dict[str, dict[str, Timing]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folders = {e: prepare(e, corpus, work or Path(scratch), reuse_ours or e != OURS) for e in engines}
        searches = {name: load(name).searches(folder) for name, folder in folders.items()}
        for label, queries in query_sets(query_files, half).items():
            for k in depths:
                cell = f"{label}, k={k}"
                cells[cell] = times = {name: fastest(searches[name], queries, k, repeats) for name in engines}
                shown = (f"{name} {micros:.1f} ({how})" for name, (micros, how) in times.items())
                click.echo(f"{cell}: {', '.join(shown)}", err=True)
    click.echo(report(cells, engines))
    if chart:
        from .chart import draw

        micros = {
            cell: {name: timing.micros for name, timing in times.items()} for cell, times in cells.items()
        }
        draw(micros, f"Batch search on {corpus.stem}, one thread (lower is better; our time is below)", chart)
    click.echo(f"\n{corpus.name}, queries: {half}, one thread, best of {repeats} warm repeats.")
    click.echo("Only PISA's time includes looking up the ids of the hits.")
    click.echo(hardware(ENGINES[name].distribution for name in engines))


if __name__ == "__main__":
    main()
