import os
from pathlib import Path

import click

from axiomsearch.engine import Changes, Index
from axiomsearch.engine.sources.syncing import forget

from ..terminal import counted, visible
from .options import PATH, index_argument


@click.command("delete")
@index_argument
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--source", "sources", type=PATH, multiple=True, help="Delete what this file or folder gave. Repeatable."
)
def command(index_path: Path, ids: tuple[str, ...], sources: tuple[Path, ...]) -> None:
    """Delete documents from INDEX, each with all its passages. Your own files are not touched.

    The text stays in the index's files until a merge or `compact`.
    """
    if bool(ids) == bool(sources):
        raise click.UsageError("name either the ids to delete, or a file or folder with --source")
    index = Index.open(index_path)
    changes = _delete(index, ids) if ids else forget(index, sources)
    click.echo(visible(f"{index_path}: {counted(len(index), 'document')} ({changes.deleted:,} deleted)"))


def _delete(index: Index, ids: tuple[str, ...]) -> Changes:
    with index.transaction() as change:
        # A file is shown by its relative path.
        stored = [id if change.holds(id) else os.path.realpath(id) for id in ids]
        if unknown := [id for id, own in zip(ids, stored, strict=True) if not change.holds(own)]:
            advice = "; for all that a file or folder gave, use --source" * os.path.exists(unknown[0])
            raise click.ClickException(f"the index has no document with the id {unknown[0]!r:.200}{advice}")
        change.delete(stored)
    return change.changes
