"""Opening what a command is pointed at: an index or a folder of shards, here or on a cluster."""

import os
from pathlib import Path
from typing import Any

import click

from axiomsearch.engine import Searchable, is_index, open_collection
from axiomsearch.engine.shards import shard_paths


def is_plain_folder(path: Path) -> bool:
    """A folder of documents, rather than an index or a folder of indexes."""
    return os.path.isdir(path) and not is_index(path) and not shard_paths(path)


def dask_client(scheduler: str) -> Any:
    """Connected until the command ends."""
    from axiomsearch.experiments.cluster import connected

    return click.get_current_context().with_resource(connected(scheduler))


def open_to_rank(path: Path, scheduler: str | None) -> Searchable:
    collection = open_collection(path)
    if scheduler is None:
        return collection
    from axiomsearch.experiments.cluster import OnCluster

    return OnCluster(collection, dask_client(scheduler))
