import os
from pathlib import Path
from typing import Any

import click

from axiomsearch.engine import Searchable, is_index
from axiomsearch.engine.sources import Sources
from axiomsearch.engine.sources.folders import Include
from axiomsearch.engine.sources.formats.readers import FORMAT_NAMES, ReadOptions
from axiomsearch.engine.sources.formats.streams import STDIN
from axiomsearch.engine.sources.syncing import Synced, sync

from ..collection import dask_client
from ..progress import progress_bar
from ..terminal import counted, notice, visible
from ..views.syncing import skipped_lines, sync_progress
from .options import PATH, folder_options, index_argument, scheduler_option


@click.command("index")
@index_argument
@click.argument("paths", metavar="SOURCE...", type=PATH, nargs=-1, required=True)
@click.option("--analyzer", metavar="NAME", help="english (default), another language, standard, lucene, ...")
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Search only this field. Repeatable.")
@click.option("--overwrite", is_flag=True, help="Replace an existing index instead of updating it.")
@click.option("--format", metavar="NAME", type=click.Choice(FORMAT_NAMES), help=f"{', '.join(FORMAT_NAMES)}.")
@click.option("--encoding", metavar="NAME", help="Of text files, such as utf-16 or cp1252.")
@click.option("--id-field", metavar="NAME", help="The key or column that holds a record's id.")
@click.option("--skip-bad", is_flag=True, help="Skip and count malformed records instead of stopping.")
@folder_options
@scheduler_option
@click.option("-v", "--verbose", is_flag=True, help="Name every file that is skipped.")
def command(
    index_path: Path,
    paths: tuple[Path, ...],
    analyzer: str | None,
    fields: tuple[str, ...],
    overwrite: bool,
    format: str | None,
    encoding: str | None,
    id_field: str | None,
    skip_bad: bool,
    passages: int | None,
    hidden: bool,
    no_ignore: bool,
    follow_links: bool,
    scheduler: str | None,
    verbose: bool,
) -> None:
    """Build INDEX from files and folders, or bring it up to date with them.

    A SOURCE is a document, a file of records, a folder of them, or - for standard input. Run again, it
    reads only the files that changed. A document whose id is already in the index replaces the old one.
    """
    if os.path.realpath(index_path) in map(os.path.realpath, paths) and not is_index(index_path):
        raise click.UsageError(
            f"{index_path} cannot be both the index and its source; name a new folder first"
        )
    options = ReadOptions(format, encoding, id_field, passages, (lambda error: None) if skip_bad else None)
    include = Include(hidden, no_ignore, follow_links)
    if scheduler:
        paths = tuple(path if path == STDIN else path.absolute() for path in paths)  # for the workers
    sources = Sources(*paths, options=options, include=include, exclude=[index_path])
    if scheduler:
        _build_shards(
            scheduler, index_path, sources, analyzer=analyzer, fields=fields or None, overwrite=overwrite
        )
        return
    with sync_progress() as progress:
        synced = sync(
            index_path,
            sources,
            analyzer=analyzer,
            fields=fields or None,
            overwrite=overwrite,
            on_progress=progress,
        )
    index = synced.target
    for line in skipped_lines(synced.skipped, verbose):
        notice(line)
    _summarise(index_path, index, _changes(synced))


def _build_shards(scheduler: str, path: Path, sources: Sources, **settings: Any) -> None:
    from axiomsearch.experiments import build_shards

    with progress_bar("Building shards", 0) as advance:
        shards, skipped = build_shards(dask_client(scheduler), path, sources, on_progress=advance, **settings)
    for line in skipped_lines(skipped):
        notice(line)
    _summarise(path, shards, counted(len(shards.indexes), "shard"))


def _summarise(path: Path, index: Searchable, details: str) -> None:
    _warn_of_empty_fields(index)
    click.echo(visible(f"{path}: {counted(len(index), 'document')} ({details})"))
    click.echo(visible(f"Fields: {', '.join(index.fields) or 'none'}. Analyzer: {index.analyzer.name}."))


def _changes(synced: Synced) -> str:
    added, replaced, deleted = synced.changes
    text = f"{added:,} added, {replaced:,} replaced" + (f", {deleted:,} deleted" if deleted else "")
    return f"{text}; {counted(synced.unchanged, 'file')} unchanged" if synced.unchanged else text


def _warn_of_empty_fields(index: Searchable) -> None:
    if len(index):
        for name, length in zip(index.fields, index.statistics.totals.field_lengths, strict=True):
            if not length:
                notice(f"No document has words in the field {name!r}.")
