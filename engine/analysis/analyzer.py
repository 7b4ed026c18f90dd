"""An analyzer is a scanner, a folder and a stemmer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import I32, I64, U8, Bool, offsets, owners
from ..errors import UsageError
from ..jit import prefers_interpreter
from ..jit.kernel import Kernel
from ..strings import PADDING, Spans, StringTable
from . import filters, lucene, standard
from .characters import Classes

ANALYZERS = ("standard", "lucene", "whitespace", *filters.OWN_LETTERS)

_MICROS_PER_BYTE = 0.5  # for the interpreted scanner

# An index records the terms of this text, so that a changed stemmer cannot silently lose matches.
_PROBE = (
    "The generously organized universities' emergency: skies, dying, added, evening, pasted geologists "
    "C++ SKU-4471-B Crème Häusern Schülerinnen continuellement rápidamente lichamelijk abbandonata "
    "bibliotecas klokkerne flickorna taloissa házakban frumoasă kitaplarımız книгами ανθρώπων "
    "والمكتبات புத்தகங்கள் 東京都に ภาษาไทย हिन्दी"
)


class Token(NamedTuple):
    term: str  # "" for a stop word
    word: str  # folded but not stemmed
    position: int
    start: int  # in characters
    end: int


class Scan(NamedTuple):
    spans: Spans
    bounds: I64  # where each text starts in `spans.text`
    firsts: I64  # the tokens of text t are firsts[t] .. firsts[t + 1]

    @property
    def stacked(self) -> Bool:
        """Whole codes. Each follows its last part and shares that part's position."""
        stacked = np.zeros(len(self.spans.starts), np.bool_)
        np.less(self.spans.starts[1:], self.spans.starts[:-1], out=stacked[1:])
        return stacked

    def tokens_at(self, texts: I64, positions: I64, wants_code: Bool) -> I64:
        """The token at each of these positions of these texts."""
        stacked = np.append(self.stacked, False)
        unstacked = np.flatnonzero(~stacked)
        tokens: I64 = unstacked[unstacked.searchsorted(self.firsts[texts]) + positions]
        tokens += wants_code & stacked[tokens + 1]
        return tokens

    def characters(self, texts: I64, tokens: I64 | slice) -> tuple[I64, I64]:
        """Where these tokens start and end in their own texts, in characters."""
        continuations = np.flatnonzero(self.spans.text & 0xC0 == 0x80)
        places = self.bounds[texts], self.spans.starts[tokens], self.spans.ends[tokens]
        origins, starts, ends = (at - continuations.searchsorted(at) for at in places)
        return starts - origins, ends - origins


@dataclass(frozen=True)
class Analysis:
    """The tokens of many texts, as arrays. A form is a token as it was written."""

    scan: Scan
    forms: I32  # for each token, an index into `words` and `terms`
    words: list[str]  # of each form: folded but not stemmed
    terms: list[str]  # of each form: "" for a stop word

    @property
    def firsts(self) -> I64:
        """The tokens of text t are `firsts[t] .. firsts[t + 1]`."""
        return self.scan.firsts

    @cached_property
    def positions(self) -> I64:
        """Each token's position in its own text."""
        before = offsets(~self.scan.stacked)
        return before[1:] - 1 - before[self.firsts[owners(self.firsts)]]

    @cached_property
    def characters(self) -> tuple[I64, I64]:
        """Where each token starts and ends in its own text, in characters."""
        return self.scan.characters(owners(self.firsts), slice(None))


@dataclass(frozen=True, repr=False)
class Analyzer:
    name: str
    scanner: Kernel[[Spans, I64, U8, I64], None]
    classes: Classes
    fold: Callable[[list[str]], list[str]]  # forms to words
    stem: Callable[[list[str]], list[str]]  # words to terms; "" for a stop word

    def scan(self, texts: Sequence[bytes]) -> Scan:
        """Cut texts, given as valid UTF-8, into tokens."""
        data = b"\0".join([*texts, PADDING])
        bounds = offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        starts, ends = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
        text, firsts = np.frombuffer(data, np.uint8), np.zeros(len(bounds), np.int64)
        self._run_scanner(Spans(text, starts, ends), bounds, data.isascii(), firsts)
        return Scan(Spans(text, starts[: firsts[-1]], ends[: firsts[-1]]), bounds, firsts)

    def _run_scanner(self, spans: Spans, bounds: I64, is_ascii: bool, firsts: I64) -> None:
        if prefers_interpreter(_MICROS_PER_BYTE * len(spans.text)):
            self.scanner.interpreted(spans, bounds, self.classes.on_demand, firsts)
        else:
            self.scanner(spans, bounds, self.classes.ascii if is_ascii else self.classes.whole, firsts)

    def analyze(self, texts: Sequence[str]) -> Analysis:
        """Many texts at once. Each distinct form is folded and stemmed only once."""
        scan = self.scan([text.encode(errors="replace") for text in texts])
        table = StringTable(min(len(scan.spans.starts), 1 << 14))
        forms = table.intern(scan.spans)
        words = self.fold(table.spelled())
        return Analysis(scan, forms, words, self.stem(words))

    def tokens(self, text: str) -> list[Token]:
        """Every token of one text, stop words too."""
        analysis = self.analyze([text])
        columns = analysis.forms, analysis.positions, *analysis.characters
        return [
            Token(analysis.terms[form], analysis.words[form], position, start, end)
            for form, position, start, end in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def terms(self, text: str) -> list[str]:
        """The terms of one short text, in order. Lean, because every single search pays for it."""
        data = text.encode(errors="replace") + PADDING
        size = len(data)
        edges, limits = np.empty(2 * size, np.int32), np.array((0, size - len(PADDING) + 1, 0, 0))
        spans = Spans(data, edges, edges[size:])  # type: ignore[arg-type]
        self._run_scanner(spans, limits[:2], data.isascii(), limits[2:])
        count = limits.item(3)
        cuts = zip(edges[:count].tolist(), edges[size : size + count].tolist(), strict=True)
        return [term for term in self.stem(self.fold([data[a:b].decode() for a, b in cuts])) if term]

    @cached_property
    def fingerprint(self) -> str:
        return " ".join(self.stem(self.fold(_PROBE.split())))

    def __repr__(self) -> str:
        return f"get_analyzer({self.name!r})"

    def __reduce__(self) -> tuple[Callable[[str], "Analyzer"], tuple[str]]:
        return get_analyzer, (self.name,)


@cache
def get_analyzer(name: str) -> Analyzer:
    if name not in ANALYZERS:
        raise UsageError(f"unknown analyzer {name!r}; choose from {', '.join(sorted(ANALYZERS))}")
    if name == "whitespace":
        return Analyzer(name, standard.scan_whitespace, standard.WHITESPACE_CLASSES, list, list)
    if name == "lucene":
        return Analyzer(
            name,
            lucene.scan_lucene,
            lucene.LUCENE_CLASSES,
            filters.fold_like_lucene,
            filters.stem_like_lucene,
        )
    stem = list if name == "standard" else filters.Snowball(name)
    return Analyzer(name, standard.scan_standard, standard.STANDARD_CLASSES, filters.Folder(name), stem)
