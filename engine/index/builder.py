"""Builds one segment from batches of documents.

Four stages overlap. The caller's thread reads documents and stems new words, which needs the GIL.
One thread each scans, inverts and compresses, mostly without it.
"""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any, Generic, TypeVar

import numpy as np

from ..analysis import Analyzer
from ..arrays import I32, I64, grown, joined
from ..strings import Spans, StringTable
from .batches import Batch
from .container import ContainerWriter
from .inverter import Inverter, ScannedBatch
from .store import StoreWriter, compress

R = TypeVar("R")

# Sections are addressed by 32 bits, and windows by 16. Both leave room for the batches under way.
_MAX_BYTES = 1 << 30
_MAX_WINDOWS = 50_000
# Scratch space for inverting is about 40 bytes a token.
_BUDGET_PER_TOKEN = 160
# Of the budget, for the segment itself. The rest is scratch, batches under way, and what malloc keeps.
_HELD_SHARE = 0.4


class _Stage(Generic[R]):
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
    def __init__(self, file: IO[bytes], analyzer: Analyzer, window: int, memory: int) -> None:
        self._out = ContainerWriter(file)
        self._analyzer, self._window, self._memory = analyzer, window, memory
        self._store, self._inverter = StoreWriter(self._out), Inverter()
        self._ids, self._forms, self._terms = StringTable(), StringTable(), StringTable()
        self._term_of_form: I32 = np.zeros(0, np.int32)
        self._stemmed_forms = 0
        self._words: list[str] = []
        self._fields: dict[str, int] = {}
        self._replaced: list[I32] = []
        self._pending: list[ScannedBatch] = []
        self._scanning: _Stage[tuple[ScannedBatch, list[str]]] = _Stage(depth=4)
        self._storing: _Stage[None] = _Stage(depth=4)
        self._inverting: _Stage[None] = _Stage(depth=2)

    @property
    def is_full(self) -> bool:
        held = self._inverter.nbytes + self._ids.nbytes + self._forms.nbytes + self._terms.nbytes
        return (
            held > min(self._memory * _HELD_SHARE, _MAX_BYTES) or len(self._inverter.windows) > _MAX_WINDOWS
        )

    def add(self, batch: Batch) -> None:
        fields = np.array(
            [self._fields.setdefault(name, len(self._fields)) for name in batch.fields], np.int64
        )
        self._storing.submit(self._keep, batch.ids, batch.stored, batch.columns)
        for scanned, new_forms in self._scanning.submit(self._scan, batch.texts, fields, len(batch.ids)):
            self._queue(scanned, new_forms)

    def _keep(self, ids: list[str], stored: list[bytes], columns: dict[str, bytes | None]) -> None:
        earlier = self._ids.append(Spans.of(ids))
        self._replaced.append(earlier[earlier >= 0])
        self._store.add(stored, columns)

    def _scan(self, texts: list[bytes], fields: I64, docs: int) -> tuple[ScannedBatch, list[str]]:
        scan, known = self._analyzer.scan(texts), self._forms.count
        tokens = self._forms.intern(scan.spans)
        tokens <<= 1
        tokens |= scan.stacked
        sizes = np.diff(scan.firsts).reshape(docs, len(fields))
        rows, columns = np.nonzero(sizes)
        scanned = ScannedBatch(
            tokens, sizes[rows, columns], fields[columns], np.bincount(rows, minlength=docs)
        )
        return scanned, self._forms.spelled(known)

    def _queue(self, scanned: ScannedBatch, new_forms: list[str]) -> None:
        """Stem the batch's new forms, and hand the pending batches on if it would not fit their window."""
        docs = sum(len(batch.doc_entries) for batch in (*self._pending, scanned))
        tokens = sum(len(batch.tokens) for batch in self._pending)
        if docs > self._window or tokens > self._memory // _BUDGET_PER_TOKEN:
            self._invert_pending()
        self._pending.append(scanned)
        words = self._analyzer.fold(new_forms)
        spans = Spans.of(self._analyzer.stem(words))
        kept = np.flatnonzero(spans.ends > spans.starts)
        terms = np.full(len(words), -1, np.int32)
        terms[kept] = self._terms.intern(Spans(spans.text, spans.starts[kept], spans.ends[kept]))
        first, self._stemmed_forms = self._stemmed_forms, self._stemmed_forms + len(words)
        self._term_of_form = grown(self._term_of_form, self._stemmed_forms)
        self._term_of_form[first : self._stemmed_forms] = terms
        self._words.append("\n".join(["", *dict.fromkeys(words)]))

    def _invert_pending(self) -> None:
        self._inverting.submit(self._inverter.add, self._pending, self._term_of_form[: self._stemmed_forms])
        self._pending = []

    def finish(self) -> I64:
        """Write the segment. Returns the documents whose id came again later in it."""
        for scanned, new_forms in self._scanning.results():
            self._queue(scanned, new_forms)
        self._invert_pending()
        self._storing.results()
        self._store.finish()
        for prefix, table in ("id", self._ids), ("term", self._terms):
            for name, array in table.trimmed()._asdict().items():
                self._out.extend(f"{prefix}_{name}", array)
        self._out.extend("words", np.frombuffer(compress("".join(self._words).encode()), np.uint8))
        self._inverting.results()
        totals = self._inverter.write(self._out, self._terms.count, len(self._fields))
        self._out.finish({"fields": list(self._fields), **totals})
        return joined(self._replaced, np.int64)

    def close(self) -> None:
        for stage in self._scanning, self._storing, self._inverting:
            stage.close()
