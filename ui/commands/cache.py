import time
from pathlib import Path

import click

from axiomsearch.engine.sources.caches import Cache, cache_home, list_caches, purge_caches

from ..sizes import byte_size
from ..tables import bold, echo_lines, table
from ..terminal import counted, notice, print_json, visible
from .options import PATH


@click.command("cache")
@click.argument("action", type=click.Choice(["list", "purge"]), default="list")
@click.argument("folders", metavar="[FOLDER]...", type=PATH, nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each index.")
def command(action: str, folders: tuple[Path, ...], as_json: bool) -> None:
    """List the indexes that `search FOLDER` keeps, or purge those of some folders or of all."""
    if folders and action == "list":
        raise click.UsageError("only purge takes folders")
    caches = list_caches() if action == "list" else purge_caches(folders or None)
    if as_json:
        for cache in caches:
            folder = cache.folder and visible(cache.folder)
            print_json(cache._asdict() | {"path": visible(str(cache.path)), "folder": folder})
    elif action == "purge":
        size = byte_size(sum(cache.bytes for cache in caches))
        folders_purged = counted(len({cache.folder or cache.path for cache in caches}), "folder")
        click.echo(f"Purged the cache of {folders_purged}: {size}.")
    elif caches:
        header = list(map(bold, ["Folder", "Documents", "Size", "Updated"]))
        echo_lines(table([header, *map(_cells, caches)], "<>><"))
        notice(f"They are kept in {cache_home()}.")
    else:
        notice("No folder is cached.")


def _cells(cache: Cache) -> list[str]:
    updated = time.strftime("%Y-%m-%d %H:%M", time.localtime(cache.updated))
    return [
        visible(cache.folder or "(unfinished or damaged)"),
        f"{cache.documents:,}",
        byte_size(cache.bytes),
        updated,
    ]
