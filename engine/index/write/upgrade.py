"""An index of format 1 is searched as it is. Its first change also indexes its stored documents again.

Format 1 lists each synced file's ids with the file, where later segments hold each document's origin.
"""

from typing import Any, NamedTuple

import numpy as np

from ...jit.arrays import I64
from ...jit.strings import Spans
from ..commit import Commit
from ..format.segment import Segment
from ..format.store import decompress
from ..source_files import SourceFiles


class FoundOrigins(NamedTuple):
    by_segment: dict[str, I64]
    attachments: list[str]  # which held long lists of ids

    def of(self, segment: Segment, docs: I64) -> I64:
        return self.by_segment[segment.name][docs]


def number_files(commit: Commit, sources: SourceFiles) -> FoundOrigins:
    """Give each file its origin, and find the documents that came from it."""
    owners: dict[str, int] = {}
    rivals = set()
    attachments = []
    for path, entry in sources.files.items():
        listed: Any = entry.documents  # NUL-ended ids, or the name of the attachment that holds them
        if isinstance(listed, str):
            attachments.append(listed)
            listed = decompress(commit.attachment(listed))
        ids = listed.decode().split("\0")[:-1]
        origin = sources.new_origin()
        sources.files[path] = entry._replace(documents=len(ids), origin=origin)
        rivals |= {(owners[id], origin) for id in ids if id in owners}
        owners.update(dict.fromkeys(ids, origin))
    sources.join(rivals)
    names = list(owners)
    spans = Spans.of(owners)
    is_gone = commit.snapshot.numbers(names) < 0
    unread = {entry.origin for entry in sources.files.values() if entry.stamp is None}
    for row in np.flatnonzero(is_gone).tolist():
        if owners[names[row]] in unread:  # it was given up by another file, and is to come back
            is_gone[row] = False
        else:
            sources.remember_missing(names[row], owners[names[row]])
    by_segment = {}
    for segment in (part.segment for part in commit.parts):
        docs = segment.find("id", spans)
        by_segment[segment.name] = np.zeros(segment.size, np.int64)
        by_segment[segment.name][docs[docs >= 0]] = np.array(list(owners.values()), np.int64)[docs >= 0]
        rows = np.flatnonzero(is_gone & (docs >= 0)).tolist()
        deleted = zip(rows, segment.store.read(docs[rows]), strict=True)
        sources.remember_deleted(set(), ((names[row], old, owners[names[row]]) for row, old in deleted))
    return FoundOrigins(by_segment, attachments)
