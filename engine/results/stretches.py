"""Where to cut a stretch out of a text."""

import re
from unicodedata import category

Span = tuple[int, int]

_SPACE = re.compile(r"\s")
_UP_TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)
# Thai, Lao, Tibetan, Myanmar, Khmer, Japanese and Chinese
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
_LONGEST_WORD = 255  # a longer run of letters is data


def widened(text: str, core_start: int, core_end: int, width: int) -> Span:
    """Add context, a third of it before. Cut at spaces where there are any, and else between words."""
    start = max(0, min(core_start - max(0, width - core_end + core_start) // 3, len(text) - width))
    end = min(len(text), start + width)
    if start > 0:
        first = _SPACE.search(text, start - 1, core_start)
        start = first.end() if first else _between_words(text, start, core_start, -1)
    if end < len(text):
        least = max(core_end, start + 1)
        last = _UP_TO_LAST_SPACE.match(text, least, end + 1)
        end = last.end() - 1 if last else _between_words(text, end, least, 1)
    return start, end


def _between_words(text: str, cut: int, core: int, outwards: int) -> int:
    """The nearest place that cuts no word: towards the core if there is one, and else away from it."""
    inside = range(cut, core - outwards, -outwards)[:_LONGEST_WORD]
    outside = range(cut, cut + outwards * _LONGEST_WORD, outwards)
    return next((at for places in (inside, outside) for at in places if not _cuts_word(text, at)), cut)


def _cuts_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    return category(text[at])[0] == "M" or (_is_in_word(text, at - 1) and _is_in_word(text, at))


def _is_in_word(text: str, at: int) -> bool:
    if text[at] in "'’":
        return text[at - 1 : at].isalpha() and text[at + 1 : at + 2].isalpha()
    return (text[at] == "_" or category(text[at])[0] in "LMN") and not _UNSPACED.match(text, at)


def line_at(text: str, offset: int) -> Span:
    """Without its line feed."""
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def spans_within(spans: list[Span], start: int, end: int) -> list[Span]:
    """Counted from `start`."""
    return [(max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and b > start]
