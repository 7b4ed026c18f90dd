"""Turns the texts of batches into numbered tokens. A form is a token as it was written."""

import numpy as np

from ...analysis import Analyzer
from ...jit import kernel
from ...jit.arrays import I32, I64, grown
from ...jit.strings import Spans, StringTable
from ..format.stop_words import stop_word_key
from .batches import Texts
from .builder import SegmentBuilder, Stage
from .inverter import ScannedBatch


@kernel(cost=lambda tokens: 0.2 * len(tokens))
def _count_forms(tokens: I32, counts: I64) -> None:
    for i in range(len(tokens)):
        counts[tokens[i]] += 1


class BatchAnalyzer:
    """A thread scans, mostly without the GIL. The caller's thread folds and stems each new form once."""

    def __init__(self, analyzer: Analyzer, builder: SegmentBuilder) -> None:
        self._analyzer = analyzer
        self._builder = builder
        self._scanning: Stage[tuple[ScannedBatch, list[str]]] = builder.stage(depth=4)
        self._forms = StringTable()
        self._form_counts: I64 = np.zeros(0, np.int64)
        self._word_of_form: I32 = np.zeros(0, np.int32)
        self._term_of_form: I32 = np.zeros(0, np.int32)
        self._known_forms = 0  # those that have their word and term

    @property
    def nbytes(self) -> int:
        return self._forms.nbytes + self._form_counts.nbytes

    def add(self, texts: Texts) -> None:
        fields = self._builder.field_numbers(texts.fields)
        for scanned, new_forms in self._scanning.submit(self._scan, texts, fields):
            self._hand_on(scanned, new_forms)

    def finish(self) -> None:
        for scanned, new_forms in self._scanning.results():
            self._hand_on(scanned, new_forms)
        known = self._known_forms
        self._builder.words.count(self._word_of_form[:known], self._form_counts[:known])

    def _scan(self, texts: Texts, fields: I64) -> tuple[ScannedBatch, list[str]]:
        scan = self._analyzer.scan(texts.texts)
        known = self._forms.count
        tokens = self._forms.intern(scan.spans)
        self._form_counts = grown(self._form_counts, self._forms.count)
        _count_forms(tokens, self._form_counts)
        tokens <<= 1
        tokens |= scan.stacked
        sizes = np.diff(scan.firsts)
        used = np.flatnonzero(sizes)
        extents = np.bincount(texts.rows[used], minlength=texts.documents)
        scanned = ScannedBatch(tokens, sizes[used], fields[texts.text_fields[used]], extents)
        return scanned, self._forms.decode(known)

    def _hand_on(self, scanned: ScannedBatch, new_forms: list[str]) -> None:
        new = slice(self._known_forms, self._known_forms + len(new_forms))
        self._known_forms = new.stop
        self._word_of_form = grown(self._word_of_form, new.stop)
        self._term_of_form = grown(self._term_of_form, new.stop)
        self._word_of_form[new] = self._word_numbers(self._analyzer.normalize(new_forms))
        self._term_of_form[new] = self._builder.words.terms[self._word_of_form[new]]
        self._builder.invert(scanned, self._term_of_form[: new.stop])

    def _word_numbers(self, words: list[str]) -> I32:
        table = self._builder.words.table
        known = table.count
        numbers = table.intern(Spans.of(words))
        new = table.decode(known)
        stems = Spans.of(self._analyzer.stem(new))
        kept = np.flatnonzero(stems.ends > stems.starts)
        stopped = np.flatnonzero(stems.ends == stems.starts)
        terms = np.empty(len(new), np.int32)
        terms[stopped] = self._builder.stop_terms(stop_word_key(new[place]) for place in stopped)
        terms[kept] = self._builder.terms.intern(stems.take(kept))
        self._builder.words.set_terms(slice(known, table.count), terms)
        return numbers
