"""What the pruning kernels need beside the index's files: bitmaps, scorer tables and scratch space."""

import threading
from typing import NamedTuple

import numpy as np

from ..arrays import F32, F64, I64, offsets
from ..index.layout import BLOCK_BITS, MAX_WINDOW, Runs
from ..index.segment import Segment
from ..index.snapshot import Snapshot
from ..jit import Table
from ..jit.primitives import LANES
from .driver import Scratch
from .exhaustive import new_terms
from .maxscore import Candidates
from .plan import Impacts, Lists, fill_bitmaps
from .topk import POOL_COUNTS

# A run gets a bitmap if it holds one in this many of its window's documents...
_DENSE_SHARE = 32
# ...and is long enough for a search in it to cost more than a bitmap does.
_DENSE_SIZE = 32


def lists_of(segment: Segment) -> Lists:
    if Lists not in segment.derived:
        runs = segment.sections(Runs)
        window_sizes = np.diff(runs.window_docs)
        long = np.flatnonzero(runs.run_sizes >= _DENSE_SIZE)
        dense = long[runs.run_sizes[long] >= window_sizes[runs.run_windows[long]] // _DENSE_SHARE]
        starts = 1 + offsets((window_sizes[runs.run_windows[dense]] + 31) >> 5)
        lists = Lists(*runs, np.zeros(len(runs.run_sizes), np.int32), np.zeros(starts[-1], np.int64))
        lists.run_bitmaps[dense] = starts[:-1]
        fill_bitmaps(lists, dense)
        segment.derived[Lists] = lists
    found: Lists = segment.derived[Lists]
    return found


class ScorerTables(NamedTuple):
    impacts: Table[Impacts]
    extremes: F64


def scorer_tables(snapshot: Snapshot, starts: I64, table: F32) -> ScorerTables:
    """`table` holds the saturation of every code, and `starts` where each segment's codes are in it."""
    impacts = [
        Impacts(
            table[start:],
            np.zeros(len(part.segment.file["run_starts"]), np.float32),
            np.zeros(len(part.segment.file["postings"]) >> BLOCK_BITS, np.float32),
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
        rows, room = max(2 * rows, 256), 2 * (MAX_WINDOW + LANES)  # candidates, and one more run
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
