from pathlib import Path

import click

from axiomsearch.engine import check_index

from ..sizes import byte_size
from ..terminal import counted, visible
from .options import index_argument


@click.command("check")
@index_argument
def command(index_path: Path) -> None:
    """Verify every byte of INDEX against its checksums."""
    files = check_index(index_path)
    if faults := [file.fault for file in files if file.fault]:
        others = f" (and {counted(len(faults) - 1, 'more file')})" if faults[1:] else ""
        raise click.ClickException(f"{faults[0]}{others}")
    size = byte_size(sum(file.bytes for file in files))
    click.echo(visible(f"{index_path} is whole: {counted(len(files), 'file')}, {size}."))
