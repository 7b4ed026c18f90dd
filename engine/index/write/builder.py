"""Builds one segment from what is stored of documents, and from their numbered tokens.

One thread each inverts and compresses, mostly without the GIL, while the caller's prepares the next batch.
"""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any, Generic, TypeVar

import numpy as np

from ...jit.arrays import I32, I64, joined
from ...jit.strings import Spans, StringTable
from ..format.container import ContainerWriter
from ..format.layout import Vectors, vectors_prefix, weights_prefix
from ..format.store import StoreWriter
from ..format.words import WordWriter
from ..schema import Budget
from .batches import Stored
from .inverter import Inverter, ScannedBatch
from .passages import PassageWriter
from .vectors import write_vectors
from .weights import BYTES_PER_WEIGHT, WeightWriter

R = TypeVar("R")

# Windows are addressed by 16 bits. This leaves room for the batches under way.
_MAX_WINDOWS = 50_000


class Stage(Generic[R]):
    """A thread that works through jobs in order, with a bounded number of them under way."""

    def __init__(self, depth: int) -> None:
        self._thread = ThreadPoolExecutor(1, "axiomsearch-index")
        self._jobs: deque[Future[R]] = deque()
        self._depth = depth

    def submit(self, job: Callable[..., R], *args: Any) -> list[R]:
        """Returns the results of the jobs that have finished since the last call."""
        self._jobs.append(self._thread.submit(job, *args))
        return self.results(leave=self._depth)

    def results(self, leave: int = 0) -> list[R]:
        finished = []
        while len(self._jobs) > leave or (self._jobs and self._jobs[0].done()):
            finished.append(self._jobs.popleft().result())
        return finished

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)


class SegmentBuilder:
    def __init__(self, file: IO[bytes], budget: Budget) -> None:
        self.terms = StringTable()
        self.words = WordWriter()
        self._out = ContainerWriter(file, "segment")
        self._budget = budget
        self._store = StoreWriter(self._out)
        self._inverter = Inverter()
        self._passages = PassageWriter()
        self._weights: dict[str, WeightWriter] = {}
        self._vectors: dict[str, list[Vectors]] = {}
        self._typed_bytes = 0
        self._ids = StringTable()
        self._stop_words: dict[int, int] = {}
        self._fields: dict[str, int] = {}
        self._origins: list[I64] = []
        self._earlier: list[I32] = []
        self._pending: list[ScannedBatch] = []
        self._term_of_form: I32 = np.zeros(0, np.int32)
        self._stages: list[Stage[Any]] = []
        self._storing: Stage[None] = self.stage(depth=4)
        self._inverting: Stage[None] = self.stage(depth=2)

    def stage(self, depth: int) -> Stage[Any]:
        """A thread that ends with this builder."""
        self._stages.append(Stage(depth))
        return self._stages[-1]

    def is_full(self, held_elsewhere: int) -> bool:
        tables = self._ids.nbytes + self.words.table.nbytes + self.terms.nbytes
        held = held_elsewhere + tables + self._typed_bytes + self._inverter.nbytes
        return held > self._budget.segment_bytes or len(self._inverter.windows) > _MAX_WINDOWS

    def field_numbers(self, names: Iterable[str]) -> I64:
        return np.array([self._fields.setdefault(name, len(self._fields)) for name in names], np.int64)

    def stop_terms(self, keys: Iterable[int]) -> list[int]:
        """What stands for each of these stop words among the terms: -1 less its number."""
        return [-1 - self._stop_words.setdefault(key, len(self._stop_words)) for key in keys]

    def store(self, stored: Stored, on_repeats: Callable[[I64], None] | None = None) -> None:
        """`on_repeats` is told the rows whose id came before. What it raises ends the building."""
        self._storing.submit(self._keep, stored, on_repeats)

    def _keep(self, stored: Stored, on_repeats: Callable[[I64], None] | None) -> None:
        self._passages.add(self._ids.count, stored.passages)
        self._keep_typed(self._ids.count, stored)
        self._earlier.append(self._ids.append(Spans.of(stored.ids)))
        if on_repeats:
            on_repeats(np.flatnonzero(self._earlier[-1] >= 0))
        self._origins.append(stored.origins)
        self._store.add(stored.packed, stored.columns)

    def _keep_typed(self, first_doc: int, stored: Stored) -> None:
        for name, weights in stored.weights.items():
            if weights.terms:
                self._weights.setdefault(name, WeightWriter()).add(first_doc, weights)
                self._typed_bytes += BYTES_PER_WEIGHT * len(weights.terms)
        for name, (rows, values) in stored.vectors.items():
            if len(rows):
                self._vectors.setdefault(name, []).append(Vectors(first_doc + rows, values))
                self._typed_bytes += values.nbytes

    def _write_typed(self) -> dict[str, list[str]]:
        """Returns their names, for the segment's note."""
        for number, weights in enumerate(self._weights.values()):
            weights.write(self._out, weights_prefix(number), self._ids.count, self._budget.window)
        for number, vectors in enumerate(self._vectors.values()):
            write_vectors(self._out, vectors_prefix(number), vectors)
        return {"weight_fields": list(self._weights), "vector_fields": list(self._vectors)}

    def invert(self, scanned: ScannedBatch, term_of_form: I32) -> None:
        """The pending batches are handed on once this one would not fit their window."""
        docs = sum(len(batch.doc_extents) for batch in (*self._pending, scanned))
        tokens = sum(len(batch.tokens) for batch in self._pending)
        if docs > self._budget.window or tokens > self._budget.window_tokens:
            self._invert_pending()
        self._pending.append(scanned)
        self._term_of_form = term_of_form

    def _invert_pending(self) -> None:
        self._inverting.submit(self._inverter.add, self._pending, self._term_of_form)
        self._pending = []

    def finish(self) -> I64:
        """Write the segment. Returns, for each document, the one before it with the same id, or -1."""
        self._invert_pending()
        self._storing.results()
        self._store.finish()
        self._out.add_strings("id", self._ids.trimmed())
        self._out.add_strings("term", self.terms.trimmed())
        self.words.write(self._out)
        self._out.extend("stop_keys", np.array(list(self._stop_words), np.uint32))
        self._passages.write(self._out)
        origins = joined(self._origins, np.int64)
        firsts = np.flatnonzero(np.diff(origins, prepend=-1))
        self._out.add_narrowed("origin_docs", np.append(firsts, len(origins)))
        self._out.add_narrowed("origins", origins[firsts])
        typed = self._write_typed()
        self._inverting.results()
        totals = self._inverter.write(self._out, self.terms.count, len(self._fields))
        self._out.finish({"fields": list(self._fields), **typed, **totals})
        return joined(self._earlier, np.int64)

    def close(self) -> None:
        for stage in self._stages:
            stage.close()
