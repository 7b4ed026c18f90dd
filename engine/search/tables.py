"""What the pruning kernels need beside the index's files: bitmaps, scorer tables and scratch space."""

import threading
from typing import NamedTuple

import numpy as np

from ..index.format.layout import Partitions
from ..index.format.postings import (
    BLOCK_BITS,
    MAX_WINDOW,
)
from ..index.format.segment import Segment
from ..index.snapshot import Snapshot
from ..jit import Table
from ..jit.arrays import F32, F64, I64, offsets
from ..jit.primitives import LANES
from .exhaustive import new_terms
from .kernels.driver import Scratch
from .kernels.maxscore import Candidates
from .kernels.state import Impacts, PostingLists, fill_bitmaps
from .kernels.topk import POOL_COUNTS

# A partition gets a bitmap if it holds one in this many of its window's documents...
_DENSE_SHARE = 32
# ...and is long enough for a search in it to cost more than a bitmap does.
_DENSE_SIZE = 32


def lists_of(segment: Segment) -> PostingLists:
    if PostingLists not in segment.derived:
        partitions = segment.whole(Partitions)
        window_sizes = np.diff(partitions.window_docs)
        long = np.flatnonzero(partitions.partition_sizes >= _DENSE_SIZE)
        dense = long[
            partitions.partition_sizes[long]
            >= window_sizes[partitions.partition_windows[long]] // _DENSE_SHARE
        ]
        starts = 1 + offsets((window_sizes[partitions.partition_windows[dense]] + 31) >> 5)
        lists = PostingLists(
            partitions, np.zeros(len(partitions.partition_sizes), np.int32), np.zeros(starts[-1], np.int64)
        )
        lists.partition_bitmaps[dense] = starts[:-1]
        fill_bitmaps(lists, dense)
        segment.derived[PostingLists] = lists
    found: PostingLists = segment.derived[PostingLists]
    return found


class ScorerTables(NamedTuple):
    impacts: Table[Impacts]
    extremes: F64


def scorer_tables(snapshot: Snapshot, starts: I64, table: F32) -> ScorerTables:
    """`table` holds the saturation of every code, and `starts` where each segment's codes are in it."""
    impacts = [
        Impacts(
            table[start:],
            np.zeros(len(part.segment.lazy(Partitions).partition_starts), np.float32),
            np.zeros(len(part.segment.lazy(Partitions).postings) >> BLOCK_BITS, np.float32),
        )
        for part, start in zip(snapshot.parts, starts, strict=False)
    ]
    return ScorerTables(Table(impacts), np.array([table.min(), table.max()], np.float64))


class _Workspace(threading.local):
    scratch: Scratch | None = None


_workspace = _Workspace()


def scratch_for(rows: int, k: int) -> Scratch:
    """This thread's scratch space, large enough for queries over this many distinct terms."""
    scratch = _workspace.scratch
    if scratch is None or len(scratch.repeats) < rows or len(scratch.keys) < 2 * k + 2:
        rows, room = max(2 * rows, 256), 2 * (MAX_WINDOW + LANES)  # candidates, and one more partition
        scratch = _workspace.scratch = Scratch(
            Table(
                [
                    Candidates(
                        np.zeros(room, np.float32),
                        np.zeros(room, np.uint16),
                        np.zeros(room, np.float32),
                        np.zeros(room, np.uint16),
                    )
                ]
            ),
            Table([new_terms(rows)]),
            np.zeros(rows, np.int64),
            np.zeros(rows, np.int64),
            np.zeros(max(2 * k + 2, 2048), np.int64),
            np.zeros(POOL_COUNTS, np.int64),
            np.zeros(1, np.float32),
        )
    return scratch
