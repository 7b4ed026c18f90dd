from pathlib import Path

import click

from axiomsearch.engine import Index, is_index
from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.sources import Sources

from ..progress import progress_bar
from ..terminal import counted, notice, visible
from .options import PATH, index_argument

_SKIPPED_SHOWN = 20


@click.command("index")
@index_argument
@click.argument("paths", metavar="SOURCE...", type=PATH, nargs=-1, required=True)
@click.option("--analyzer", metavar="NAME", help="english (default), another language, standard, lucene, ...")
@click.option("--field", "fields", metavar="NAME", multiple=True, help="Search only this field. Repeatable.")
@click.option("--overwrite", is_flag=True, help="Replace an existing index instead of adding to it.")
def command(
    index_path: Path, paths: tuple[Path, ...], analyzer: str | None, fields: tuple[str, ...], overwrite: bool
) -> None:
    """Build INDEX from files and folders, or add to it.

    A SOURCE is a JSON Lines, text or Markdown file, gzipped or not, or a folder of them. A document
    whose id is already in the index replaces the old one. After an error the index is as it was.
    """
    sources = Sources(*paths, exclude=[index_path])
    with progress_bar("Indexing", sources.size) as sources.on_progress, sources.locating_errors():
        if is_index(index_path) and not overwrite:
            index = Index.open(index_path)
            _check_settings(index, analyzer, fields)
            index.add(sources)
        else:
            index = Index.create(
                index_path, sources, analyzer or "english", fields=list(fields) or None, overwrite=overwrite
            )
    _warn(index, sources.skipped)
    changes = f"{index.changes.added:,} added, {index.changes.replaced:,} replaced"
    click.echo(visible(f"{index_path}: {counted(len(index), 'document')} ({changes})"))
    click.echo(visible(f"Fields: {', '.join(index.fields) or 'none'}. Analyzer: {index.analyzer.name}."))


def _check_settings(index: Index, analyzer: str | None, fields: tuple[str, ...]) -> None:
    advice = "to change that, index all sources again with --overwrite"
    if analyzer and analyzer != index.analyzer.name:
        raise UsageError(f"this index uses the analyzer {index.analyzer.name}; {advice}")
    if fields and set(fields) != set(index.fields):
        raise UsageError(f"this index searches the fields {', '.join(index.fields)}; {advice}")


def _warn(index: Index, skipped: list[str]) -> None:
    for entry in skipped[:_SKIPPED_SHOWN]:
        notice(f"Skipped {entry}")
    if len(skipped) > _SKIPPED_SHOWN:
        notice(f"Skipped {counted(len(skipped) - _SKIPPED_SHOWN, 'more file')}")
    if len(index):
        for name, length in zip(index.fields, index.statistics.totals.field_lengths, strict=True):
            if not length:
                notice(f"No document has words in the field {name!r}.")
