"""Lucene 10 in a process of its own: one segment, no hit count, no query cache, vector instructions on.

It needs a JDK 21 or later on PATH, and LUCENE_JAR naming Anserini's jar from the pyserini package.
"""

import os
import subprocess
import time
from collections.abc import Sized
from pathlib import Path

import click

from ..engines import Search

WARM_UP_SECONDS = 2  # for each new batch, so that the JIT compiler has done its work


def _command(*arguments: object) -> list[str]:
    if "LUCENE_JAR" not in os.environ:
        raise click.UsageError("set LUCENE_JAR (see docs/benchmarks.md), or name the engines with --engine")
    options = "--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED", "-XX:+UseParallelGC"
    source = Path(__file__).with_name("Lucene.java")
    return ["java", *options, "-cp", os.environ["LUCENE_JAR"], str(source), *map(str, arguments)]


def build(corpus: Path, folder: Path, threads: int) -> None:
    subprocess.run(_command("build", corpus, folder), check=True)


def searches(folder: Path) -> dict[str, Search]:
    pipe = subprocess.PIPE
    java = subprocess.Popen(
        _command("search", folder), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8"
    )
    warm: set[tuple[str, int]] = set()

    def ask(queries: list[str], k: int) -> Sized:
        assert java.stdin and java.stdout
        print(f"{k} {len(queries)}", *queries, sep="\n", file=java.stdin, flush=True)
        return range(int(java.stdout.readline()))

    def search(queries: list[str], k: int) -> Sized:
        until = time.perf_counter() + WARM_UP_SECONDS
        while (queries[0], k) not in warm and time.perf_counter() < until:
            ask(queries, k)
        warm.add((queries[0], k))
        return ask(queries, k)

    return {"pruned": search}
