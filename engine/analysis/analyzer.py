"""An analyzer is a scanner, a folder and a stemmer."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import I32, I64, U8, Bool, offsets, owners
from ..errors import UsageError
from ..jit import prefers_interpreter
from ..jit.kernel import Kernel
from ..strings import PADDING, Spans, StringTable, join_spans
from . import filters, lucene, standard
from .characters import Classes

ANALYZERS = ("standard", "lucene", "whitespace", *filters.OWN_LETTERS)

_SHORT_TEXT = 4096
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


class _Room:
    """Buffers for a text of up to `size` bytes. Memory views are cheaper to use than arrays."""

    def __init__(self, size: int) -> None:
        views: Any = [
            np.zeros(size, np.int32).data,
            np.zeros(size, np.int32).data,
            np.zeros(4, np.int64).data,
        ]
        self.starts, self.ends, self.limits = views
        self.bounds, self.firsts = self.limits[:2], self.limits[2:]
        self.joined: Any = np.empty(4 * size, np.uint8).data  # a character is in three tokens at most


class _Rooms(threading.local):
    def __init__(self) -> None:
        self.room = _Room(_SHORT_TEXT)


_rooms = _Rooms()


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
        data: Any = text.encode(errors="replace") + PADDING
        room = _rooms.room if len(data) <= _SHORT_TEXT else _Room(len(data))
        room.limits[1] = len(data) - len(PADDING) + 1
        spans = Spans(data, room.starts, room.ends)
        self._run_scanner(spans, room.bounds, data.isascii(), room.firsts)
        size = join_spans.sized(len(data))(spans, room.limits[3], room.joined)
        words = self.fold(str(room.joined[:size], "utf-8").split("\0")[:-1])
        return list(filter(None, self.stem(words)))

    @cached_property
    def fingerprint(self) -> str:
        return " ".join(self.stem(self.fold(_PROBE.split())))

    def __repr__(self) -> str:
        return f"get_analyzer({self.name!r})"

    def __reduce__(self) -> tuple[Callable[[str], "Analyzer"], tuple[str]]:
        return get_analyzer, (self.name,)


def get_analyzer(name: str) -> Analyzer:
    if name not in ANALYZERS:
        raise UsageError(f"unknown analyzer {name!r}; choose from {', '.join(sorted(ANALYZERS))}")
    return _built(name)


@cache
def _built(name: str) -> Analyzer:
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
