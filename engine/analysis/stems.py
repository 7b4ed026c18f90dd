"""The hits of all queries draw on one vocabulary, so each word needs stemming only once."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from . import Analyzer

_MAX_WORDS = 1 << 17


class _Stems:
    def __init__(self, stem: Callable[[list[str]], list[str]]) -> None:
        self._stem = stem
        self._known: dict[str, str] = {}

    def __call__(self, words: list[str]) -> list[str]:
        if len(self._known) > _MAX_WORDS:
            self._known = {}  # not cleared, since another thread may be reading it
        known = self._known
        try:
            return list(map(known.__getitem__, words))
        except KeyError:
            new = [word for word in words if word not in known]
            known.update(zip(new, self._stem(new), strict=True))
            return list(map(known.__getitem__, words))


@lru_cache(maxsize=4)
def remembering(analyzer: Analyzer) -> Analyzer:
    """The same analyzer, with a bounded dictionary in front of its stemmer."""
    return replace(analyzer, stem=_Stems(analyzer.stem))
