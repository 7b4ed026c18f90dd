"""An analyzer is a tokenizer, a normaliser and a stemmer."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from ..errors import UsageError
from ..jit.arrays import I32, I64, U8, Bool, offsets, owners
from ..jit.kernel import Kernel
from ..jit.strings import PADDING, Spans, StringTable, join_spans
from . import lucene, normalize, standard
from .characters import Classes

ANALYZERS = ("standard", "lucene", "whitespace", *normalize.OWN_LETTERS)

_SHORT_TEXT = 4096

# An index records the terms of this text, so that a changed stemmer cannot silently lose matches.
_PROBE = (
    "The generously organized universities' emergency: skies, dying, added, evening, pasted geologists "
    "C++ SKU-4471-B Crème Häusern Schülerinnen continuellement rápidamente lichamelijk abbandonata "
    "bibliotecas klokkerne flickorna taloissa házakban frumoasă kitaplarımız книгами ανθρώπων "
    "والمكتبات புத்தகங்கள் 東京都に ภาษาไทย हिन्दी"
)
# And the tokens of this one, which meets each rule of each tokenizer.
_TOKEN_PROBE = (
    "It's C++ F# a_b x-1 getURL 2,750.5 v1.2 a@b.c/d U.S.A. "
    'e\u0301\u00ad\u00e9 \u05d0"\u05d1 東京に ไทย 한국 ٣ 😀'
)


class Token(NamedTuple):
    term: str  # "" for a stop word
    word: str  # normalised but not stemmed
    position: int
    start: int  # in characters
    end: int


class Scanned(NamedTuple):
    """The tokens of one text, stop words too."""

    terms: list[str]
    words: list[str]
    roles: bytes


class Scan(NamedTuple):
    spans: Spans
    bounds: I64  # where each text starts in `spans.text`
    firsts: I64  # the tokens of text t are firsts[t] .. firsts[t + 1]
    roles: U8

    @property
    def stacked(self) -> Bool:
        """The tokens that share the position of the word before them."""
        stacked: Bool = self.roles != standard.WORD
        return stacked

    def words_at(self, texts: I64, positions: I64) -> tuple[I64, I64]:
        """The word at each of these positions of these texts, and how many tokens share its position."""
        words = np.flatnonzero(np.append(self.roles, standard.WORD) == standard.WORD)
        numbers = words.searchsorted(self.firsts[texts]) + positions
        return words[numbers], words[numbers + 1] - words[numbers]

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
    words: list[str]  # of each form: normalised but not stemmed
    terms: list[str]  # of each form: "" for a stop word

    @property
    def firsts(self) -> I64:
        """The tokens of text t are `firsts[t] .. firsts[t + 1]`."""
        return self.scan.firsts

    def scanned(self, text: int) -> Scanned:
        own = slice(self.firsts[text], self.firsts[text + 1])
        forms = self.forms[own].tolist()
        terms = [self.terms[form] for form in forms]
        return Scanned(terms, [self.words[form] for form in forms], self.scan.roles[own].tobytes())

    def each_scanned(self) -> Iterator[Scanned]:
        forms = self.forms.tolist()
        terms = [self.terms[form] for form in forms]
        words = [self.words[form] for form in forms]
        roles = self.scan.roles.tobytes()
        return (Scanned(terms[a:b], words[a:b], roles[a:b]) for a, b in pairwise(self.firsts.tolist()))

    @cached_property
    def positions(self) -> I64:
        """Each token's position in its own text."""
        before = offsets(~self.scan.stacked)
        return before[1:] - 1 - before[self.firsts[owners(self.firsts)]]

    @cached_property
    def characters(self) -> tuple[I64, I64]:
        """Where each token starts and ends in its own text, in characters."""
        return self.scan.characters(owners(self.firsts), slice(None))


class _Buffers:
    """For a text of up to `size` bytes. Memory views are cheaper to use than arrays."""

    def __init__(self, size: int) -> None:
        views: Any = [
            np.zeros(size, np.int32).data,
            np.zeros(size, np.int32).data,
            np.zeros(4, np.int64).data,
        ]
        self.starts, self.ends, self.limits = views
        self.bounds = self.limits[:2]
        self.firsts = self.limits[2:]
        self.joined: Any = np.empty(8 * size, np.uint8).data  # a character is in six tokens at most
        self.roles: Any = np.zeros(size, np.uint8).data


