"""Our own tokenizers: `standard` for any script, and `whitespace`.

A scanner cuts texts into spans. Each text ends in a NUL, which is part of no token.
"""

import unicodedata

from ..jit import kernel, step
from ..jit.arrays import I64, U8
from ..jit.strings import Spans
from .characters import Classes, read

OTHER, LETTER, DIGIT, MARK, SYLLABLE, IDEOGRAPH = range(6)

# Scripts that put no spaces between words, or (Hangul) glue particles onto them.
_SYLLABLES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1100, 0x115F),  # Hangul leading consonants
    (0x1780, 0x17FF),  # Khmer
    (0x3040, 0x30FF),  # Hiragana, Katakana
    (0x31F0, 0x31FF),
    (0xAC00, 0xD7AF),  # Hangul
    (0xFF66, 0xFF9D),  # half-width Katakana
)
_IDEOGRAPHS = (0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x33FFF)
# Joiners and the soft hyphen, half-width voicing marks, and the rest of a decomposed Hangul syllable.
_ATTACHED = frozenset("\u00ad\u200c\u200d\u2060\uff9e\uff9f").union(map(chr, range(0x1160, 0x1200)))

_HYPHEN, _UNDERSCORE, _PLUS, _SHARP, _APOSTROPHE, _LOWER_S = b"-_+#'s"


def _classify(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "M" or character in _ATTACHED:
        return MARK
    if category == "Nd":
        return DIGIT
    if category[0] not in "LN":
        return OTHER
    point = ord(character)
    for kind, blocks in (IDEOGRAPH, _IDEOGRAPHS), (SYLLABLE, _SYLLABLES):
        for first, last in blocks:
            if first <= point <= last:
                return kind
    return LETTER


def is_compound(term: str) -> bool:
    """Of the two terms that share a position, whether this is the whole compound and not its last part."""
    return "-" in term or "_" in term


STANDARD_CLASSES = Classes(_classify)
WHITESPACE_CLASSES = Classes(lambda character: character.isspace() or character == "\0")


def scan_cost(spans: Spans) -> float:
    return 0.5 * len(spans.text)


@step
def emit(spans: Spans, count: int, start: int, end: int) -> int:
    spans.starts[count] = start
    spans.ends[count] = end
    return count + 1


@step
def _word_end(text: U8, at: int, classes: U8) -> tuple[int, int]:
    """Where the word ends, and a bit for each class in it."""
    seen = 0
    kind, after = read(text, at, classes)
    while LETTER <= kind <= MARK:
        seen |= 1 << kind
        at = after
        kind, after = read(text, at, classes)
    return at, seen


@step
def _starts_word(text: U8, at: int, classes: U8) -> bool:
    return LETTER <= read(text, at, classes)[0] <= DIGIT


@step
def _language_suffix(text: U8, at: int, classes: U8) -> int:
    """The size of the `++` or `#` that makes one letter a name, as in C++ and F#."""
    if text[at] == _PLUS and text[at + 1] == _PLUS:
        return 2
    return 1 if text[at] == _SHARP and not _starts_word(text, at + 1, classes) else 0


@step
def _skip_possessive(text: U8, at: int, classes: U8) -> int:
    """Pass over `'s` or `’s`, which would otherwise make a word of the s."""
    curly = text[at] == 0xE2 and text[at + 1] == 0x80 and text[at + 2] == 0x99
    if curly or text[at] == _APOSTROPHE:
        s = at + (3 if curly else 1)
        if text[s] | 0x20 == _LOWER_S and not LETTER <= read(text, s + 1, classes)[0] <= MARK:
            return s + 1
    return at


@step
def _scan_words(spans: Spans, count: int, at: int, classes: U8) -> tuple[int, int]:
    """Words joined by `-` or `_`. With letters and digits they are a compound, which is a token too."""
    text = spans.text
    first = at
    before = count
    seen = 0
    while True:
        end, kinds = _word_end(text, at, classes)
        if end == at + 1 and kinds == 1 << LETTER:
            end += _language_suffix(text, end, classes)
        count = emit(spans, count, at, end)
        seen |= kinds
        at = end + 1
        if (text[end] != _HYPHEN and text[end] != _UNDERSCORE) or not _starts_word(text, at, classes):
            break
    if count > before + 1 and seen & (1 << LETTER) and seen & (1 << DIGIT):
        count = emit(spans, count, first, end)
    return count, _skip_possessive(text, end, classes)


@step
def _scan_unspaced(spans: Spans, count: int, at: int, classes: U8) -> tuple[int, int]:
    """Every pair of neighbours. An ideograph, or a syllable that stands alone, is a token by itself."""
    previous = -1
    kind, after = read(spans.text, at, classes)
    while kind >= SYLLABLE:
        own = kind
        start = at
        kind = MARK
        while kind == MARK:
            at = after
            kind, after = read(spans.text, at, classes)
        if previous >= 0:
            count = emit(spans, count, previous, at)
        if own == IDEOGRAPH or (previous < 0 and kind < SYLLABLE):
            count = emit(spans, count, start, at)
        previous = start
    return count, at


@kernel(cost=scan_cost)
def scan_standard(spans: Spans, bounds: I64, classes: U8, firsts: I64) -> None:
    """Text t lies between `bounds[t]` and `bounds[t + 1]`; its spans start at `firsts[t]`."""
    count = 0
    for t in range(len(bounds) - 1):
        at, end = bounds[t], bounds[t + 1]
        while at < end:
            kind, after = read(spans.text, at, classes)
            if LETTER <= kind <= DIGIT:
                count, at = _scan_words(spans, count, at, classes)
            elif kind >= SYLLABLE:
                count, at = _scan_unspaced(spans, count, at, classes)
            else:
                at = after
        firsts[t + 1] = count


@kernel(cost=scan_cost)
def scan_whitespace(spans: Spans, bounds: I64, classes: U8, firsts: I64) -> None:
    count = 0
    for t in range(len(bounds) - 1):
        start = at = bounds[t]
        while at < bounds[t + 1]:
            is_space, after = read(spans.text, at, classes)
            if is_space:
                if at > start:
                    count = emit(spans, count, start, at)
                start = after
            at = after
        firsts[t + 1] = count
