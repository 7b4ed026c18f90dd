"""The engines under test, behind one protocol. Run as a module, this builds one index."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sized
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, cast

import click

from .common import CHECKOUT

OURS = "axiomsearch"

# Query texts and k, to ranked lists in the engine's own form, on one thread.
Search = Callable[[list[str], int], Sized]


class Engine(Protocol):
    """A module that drives one engine."""

    def build(self, corpus: Path, folder: Path, threads: int) -> None:
        """Index a JSON Lines file with BEIR's keys into an empty folder."""

    def searches(self, folder: Path) -> dict[str, Search]:
        """The engine's ways to search, by name. The fastest one counts."""


class Entry(NamedTuple):
    module: str
    distribution: str | None
    holds: str
    threads: tuple[int, ...]  # the settings to try when indexing


ENGINES = {
    OURS: Entry(".ours", "axiomsearch", "positions, text", (2,)),
    "tantivy": Entry(".peers.tantivy", "tantivy", "positions, text", (1, 2)),
    "bm25s": Entry(".peers.bm25s", "bm25s", "scores only", (1,)),
    "pisa": Entry(".peers.pisa", "pyterrier-pisa", "counts, working files", (2,)),
    "lucene": Entry(".peers.lucene", None, "positions, text", (1,)),
}


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def load(name: str) -> Engine:
    return cast(Engine, import_module(ENGINES[name].module, __package__))


def build_apart(name: str, corpus: Path, folder: Path, threads: int) -> Cost:
    """Build in a fresh process, and measure all of that process."""
    folder.mkdir(parents=True)
    arguments = [name, str(corpus.resolve()), str(folder.resolve()), str(threads)]
    command = [sys.executable, "-m", "benchmarks.engines", *arguments]
    with tempfile.TemporaryFile("w+", errors="replace") as log:  # PISA cannot be told to be quiet
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=CHECKOUT, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            raise click.ClickException(f"{name} failed to index {corpus}:\n{log.read()}")
    return Cost(elapsed, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


if __name__ == "__main__":
    load(sys.argv[1]).build(Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
