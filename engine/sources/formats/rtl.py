"""Puts a PDF page with Arabic, Hebrew or the like in reading order, by where its glyphs stand.

PDFium's own order cannot be used. Newer versions leave a word reversed if its leftmost glyph is marked with
ActualText, as browsers mark many. Older ones reverse the letters within a ligature, and all of them cut a
line at raised vowel marks.
"""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_IN_ORDER = re.compile("ل[اأإآ]|ا?لله")  # ligatures that PDFium itself takes apart
# L and R stand for letters of each direction, D for a digit, P for what joins digits, and N for the rest.
_LEFTWARD_RUN = re.compile(r"R(?:[^L]*R)?")
_RIGHTWARD_RUN = re.compile(r"D*L(?:[^R]*L)?(?:P?D)*|D(?:P?D)*")
_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "P", "ES": "P"}
_BRACKETS = ("(", ")"), ("[", "]"), ("«", "»")


class _Glyph(NamedTuple):
    """Its box is turned so that its line is level."""

    text: str
    left: float
    right: float
    bottom: float
    top: float

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


_Word = list[_Glyph]


def in_reading_order(characters: Any) -> str:
    """The text of a `PdfTextPage`."""
    from pypdfium2 import raw

    count = characters.count_chars()
    codes = (raw.FPDFText_GetUnicode(characters, at) for at in range(count))
    text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    heights = (characters.get_charbox(at, loose=True) for at in range(0, count, count // 50 + 1))
    size = median(
        [max(top - bottom, right - left) for left, bottom, right, top in heights if top > bottom] or [0]
    )
    lines: list[str | list[_Word]] = []
    for line in re.finditer(r"[^\r\n]+", text):
        if not RIGHT_TO_LEFT.search(line[0]):
            lines.append(line[0])
            continue
        words = _words(characters, text, line.start(), line.end())
        if lines and isinstance(last := lines[-1], list) and _continues(last[-1], words[0], size):
            if words[0][0].left - last[-1][-1].right < 0.3 * size and not line[0][0].isspace():
                last[-1] = sorted(last[-1] + words.pop(0), key=lambda glyph: glyph.middle)
            last += words
        else:
            lines.append(words)
    page = "\n".join(line if isinstance(line, str) else _line_text(line) for line in lines)
    return page.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")  # PDFium counts halves


def _words(characters: Any, text: str, start: int, end: int) -> list[_Word]:
    """Words and their glyphs from left to right."""
    spans = [range(*word.span()) for word in re.compile(r"\S+").finditer(text, start, end)]
    turn = Counter(_turn(characters, span[0]) for span in spans).most_common(1)[0][0]
    words = []
    for span in spans:
        glyphs = []
        for box, group in groupby(span, characters.get_charbox):
            low = complex(*box[:2]) / turn
            high = complex(*box[2:]) / turn
            left, right = sorted((low.real, high.real))
            bottom, top = sorted((low.imag, high.imag))
            glyphs.append(_Glyph("".join(text[at] for at in group), left, right, bottom, top))
        is_reversed = glyphs[0].middle >= glyphs[-1].middle
        words.append(sorted((_ligature(g) if is_reversed else g for g in glyphs), key=lambda g: g.middle))
    return sorted(words, key=lambda word: word[0].middle)


def _turn(characters: Any, at: int) -> complex:
    """The direction of a character's baseline, to the nearest right angle."""
    from pypdfium2 import raw

    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, at, matrix)
    return max((1, 1j, -1, -1j), key=lambda turn: (complex(matrix.a, matrix.b) / turn).real)


def _ligature(glyph: _Glyph) -> _Glyph:
    """PDFium has reversed its letters along with the word."""
    if RIGHT_TO_LEFT.match(glyph.text) and not _IN_ORDER.fullmatch(glyph.text):
        return glyph._replace(text=glyph.text[::-1])
    return glyph


def _continues(before: _Word, after: _Word, size: float) -> bool:
    """Whether a piece goes on where another ended, so that the break between them is none."""
    rise = min(glyph.bottom for glyph in after) - min(glyph.bottom for glyph in before)
    return abs(rise) < size and -0.5 * size < after[0].left - before[-1].right < size


def _line_text(words: list[_Word]) -> str:
    """Undoes the bidirectional algorithm, for the two levels of ordinary text."""
    units = [unit for word in words for unit in [" ", *_with_marks(word)]][1:]
    kinds = "".join(_KINDS.get(unicodedata.bidirectional(unit[0]), "N") for unit in units)
    ends = kinds.strip("DNP")
    is_leftward = ends[:1] == ends[-1:] == "R" or kinds.count("R") >= kinds.count("L")
    for start, end in (
        [(0, len(units))] if is_leftward else (run.span() for run in _LEFTWARD_RUN.finditer(kinds))
    ):
        for run in _RIGHTWARD_RUN.finditer(kinds, start, end):
            units[run.start() : run.end()] = units[run.start() : run.end()][::-1]
        units[start:end] = units[start:end][::-1]
    text = "".join(units)
    for opening, closing in _BRACKETS:  # some programs store them mirrored, and some do not
        if 0 <= text.find(closing) < text.find(opening) and text.rfind(closing) < text.rfind(opening):
            text = text.translate(str.maketrans(opening + closing, closing + opening))
    return re.sub(r"(?<=\S)([(\[]) ", r" \1", text)  # a space that PDFium put on the bracket's other side


def _with_marks(word: _Word) -> list[str]:
    """Each letter, followed by the vowel marks that are nearest to it."""
    letters = [glyph for glyph in word if not unicodedata.combining(glyph.text[0])]
    if len(letters) in (0, len(word)):
        return [glyph.text for glyph in word]
    middles = [letter.middle for letter in letters]
    texts = [letter.text for letter in letters]
    for mark in word:
        if unicodedata.combining(mark.text[0]):
            right = min(bisect(middles, mark.middle), len(letters) - 1)
            texts[min(right, max(right - 1, 0), key=lambda at: abs(middles[at] - mark.middle))] += mark.text
    return texts
