"""The steps of a commit that only syncing needs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from ..analysis import get_analyzer
from ..api import Index
from ..arrays import offsets
from ..documents import Document
from ..index.commit import Commit
from ..index.schema import Budget, Schema
from ..index.storage import MANIFEST, Folder
from ..index.writer import Writer


@contextmanager
def creating(
    path: str | os.PathLike[str], analyzer: str, fields: Sequence[str] | None, overwrite: bool
) -> Iterator[tuple[Index, Writer]]:
    """`Index.create` as a transaction."""
    chosen, folder = get_analyzer(analyzer), Folder(path)
    empty = Commit(chosen, chosen.fingerprint, Schema.of(fields))
    index = Index(folder, empty, Budget())
    with folder.claimed(overwrite):
        if MANIFEST not in folder.names():
            empty.publish(folder)
        with index._writing(empty) as change:
            yield index, change


def detach(change: Writer, name: str) -> None:
    change._attachments.pop(name, None)


def add_runs(change: Writer, documents: Iterable[Document], counts: Iterable[int]) -> list[bytes]:
    """Add documents, and return the ids of each run of them, each id followed by a NUL.

    The ids, generated ones too, come straight from the new segments. `counts` is read after the documents.
    """
    before = len(change._parts)
    change.add(documents)
    spans = [part.segment.all_ids() for part in change._parts[before:]]
    text = b"".join(own.text[: own.ends[-1] + 1].tobytes() for own in spans)
    starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == 0) + 1)
    return [text[start:end] for start, end in pairwise(starts[offsets(list(counts))].tolist())]
