"""One of tantivy's analyzers as one of ours, which also knows positions and offsets."""

import numpy as np
import regex
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from ..analysis import Analyzer, get_analyzer
from ..errors import UsageError
from ..jit.arrays import I64, U8
from ..jit.strings import Spans

_SEPARATORS = regex.compile(r"[^\p{Alphabetic}\p{N}]+")
_LONGEST_TOKEN = 40


def built_in_analyzer(name: str) -> TextAnalyzer:
    """The analyzers that every tantivy index knows by name."""
    if name in ("raw", "whitespace"):
        return TextAnalyzerBuilder(Tokenizer.raw() if name == "raw" else Tokenizer.whitespace()).build()
    if name not in ("default", "en_stem"):
        raise UsageError(f"the index uses the tokenizer {name!r:.40}; pass its TextAnalyzer as analyzer=")
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(_LONGEST_TOKEN))
    builder = builder.filter(Filter.lowercase())
    return (builder.filter(Filter.stemmer("english")) if name == "en_stem" else builder).build()


class _Alphanumeric(Analyzer):
    """Cuts at whatever is neither a letter nor a digit, as tantivy's simple tokenizer does."""

    def _run_scanner(self, spans: Spans, bounds: I64, is_ascii: bool, firsts: I64, roles: U8) -> None:
        blanked = _SEPARATORS.sub(lambda match: " " * len(match[0].encode()), bytes(spans.text).decode())
        text = np.frombuffer(blanked.encode(), np.uint8)
        super()._run_scanner(spans._replace(text=text), bounds, is_ascii, firsts, roles)


def mirror(native: TextAnalyzer) -> Analyzer:
    """tantivy reveals only the terms of a text, so we cut the words and ask it for the term of each."""

    def normalize(forms: list[str]) -> list[str]:
        lowered = zip(forms, map(str.lower, forms), strict=True)
        return [
            low if low == form or native.analyze(low) == native.analyze(form) else form
            for form, low in lowered
        ]

    def stem(words: list[str]) -> list[str]:
        return [next(iter(native.analyze(word)), "") for word in words]

    kind = _Alphanumeric if len(native.analyze("xqzv-zqxv")) > 1 else Analyzer
    blanks = get_analyzer("whitespace")
    return kind("tantivy", blanks.scanner, blanks.classes, normalize, stem)