class _Local(threading.local):
    def __init__(self) -> None:
        self.buffers = _Buffers(_SHORT_TEXT)


_local = _Local()


@dataclass(frozen=True, repr=False)
class Analyzer:
    name: str
    scanner: Kernel[[Spans, I64, U8, I64, U8], None]
    classes: Classes
    normalize: Callable[[list[str]], list[str]]  # forms to words
    stem: Callable[[list[str]], list[str]]  # words to terms; "" for a stop word

    def scan(self, texts: Sequence[bytes]) -> Scan:
        """Cut texts, given as valid UTF-8, into tokens."""
        data = b"\0".join([*texts, PADDING])
        bounds = offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        starts, ends = np.empty(len(data), np.int32), np.empty(len(data), np.int32)
        text = np.frombuffer(data, np.uint8)
        firsts = np.zeros(len(bounds), np.int64)
        roles = np.zeros(len(data), np.uint8)
        self._run_scanner(Spans(text, starts, ends), bounds, data.isascii(), firsts, roles)
        return Scan(
            Spans(text, starts[: firsts[-1]], ends[: firsts[-1]]), bounds, firsts, roles[: firsts[-1]]
        )

    def _run_scanner(self, spans: Spans, bounds: I64, is_ascii: bool, firsts: I64, roles: U8) -> None:
        self.scanner(spans, bounds, self.classes.table(is_ascii), firsts, roles)

    def analyze(self, texts: Sequence[str]) -> Analysis:
        """Many texts at once. Each distinct form is normalised and stemmed only once."""
        scan = self.scan([text.encode(errors="replace") for text in texts])
        table = StringTable(min(len(scan.spans.starts), 1 << 14))
        forms = table.intern(scan.spans)
        words = self.normalize(table.decode())
        return Analysis(scan, forms, words, self.stem(words))

    def tokens(self, text: str) -> list[Token]:
        """Every token of one text, stop words too."""
        analysis = self.analyze([text])
        columns = analysis.forms, analysis.positions, *analysis.characters
        return [
            Token(analysis.terms[form], analysis.words[form], position, start, end)
            for form, position, start, end in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def scan_one(self, text: str) -> Scanned:
        """The tokens of one short text. Lean, because every single search pays for it."""
        data: Any = text.encode(errors="replace") + PADDING
        buffers = _local.buffers if len(data) <= _SHORT_TEXT else _Buffers(len(data))
        buffers.limits[1] = len(data) - len(PADDING) + 1
        spans = Spans(data, buffers.starts, buffers.ends)
        self._run_scanner(spans, buffers.bounds, data.isascii(), buffers.firsts, buffers.roles)
        count = buffers.limits[3]
        roles = buffers.roles[:count].tobytes()
        buffers.roles[:count] = bytes(count)
        size = join_spans(spans, count, buffers.joined)
        words = self.normalize(str(buffers.joined[:size], "utf-8").split("\0")[:-1])
        return Scanned(self.stem(words), words, roles)

    def terms(self, text: str) -> list[str]:
        """The terms of one short text, in order."""
        return list(filter(None, self.scan_one(text).terms))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the tokenizer, the normaliser or the stemmer. It loads no compiled code."""
        data = _TOKEN_PROBE.encode() + PADDING
        spans = Spans(np.frombuffer(data, np.uint8), *np.zeros((2, 3 * len(data)), np.int32))
        bounds = np.array([0, len(data) - len(PADDING) + 1])
        firsts = np.zeros(2, np.int64)
        self.scanner.interpreted(spans, bounds, self.classes.on_demand, firsts, np.zeros(len(data), np.uint8))
        places = zip(spans.starts[: firsts[1]].tolist(), spans.ends.tolist(), strict=False)
        tokens = " ".join(data[start:end].decode() for start, end in places)
        return f"{' '.join(self.stem(self.normalize(_PROBE.split())))}\n{xxh3_64_hexdigest(tokens.encode())}"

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
            normalize.normalize_like_lucene,
            normalize.stem_like_lucene,
        )
    stem = list if name == "standard" else normalize.Snowball(name)
    return Analyzer(name, standard.scan_standard, standard.STANDARD_CLASSES, normalize.Normalizer(name), stem)
