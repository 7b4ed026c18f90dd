from pathlib import Path

import click

from axiomsearch.engine import check_index
from axiomsearch.engine.shards import shard_paths

from ..sizes import byte_size
from ..terminal import counted, visible
from .options import index_argument


@click.command("check")
@index_argument
def command(index_path: Path) -> None:
    """Verify every byte of INDEX against its checksums."""
    files = [file for path in shard_paths(index_path) or [index_path] for file in check_index(path)]
    if faults := [file.fault for file in files if file.fault]:
        others = f" (and {counted(len(faults) - 1, 'more file')})" if faults[1:] else ""
        raise click.ClickException(f"{faults[0]}{others}")
    size = byte_size(sum(file.bytes for file in files))
    click.echo(visible(f"{index_path} is whole: {counted(len(files), 'file')}, {size}."))
