"""The tokens of Lucene's StandardTokenizer: the word boundaries of Unicode's UAX #29."""

from functools import cache
from typing import Any

from ..jit import kernel, step
from ..jit.arrays import I64, U8
from ..jit.strings import Spans
from .characters import Classes, read
from .standard import emit, scan_cost

# In the order of `_PATTERNS`.
OTHER, EXTEND, JOINER, HEBREW, LETTER, DIGIT, KATAKANA, CONNECTOR = range(8)
MID_LETTER, MID_DIGIT, MID_BOTH, QUOTE, SINGLE, SOUTHEAST, EMOJI, FLAG = range(8, 16)

_PATTERNS = (
    r"[\p{WB=Extend}\p{WB=Format}]",
    r"\p{WB=ZWJ}",
    r"\p{WB=Hebrew_Letter}",
    r"\p{WB=ALetter}",
    r"\p{WB=Numeric}",
    r"\p{WB=Katakana}",
    r"\p{WB=ExtendNumLet}",
    r"\p{WB=MidLetter}",
    r"\p{WB=MidNum}",
    r"[\p{WB=MidNumLet}']",
    r"\p{WB=Double_Quote}",
    r"[\p{Script=Han}\p{Script=Hiragana}]",
    r"\p{Line_Break=Complex_Context}",
    r"\p{Extended_Pictographic}",
    r"\p{WB=Regional_Indicator}",
)
_MAX_TOKEN = 255  # characters; Lucene cuts a longer word into pieces
_APOSTROPHE = ord("'")


@cache
def _classifier() -> Any:
    import regex

    return regex.compile("|".join(f"({pattern})" for pattern in _PATTERNS))


def _classify(character: str) -> int:
    match = _classifier().match(character)
    return int(match.lastindex) if match else OTHER


LUCENE_CLASSES = Classes(_classify)


@step
def _cluster(text: U8, at: int, classes: U8) -> tuple[int, int]:
    """Like `read`, but takes the marks and format characters that follow along."""
    kind, end = read(text, at, classes)
    while kind != OTHER:
        following, after = read(text, end, classes)
        if not EXTEND <= following <= JOINER:
            break
        end = after
        if following == JOINER and kind == EMOJI and read(text, end, classes)[0] == EMOJI:
            end = read(text, end, classes)[1]
    return kind, end


@step
def _adjoins(left: int, right: int) -> bool:
    if not HEBREW <= right <= CONNECTOR:
        return False
    return left == CONNECTOR or right == CONNECTOR or (left == KATAKANA) == (right == KATAKANA)


@step
def _bridges(left: int, middle: int, right: int) -> bool:
    """Whether punctuation stays inside a word, as in `can't`, `u.s.a` and `1,000.5`."""
    if HEBREW <= left <= LETTER and HEBREW <= right <= LETTER:
        return middle in (MID_LETTER, MID_BOTH) or (middle == QUOTE and left == right == HEBREW)
    return left == right == DIGIT and MID_DIGIT <= middle <= MID_BOTH


@step
def _word_end(text: U8, at: int, classes: U8) -> tuple[int, bool]:
    """Where the word ends, and whether it is more than underscores."""
    left, at = _cluster(text, at, classes)
    size = 1
    is_word = left != CONNECTOR
    while size < _MAX_TOKEN:
        right, after = _cluster(text, at, classes)
        if MID_LETTER <= right <= QUOTE and size + 1 < _MAX_TOKEN:
            beyond, further = _cluster(text, after, classes)
            if not _bridges(left, right, beyond):
                return (after if left == HEBREW and text[at] == _APOSTROPHE else at), is_word
            right = beyond
            after = further
            size = size + 1
        elif not _adjoins(left, right):
            break
        left = right
        at = after
        size = size + 1
        is_word = is_word or left != CONNECTOR
    return at, is_word


@step
def _run_end(text: U8, at: int, classes: U8, kind: int, most: int) -> int:
    for _ in range(most):
        following, after = _cluster(text, at, classes)
        if following != kind:
            break
        at = after
    return at


@kernel(cost=scan_cost)
def scan_lucene(spans: Spans, bounds: I64, classes: U8, firsts: I64, roles: U8) -> None:
    count = 0
    for t in range(len(bounds) - 1):
        at = bounds[t]
        while at < bounds[t + 1]:
            kind, end = _cluster(spans.text, at, classes)
            is_token = kind >= SINGLE
            if HEBREW <= kind <= CONNECTOR:
                end, is_token = _word_end(spans.text, at, classes)
            elif kind in (SOUTHEAST, FLAG):
                end = _run_end(spans.text, at, classes, kind, 2 if kind == FLAG else _MAX_TOKEN)
            if is_token:
                count = emit(spans, count, at, end)
            at = end
        firsts[t + 1] = count
