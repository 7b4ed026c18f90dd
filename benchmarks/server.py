"""The HTTP API under a bounded loopback load, while this process commits to the index that it serves."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from threading import Event
from urllib.parse import parse_qs, urlencode, urlsplit

import click
import numpy as np

from axiomsearch.engine import Index

from .common import hardware, table
from .engines import OURS
from .search import corpus_options, prepare, query_sets

CONNECTIONS = 32
COMMIT_PAUSE = 0.5


async def _connection(port: int, token: str, paths: list[str]) -> list[tuple[float, int]]:
    """The seconds and the status of each request, over one kept-alive connection."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    answers = []
    for path in paths:
        start = time.perf_counter()
        writer.write(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n\r\n".encode()
        )
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        await reader.readexactly(int(head.partition("content-length: ")[2].partition("\r")[0] or 0))
        answers.append((time.perf_counter() - start, int(head.split()[1])))
    writer.close()
    return answers


async def load(link: str, paths: list[str], requests: int) -> list[str]:
    port = urlsplit(link).port or 0
    token = parse_qs(urlsplit(link).query)["token"][0]
    asked = list(islice(cycle(paths), requests))
    start = time.perf_counter()
    connections = (_connection(port, token, asked[n::CONNECTIONS]) for n in range(CONNECTIONS))
    answers = await asyncio.wait_for(asyncio.gather(*connections), timeout=300)
    rate = requests / (time.perf_counter() - start)
    seconds, statuses = np.array([answer for own in answers for answer in own]).T
    latencies = (f"{value * 1000:.0f}" for value in np.percentile(seconds, [50, 99]))
    return [f"{rate:,.0f}", *latencies, str(np.count_nonzero(statuses >= 300))]


def keep_committing(index: Index, stop: Event) -> int:
    commits = 0
    while not stop.wait(COMMIT_PAUSE):
        index.add({"_id": f"load-{commits}-{n}", "text": "a document added under load"} for n in range(10))
        commits += 1
    return commits


@click.command(help=__doc__, context_settings={"show_default": True})
@corpus_options
@click.option("--requests", type=click.IntRange(CONNECTIONS, 100_000), default=3000, help="For each row.")
def main(corpus: Path, query_files: tuple[Path, ...], half: str, work: Path | None, requests: int) -> None:
    name, queries = next(iter(query_sets(query_files, half).items()))
    cases = {
        "empty endpoint": ["/health"],
        "top 10 with snippets": [f"/api/search?{urlencode({'q': query})}" for query in queries],
        "the same, re-ranked": [f"/api/search?{urlencode({'q': query, 'rerank': 1})}" for query in queries],
    }
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as pool:
        folder = shutil.copytree(
            prepare(OURS, corpus, work or Path(scratch), reuse=True), Path(scratch, "served")
        )
        command = [sys.executable, "-m", "axiomsearch.cli", "serve", str(folder), "--port", "0"]
        stop = Event()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = next(iter(server.stdout or ())).strip()
                commits = pool.submit(keep_committing, Index.open(folder), stop)
                for paths in cases.values():
                    asyncio.run(load(link, paths, 10 * CONNECTIONS))
                rows = [[label, *asyncio.run(load(link, paths, requests))] for label, paths in cases.items()]
            finally:
                stop.set()
                server.terminate()
        click.echo(table([f"{CONNECTIONS} connections", "requests/s", "median ms", "99% ms", "errors"], rows))
        click.echo(f"\n{corpus.name}, {name}, {commits.result()} commits meanwhile.")
    click.echo(hardware(["axiomsearch", "fastapi", "uvicorn"]))


if __name__ == "__main__":
    main()
