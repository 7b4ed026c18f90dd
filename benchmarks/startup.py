"""Whole commands on a large index, beside importing NumPy; and the first call, which compiles."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import click

from .common import hardware, seconds, table
from .engines import OURS
from .search import corpus_options, prepare, query_sets

COMMAND = str(Path(sys.executable).with_name("axiomsearch"))
QUERIES = 8  # of each set
SAMPLE_LINES = 20_000  # enough to be worth compiling for
LIBRARY = """
from axiomsearch.axioms import rerank
from axiomsearch.engine import Index
rerank(Index.create(None, [{"text": "red kite"}, {"text": "kite é"}]).search("kite"))[0].snippet()
"""


def timed(*command: object, **environment: str) -> float:
    settings = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment}  # as installed, with bytecode
    return seconds(
        partial(subprocess.run, list(map(str, command)), check=True, capture_output=True, env=settings)
    )


def warm_rows(index: Path, sets: dict[str, list[str]]) -> list[list[str]]:
    cases = {"--help": [["--help"]] * QUERIES}
    for name, queries in sets.items():
        for options in ["--no-rerank"], []:
            label = " ".join(["search", *options]) + f", {name}"
            cases[label] = [["search", *options, "--", str(index), query] for query in queries[:QUERIES]]
    rows = []
    for label, commands in cases.items():
        timed(COMMAND, *commands[0])
        pairs = [(timed(COMMAND, *words), timed(sys.executable, "-c", "import numpy")) for words in commands]
        ours, numpy = (median(times) for times in zip(*pairs, strict=True))
        rows.append([label, f"{ours:.3f}", f"{numpy:.3f}", f"{ours / numpy:.2f}x"])
    return rows


def first_run_rows(corpus: Path, index: Path, topics: Path, scratch: Path) -> list[list[str]]:
    sample = scratch / "sample.jsonl"
    with corpus.open("rb") as lines:
        sample.write_bytes(b"".join(islice(lines, SAMPLE_LINES)))
    commands: dict[str, list[object]] = {
        f"index, {SAMPLE_LINES:,} documents": [COMMAND, "index", scratch / "sample.idx", sample],
        "search": [COMMAND, "search", index, "solar power"],
        "run": [COMMAND, "run", index, topics, "-k", 10],
        "library: create, search, re-rank, snippet": [sys.executable, "-c", LIBRARY],
    }
    return [
        [label, f"{timed(*command, NUMBA_CACHE_DIR=str(scratch / f'cache-{number}')):.1f}"]
        for number, (label, command) in enumerate(commands.items())
    ]


@click.command(help=__doc__, context_settings={"show_default": True})
@corpus_options
def main(corpus: Path, query_files: tuple[Path, ...], half: str, work: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        index = prepare(OURS, corpus, work or Path(scratch), reuse=True)
        rows = warm_rows(index, query_sets(query_files, half))
        click.echo(table([f"median of {QUERIES}, seconds", "command", "import numpy", "ratio"], rows))
        rows = first_run_rows(corpus, index, query_files[0], Path(scratch))
        click.echo("\n" + table(["first call, each with nothing compiled", "seconds"], rows))
    click.echo("\n" + hardware(["axiomsearch", "numba", "numpy"]))


if __name__ == "__main__":
    main()
