from pathlib import Path

import click

from axiomsearch.engine import Index
from axiomsearch.engine.shards import shard_paths
from axiomsearch.engine.sources.syncing import synced_sources

from ..sizes import byte_size
from ..tables import bold, echo_lines, table
from ..terminal import counted, print_json, visible
from .options import index_argument

_SOURCES_SHOWN = 10


@click.command("info")
@index_argument
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(index_path: Path, as_json: bool) -> None:
    """Show the size, fields, analyzer and sources of INDEX."""
    shards = shard_paths(index_path)
    for path in shards or [index_path]:
        if shards and not as_json:
            echo_lines([bold(visible(str(path)))])
        _show(Index.open(path), as_json)


def _show(index: Index, as_json: bool) -> None:
    info = index.info()
    sources = synced_sources(index)
    if as_json:
        print_json(info._asdict() | {"path": visible(str(info.path)), "sources": list(map(visible, sources))})
        return
    deleted = f", and {info.deleted:,} deleted that `compact` would clear" if info.deleted else ""
    more = [f"and {len(sources) - _SOURCES_SHOWN:,} more"] * (len(sources) > _SOURCES_SHOWN)
    facts = {
        "Documents": [f"{info.documents:,}{deleted}"],
        "Size": [f"{byte_size(info.bytes)} in {counted(info.segments, 'segment')}"],
        "Fields": [f"{name} ({counted(length, 'term')})" for name, length in info.fields.items()],
        "Analyzer": [info.analyzer],
        "Scorer": [info.scorer],
        "Sources": sources[:_SOURCES_SHOWN] + more,
    }
    rows = [
        ["" if number else bold(label), visible(line)]
        for label, lines in facts.items()
        for number, line in enumerate(lines)
    ]
    echo_lines(table(rows, "<<"))
