"""axiomsearch, with its defaults."""

from pathlib import Path

from axiomsearch.engine import Index
from axiomsearch.engine.sources import Sources

from .engines import Search


def build(corpus: Path, folder: Path, threads: int) -> None:
    """The builder chooses its own number of threads."""
    Index.create(folder, Sources(corpus))


def searches(folder: Path) -> dict[str, Search]:
    index = Index.open(folder)
    return {"auto": lambda queries, k: index.search_many(queries, k=k, threads=1)}
