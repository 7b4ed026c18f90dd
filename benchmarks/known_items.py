"""How often the file that a query names is among the first three, beside SQLite's FTS5 and ripgrep.

python -m benchmarks.known_items FOLDER...
"""

import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from axiomsearch.engine.sources.caches import open_index_or_folder

from .common import SHARED, table

Search = Callable[[str], list[str]]


def fts5(folder: Path) -> Search:
    """Over the text that we read from each file. Path and title weigh 10 and 3 times as much."""
    statistics = open_index_or_folder(folder).target.statistics
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table files using fts5(path, title, text, tokenize=porter)")
    documents = statistics.documents(statistics.live_docs())
    paths = (str(Path(document["file"]["path"]).relative_to(folder)) for document in documents)
    rows = [(path, d.get("title", ""), d.get("text", "")) for path, d in zip(paths, documents, strict=True)]
    database.executemany("insert into files values (?, ?, ?)", rows)

    def search(query: str) -> list[str]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"[\w.-]+", query))
        found = "select path from files where files match ? order by bm25(files, 10, 3, 1) limit 3"
        return [str(folder / path) for (path,) in database.execute(found, [words])]

    return search


def ripgrep(folder: Path) -> Search:
    """The first files that hold the query, whatever its case and with any or no sign between its words."""

    def search(query: str) -> list[str]:
        pattern = ".?".join(map(re.escape, query.split()))
        found = subprocess.run(
            ["rg", "-li", "-e", pattern, folder], capture_output=True, text=True, check=False
        )
        return sorted(found.stdout.splitlines())

    return search


def main(folders: list[Path]) -> None:
    bench = runpy.run_path(str(SHARED / "bench" / "known_items.py"))
    systems = {"axiomsearch": bench["default_search"], "SQLite FTS5": fts5}
    if shutil.which("rg"):
        systems["rg -l"] = ripgrep
    shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for folder in folders:
        for name, system in systems.items():
            for kind, share in bench["measure"](folder, system(folder)).items():
                shares[kind][name].append(share)
    rows = [[kind, *(f"{mean(own[name]):.2f}" for name in systems)] for kind, own in shares.items()]
    print(table(["Query", *systems], rows))


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
