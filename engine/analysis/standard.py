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

_HYPHEN, _UNDERSCORE, _DOT, _COMMA, _COLON, _AT, _PLUS, _SHARP, _APOSTROPHE = b"-_.,:@+#'"
_SPACE, _ZERO, _UPPER_A, _LOWER_S = b" 0As"

# The role of a token. A word takes a position. The others are stacked on it: the parts of a word in
# camelCase, and the compounds that end with it.
WORD, PART, COMPOUND = range(3)
# How words are tied: by _ or within a number, by a hyphen, by a dot, by @, or not at all.
_TIGHT, _HYPHENATED, _DOTTED, _MAILED, _APART = range(5)
_LONGEST_SPLIT = 80  # bytes; beyond that it is encoded data
_LONGEST_ENDING = 4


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
def _emit_stacked(spans: Spans, roles: U8, count: int, start: int, end: int, role: int) -> int:
    roles[count] = role
    return emit(spans, count, start, end)


@step
def _is_upper(byte: int) -> bool:
    return _UPPER_A <= byte < _UPPER_A + 26


@step
def _is_lower(byte: int) -> bool:
    return _is_upper(byte - 0x20)


@step
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte < _ZERO + 10


@step
def _word_end(text: U8, at: int, classes: U8) -> tuple[int, bool]:
    """Where the word ends, and whether a capital follows its first letter."""
    has_capital = False
    at = read(text, at, classes)[1]
    kind, after = read(text, at, classes)
    while LETTER <= kind <= MARK:
        has_capital |= _is_upper(text[at])
        at = after
        kind, after = read(text, at, classes)
    return at, has_capital


@step
def _starts_word(text: U8, at: int, classes: U8) -> bool:
    return LETTER <= read(text, at, classes)[0] <= DIGIT


@step
def _starts_part(text: U8, at: int) -> bool:
    """As Total in parseTotal, and Server in HTTPServer, but not Ls in URLs."""
    after_lower = _is_lower(text[at - 1])
    return _is_upper(text[at]) and (after_lower or (_is_lower(text[at + 1]) and _is_lower(text[at + 2])))


@step
def _scan_parts(spans: Spans, roles: U8, count: int, start: int, end: int) -> int:
    """Of a word in camelCase. One letter is no part, so iPhone and mRNA stay whole."""
    part = start
    for at in range(start + 2, end):
        if at - part > 1 and _starts_part(spans.text, at):
            count = _emit_stacked(spans, roles, count, part, at, PART)
            part = at
    return _emit_stacked(spans, roles, count, part, end, PART) if part > start else count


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
def _groups_thousands(text: U8, at: int) -> bool:
    """Whether exactly three digits follow the comma."""
    return _is_digit(text[at + 2]) and _is_digit(text[at + 3]) and not _is_digit(text[at + 4])


@step
def _joiner(text: U8, at: int, classes: U8) -> tuple[int, int]:
    """How loosely what follows a word ties it to the next, and where that one starts."""
    sign = text[at]
    after = at + 1 + (sign == _UNDERSCORE and text[at + 1] == _UNDERSCORE)
    if sign <= _SPACE or sign > _UNDERSCORE or not _starts_word(text, after, classes):
        return _APART, at
    in_number = _is_digit(text[at - 1]) and _is_digit(text[after])
    if sign == _UNDERSCORE or (in_number and sign in (_DOT, _COLON)):
        return _TIGHT, after
    if sign == _COMMA and in_number and _groups_thousands(text, at):
        return _TIGHT, after
    return (
        _HYPHENATED if sign == _HYPHEN else _DOTTED if sign == _DOT else _MAILED if sign == _AT else _APART,
        after,
    )


@step
def _scan_word(spans: Spans, roles: U8, count: int, start: int, classes: U8) -> tuple[int, int]:
    end, has_capital = _word_end(spans.text, start, classes)
    if end == start + 1 and not _is_digit(spans.text[start]):
        end += _language_suffix(spans.text, end, classes)
    count = emit(spans, count, start, end)
    if has_capital and end - start <= _LONGEST_SPLIT:
        count = _scan_parts(spans, roles, count, start, end)
    return count, end


@step
def _scan_words(spans: Spans, roles: U8, count: int, at: int, classes: U8) -> tuple[int, int]:
    """Joined words. Each stretch that one kind of sign holds together is a compound, inner ones first."""
    tight = hyphenated = dotted = first = at  # where the open stretch of each kind began
    while True:
        count, end = _scan_word(spans, roles, count, at, classes)
        tie, after = _joiner(spans.text, end, classes)
        before_cents = spans.text[end] == _DOT and tight < at and spans.text[at - 1] == _COMMA  # 2,750.00
        if (tie > _TIGHT or before_cents) and tight < at:
            count = _emit_stacked(spans, roles, count, tight, end, COMPOUND)
        if tie > _HYPHENATED and hyphenated < tight:
            count = _emit_stacked(spans, roles, count, hyphenated, end, COMPOUND)
        # A host or a file has a short ending. Not so a sentence that lacks its space.
        if tie > _DOTTED and dotted < hyphenated and end - hyphenated <= _LONGEST_ENDING and end - dotted > 3:
            count = _emit_stacked(spans, roles, count, dotted, end, COMPOUND)
        if tie == _APART:
            if first < dotted:
                count = _emit_stacked(spans, roles, count, first, end, COMPOUND)
            return count, _skip_possessive(spans.text, end, classes)
        at = after
        tight = after if tie > _TIGHT else tight
        hyphenated = after if tie > _HYPHENATED else hyphenated
        dotted = after if tie > _DOTTED else dotted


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
def scan_standard(spans: Spans, bounds: I64, classes: U8, firsts: I64, roles: U8) -> None:
    """Text t lies between `bounds[t]` and `bounds[t + 1]`; its spans start at `firsts[t]`.

    `roles` comes in all zero.
    """
    count = 0
    for t in range(len(bounds) - 1):
        at, end = bounds[t], bounds[t + 1]
        while at < end:
            kind, after = read(spans.text, at, classes)
            if LETTER <= kind <= DIGIT:
                count, at = _scan_words(spans, roles, count, at, classes)
            elif kind >= SYLLABLE:
                count, at = _scan_unspaced(spans, count, at, classes)
            else:
                at = after
        firsts[t + 1] = count


@kernel(cost=scan_cost)
def scan_whitespace(spans: Spans, bounds: I64, classes: U8, firsts: I64, roles: U8) -> None:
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
