"""What keeping an index up to date costs: a folder that has not changed, and one new document."""

import os
import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from axiomsearch.engine import Index
from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources.syncing import sync

from .common import best_seconds, hardware, seconds, table

FILES_IN_A_FOLDER = 100
SMALL_INDEX = 1000


def list_files(folder: str) -> int:
    """The least that any re-index must do. Returns the files' total size."""
    with os.scandir(folder) as entries:
        return sum(list_files(entry.path) if entry.is_dir() else entry.stat().st_size for entry in entries)


def unchanged_folder(scratch: Path, files: int) -> str:
    notes = scratch / "notes"
    index = scratch / "notes.idx"
    for number in range(files):
        path = notes / f"topic-{number // FILES_IN_A_FOLDER}" / f"note-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Note {number}\n\nSome words on subject {number % 97}.\n")
    sync(index, Sources(notes))

    def again() -> None:
        if sync(index, Sources(notes)).unchanged != files:
            raise click.ClickException("the re-index read some files")

    jobs: dict[str, Callable[[], object]] = {
        "scandir and stat": lambda: list_files(str(notes)),
        "re-index": again,
    }
    rows = [[name, f"{1000 * best_seconds(job, 7):.1f}"] for name, job in jobs.items()]
    return table([f"{files:,} unchanged files", "ms"], rows)


def one_document(path: Path, repeats: int) -> list[str]:
    """Each change opens the index, as a new process would, and is synced to disk."""
    size = len(Index.open(path))
    old_ids = Index.open(path).search("time", repeats + 1).ids
    if len(old_ids) <= repeats:
        raise click.ClickException(f"fewer than {repeats + 1} documents of {path} hold the word 'time'")
    cells = [f"{size:,} documents"]
    for ids in [f"new-{number}" for number in range(repeats + 1)], old_ids:
        times = [1000 * add_seconds(path, id) for id in ids][1:]  # the first warms up
        cells += f"{statistics.median(times):.1f}", f"{max(times):.1f}"
    return cells


def add_seconds(path: Path, id: str) -> float:
    return seconds(lambda: Index.open(path).add([{"id": id, "text": "One more short passage of text."}]))


@click.command()
@click.argument("large_index", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--files", default=10_000, help="How many files the folder holds.")
@click.option("--repeats", default=21, help="How many documents are added, and how many replaced.")
def main(large_index: Path, files: int, repeats: int) -> None:
    """LARGE_INDEX is copied, and stays as it is."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        click.echo(unchanged_folder(scratch, files))
        Index.create(scratch / "small", ({"id": n, "text": f"time {n}"} for n in range(SMALL_INDEX)))
        shutil.copytree(large_index, scratch / "large")
        os.sync()  # or the first commits would wait for the copy
        rows = [one_document(scratch / size, repeats) for size in ("small", "large")]
    click.echo()
    click.echo(table(["One document, ms", "add, median", "worst", "replace, median", "worst"], rows))
    click.echo(f"\n{hardware()}")


if __name__ == "__main__":
    main()
