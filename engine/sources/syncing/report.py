"""What a sync tells its caller."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...api import Index
from ...index.schema import Changes

HOW_TO_FORGET = "to remove its documents, use delete --source"
NO_DOCUMENT = "it holds only one object, with neither an id nor a text, as an error message does"
UNMOUNTED = f"its drive seems not to be mounted; {HOW_TO_FORGET}"

Progress = Callable[[int, int], None]  # the bytes read, and the bytes to read


class Skipped(NamedTuple):
    path: str
    reason: str
    bad_records: int = 0  # if any, only they were skipped, and `reason` is that of the first
    is_kept: bool = False  # the index still holds an earlier version
    is_new: bool = False  # found out by this sync


class Synced(NamedTuple):
    target: Index
    changes: Changes = Changes()  # in documents
    unchanged: int = 0  # files
    skipped: Sequence[Skipped] = ()
