"""Tells a word that was cut at the end of a line from a compound that was cut at its hyphen."""

import re
from collections.abc import Container
from functools import cache

BREAK = "\ufffe"  # stands for the hyphen and the line's end

_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"\b(?=([^\W_]++-[^\W_]++))")
_CUT = re.compile(rf"(?<![^\W_])([^\W_]*+){BREAK}(?=([^\W_]*+)(-?))")
_LEAST_ENGLISH = 0.6  # of a text's words in Latin letters are in the dictionary


def rejoined(text: str) -> str:
    """The text's own spelling elsewhere decides first, and then a dictionary, if the text is English."""
    if BREAK not in text:
        return text
    whole = _CUT.sub(r"\1", text).lower()
    sample = [word for word in _WORD.findall(whole[:20_000]) if word.isalpha() and word < "\u0250"]
    lower = text.lower()
    words = set(_WORD.findall(re.sub(rf"\b\w*+(?:{BREAK}\w*+)+", " ", lower)))
    compounds = set(_COMPOUND.findall(lower))
    is_english = sum(word in _english() for word in sample) >= _LEAST_ENGLISH * len(sample)
    dictionary = _english() if is_english else ()

    def keeps_hyphen(before: str, after: str, is_in_compound: bool) -> bool:
        joined = (before + after).lower()
        if not (before[-1:].isalpha() and after[:1].isalpha()):
            return True
        if joined in words:
            return False
        if f"{before}-{after}".lower() in compounds:
            return True
        if joined in dictionary:
            return False
        if before[-1].isupper() != after[0].isupper() and len(before) > 1:  # DNA-based, Baden-Baden
            return True
        halves = before.lower(), after.lower()
        is_known = is_english or is_in_compound
        return is_known and all(len(half) > 1 and (half in words or half in dictionary) for half in halves)

    def mended(cut: re.Match[str]) -> str:
        is_in_compound = bool(cut[3]) or text[cut.start() - 1 : cut.start()] == "-"
        return cut[1] + "-" * keeps_hyphen(cut[1], cut[2], is_in_compound)

    return _CUT.sub(mended, text)


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    prefixes = ("multi", "pre", "semi")
    return frozenset(SpellChecker("en").word_frequency.dictionary).union(prefixes) - {"ing", "ed", "es", "er"}
