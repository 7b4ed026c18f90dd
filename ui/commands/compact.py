from pathlib import Path

import click

from axiomsearch.engine import Index

from ..sizes import byte_size
from ..terminal import counted, visible
from .options import index_argument


@click.command("compact")
@index_argument
def command(index_path: Path) -> None:
    """Write INDEX anew, so that no deleted or replaced text is left on disk."""
    index = Index.open(index_path)
    before = index.info()
    index.compact()
    sizes = f"{byte_size(before.bytes)} before, {byte_size(index.info().bytes)} now"
    click.echo(visible(f"{index_path}: {counted(len(index), 'document')}, {sizes}"))
