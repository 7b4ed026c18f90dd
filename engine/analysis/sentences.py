"""Cutting texts into sentences, by rules, and counting their words."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..jit import kernel, step
from ..jit.arrays import I32, I64, U8, offsets
from ..jit.strings import PADDING, head
from .characters import Classes, read

# In this order, so that one comparison finds a group.
_END, _NEWLINE, _SPACE, _PERIOD, _STOP, _WIDE_STOP, _CLOSER, _OTHER, _UNSPACED = range(9)
_DIGIT, _LOWER, _UPPER = range(9, 12)
_PUNCTUATION = {
    character: kind
    for kind, characters in (
        (_END, "\0\u2029"),
        (_NEWLINE, "\n"),
        (_PERIOD, "."),
        (_STOP, "!?…．"),
        (_CLOSER, "\"'“«"),  # the last two close in German
    )
    for character in characters
}


def _is_terminal(character: str) -> bool:
    """Whether it ends a sentence in its script, with or without a space after it."""
    import regex

    return regex.match(r"\p{Sentence_Terminal}", character) is not None


def _classify(character: str) -> int:
    category = unicodedata.category(character)
    if character in _PUNCTUATION:
        return _PUNCTUATION[character]
    if character.isspace():
        return _SPACE
    if category[0] == "N":
        return _DIGIT
    if category == "Po" and not character.isascii() and _is_terminal(character):
        return _WIDE_STOP
    if category[0] != "L":
        return _CLOSER if category in ("Pe", "Pf") else _OTHER
    if "\u3040" <= character <= "\u9fff" or "\uf900" <= character <= "\ufaff" or character >= "\U00020000":
        return _UNSPACED
    return _LOWER if category == "Ll" else _UPPER


_CLASSES = Classes(_classify)


def _packed(words: str) -> I64:
    return np.array([int.from_bytes(word.encode(), "little") for word in words.split()], np.int64)


class _Abbreviations(NamedTuple):
    leading: I64  # never end a sentence
    trailing: I64  # end one only before a capital


_ABBREVIATIONS = _Abbreviations(
    _packed("mr mrs ms dr prof st mt sen rep gov gen col lt sgt capt rev hon vs cf viz approx"),
    _packed(
        "etc al inc ltd co corp jr sr dept fig figs eq eqs ref refs vol pp ch sec ed eds ca ft lb oz "
        "jan feb apr aug sep sept oct nov dec"
    ),
)
_NUMBER = int.from_bytes(b"no", "little")


class Sentences(NamedTuple):
    """The sentences of text t are `firsts[t] .. firsts[t + 1]`. Each holds at least one word."""

    firsts: I64
    starts: I32  # in bytes of the texts joined by NUL, as in `Analyzer.scan`
    ends: I32
    words: I32


def split_sentences(texts: Sequence[bytes]) -> Sentences:
    """Texts are valid UTF-8. A word is what stands between spaces and holds a letter or digit.

    Each Chinese or Japanese character is a word too.
    """
    data = b"\0".join([*texts, PADDING])
    bounds = offsets([len(text) + 1 for text in texts])
    starts, ends, words = (np.empty(len(data) // 2, np.int32) for _ in range(3))
    found = Sentences(np.zeros(len(bounds), np.int64), starts, ends, words)
    text = np.frombuffer(data, np.uint8)
    _split(text, bounds, _CLASSES.table(data.isascii()), _ABBREVIATIONS, found)
    count = found.firsts[-1]
    return Sentences(found.firsts, starts[:count], ends[:count], words[:count])


@kernel(cost=lambda text: 0.5 * len(text))
def _split(text: U8, bounds: I64, classes: U8, abbreviations: _Abbreviations, found: Sentences) -> None:
    count = 0
    for t in range(len(bounds) - 1):
        at = bounds[t]
        while at < bounds[t + 1]:
            kind, after = read(text, at, classes)
            if kind > _SPACE:
                after, words = _sentence(text, at, classes, abbreviations)
                if words > 0:
                    found.starts[count], found.ends[count], found.words[count] = at, after, words
                    count += 1
            at = after
        found.firsts[t + 1] = count


@step
def _sentence(text: U8, start: int, classes: U8, abbreviations: _Abbreviations) -> tuple[int, int]:
    """Where the sentence that begins at `start` ends, and its words."""
    at = start
    words = 0
    in_word = 0
    while True:
        kind, after = read(text, at, classes)
        if kind >= _DIGIT or kind == _SPACE:  # most characters; the two are told apart without a branch
            letter = 1 if kind >= _DIGIT else 0
            words += letter & (1 - in_word)
            in_word = letter
        elif kind == _UNSPACED:
            words = words + 1
            in_word = 0
        elif kind <= _NEWLINE:
            if kind == _END or _skip(text, after, classes, _SPACE, _SPACE)[0] == _NEWLINE:
                return at, words
            in_word = 0
        elif kind <= _WIDE_STOP:
            following, after = _skip(text, at, classes, _PERIOD, _CLOSER)
            if kind == _WIDE_STOP or (following == _UNSPACED and kind == _STOP):
                return after, words
            if following <= _SPACE and _stops(text, start, at, after, classes, abbreviations):
                return after, words
        at = after


@step
def _skip(text: U8, at: int, classes: U8, low: int, high: int) -> tuple[int, int]:
    """The first class outside `low .. high`, and where it stands."""
    kind, after = read(text, at, classes)
    while low <= kind <= high:
        at = after
        kind, after = read(text, at, classes)
    return kind, at


@step
def _stops(text: U8, start: int, at: int, after: int, classes: U8, abbreviations: _Abbreviations) -> bool:
    """Whether the punctuation `at .. after`, which a space follows, ends the sentence."""
    following = _skip(text, after, classes, _NEWLINE, _SPACE)[0]
    if after > at + 1:  # an ellipsis or a closing quote
        return following != _LOWER
    if classes[text[at]] != _PERIOD:
        return True
    first = at
    while first > start and text[first - 1] < 0x80 and classes[text[first - 1]] >= _DIGIT:
        first -= 1
    size = at - first
    before = text[first - 1] if first > start else 0x20
    if size == 0 or size > 7 or before >= 0x80:
        return True
    if classes[text[first]] == _DIGIT:
        return first > start or size > 2  # or else it numbers a list
    if size == 1:  # an initial or the end of "e.g.", but not of "don't."
        return before != 0x20 and before != 0x2E and before != 0x28 and before != 0x0A
    word = head(text, first, size) | (0x20202020202020 >> (8 * (7 - size)))
    if word == _NUMBER:
        return following != _DIGIT
    if _listed(abbreviations.trailing, word):
        return following == _UPPER
    return not _listed(abbreviations.leading, word)


@step
def _listed(words: I64, word: int) -> bool:
    found = 0
    for i in range(len(words)):
        found += words[i] == word
    return found > 0
