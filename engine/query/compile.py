"""Query syntax to queries: the terms that are scored, and the condition that hits must satisfy."""

from collections.abc import Iterable, Iterator, Sequence

from ..analysis import PART, WORD
from ..errors import UsageError
from ..index.snapshot import Snapshot
from ..parameters import MAX_PARAMETER
from .conditions import AllOf, AnyOf, Condition, Not, Phrase, is_anchored
from .query import Correction, Query, QueryToken, append_tokens, query_tokens
from .spelling import Speller, within
from .syntax import Group, Leaf, Node, parse
from .vocabulary import terms_with_prefix

MAX_PREFIX_TERMS = 50_000  # over all prefixes of a query
_TERMS_PER_FUZZY_WORD = 500  # each is compared with the whole vocabulary


class _Builder:
    def __init__(self, snapshot: Snapshot, leaves: Iterator[Sequence[QueryToken]], fuzzy: bool) -> None:
        self._speller = Speller(snapshot) if fuzzy else None
        self._phrases: list[Phrase] = []
        self._corrections: list[Correction] = []
        self._snapshot = snapshot
        self._leaves = leaves
        self._tokens: list[QueryToken] = []
        self._weights: dict[str, float] = {}
        self._expansions = 0

    def build(self, text: str, tree: Group) -> Query:
        condition = self._condition(tree, weight=1.0, is_negated=False, is_strict=False)
        if condition is not None and not is_anchored(condition):
            raise UsageError(
                "NOT and - only exclude: the query, and each side of an OR, needs a word that is no stop word"
            )
        needed = None if condition is None or _is_any_term(condition, self._weights) else condition
        return Query(
            text, self._tokens, self._weights, False, needed, tuple(self._phrases), tuple(self._corrections)
        )

    def _condition(self, node: Node, weight: float, is_negated: bool, is_strict: bool) -> Condition | None:
        """None for a clause of nothing but stop words, which is passed over."""
        weight = min(weight * node.weight, MAX_PARAMETER)
        if isinstance(node, Leaf):
            return self._leaf(node, weight, is_negated, is_strict)
        found: dict[str, list[Condition]] = {"+": [], "-": [], "": []}
        for sign, child in node.clauses:
            condition = self._condition(child, weight, is_negated or sign == "-", is_strict or sign != "")
            if condition is not None:
                found["" if node.is_either else sign].append(Not(condition) if sign == "-" else condition)
        optional = [_joined(AnyOf, found[""])] if found[""] and not found["+"] else []
        parts = [*found["+"], *optional, *found["-"]]
        return _joined(AllOf, parts) if parts else None

    def _leaf(self, leaf: Leaf, weight: float, is_negated: bool, is_strict: bool) -> Condition | None:
        tokens = next(self._leaves)
        if leaf.field is not None and leaf.field not in self._snapshot.fields:
            known = ", ".join(self._snapshot.fields) or "none"
            raise UsageError(f"the query names the field {leaf.field!r}, but the searched fields are {known}")
        parts: list[Condition]
        others: dict[str, float] = {}
        if leaf.slop is not None:
            phrases = _exactly(tokens, leaf)
            self._phrases += [] if is_negated else phrases
            parts = [*phrases]
        elif tokens and leaf.edits is not None:
            tokens, others = self._near(tokens, leaf.edits, is_negated)
            parts = [*_any_of([*(token.term for token in tokens), *others], leaf)]
        elif tokens and leaf.text.endswith("*"):
            tokens, others = self._completed(tokens)
            parts = [_joined(AllOf, [*_exactly(tokens, leaf), AnyOf(tuple(_any_of(others, leaf)))])]
        else:
            tokens, others = (tokens, {}) if is_negated else self._corrected(tokens)
            terms = [token.term for token in tokens if token.term]
            parts = [*(_exactly(tokens, leaf) if is_strict and terms else _any_of(terms, leaf))]
            parts += _any_of(others, leaf) if len(tokens) == 1 or not is_strict else []
        if not is_negated:
            append_tokens(self._tokens, self._weights, tokens, weight)
            for term, share in others.items():
                self._weights[term] = self._weights.get(term, 0) + weight * share
        return _joined(AnyOf, parts) if parts else None

    def _completed(self, tokens: Sequence[QueryToken]) -> tuple[Sequence[QueryToken], dict[str, float]]:
        """The tokens before the prefix, and its terms. Of SKU-44*, the whole stands for its parts."""
        prefix = _whole(tokens)
        terms = terms_with_prefix(self._snapshot, prefix.word, MAX_PREFIX_TERMS - self._expansions)
        self._expansions += len(terms) + 50
        before = [token for token in tokens if token.position < prefix.position and prefix.role == WORD]
        return before, dict.fromkeys(terms, 1.0)

    def _near(
        self, tokens: Sequence[QueryToken], edits: int, is_negated: bool
    ) -> tuple[Sequence[QueryToken], dict[str, float]]:
        """The likeliest spelling, and the terms of the others."""
        self._expansions += _TERMS_PER_FUZZY_WORD
        if self._expansions > MAX_PREFIX_TERMS:
            raise UsageError("the query has too many words with ~ or *")
        typed = _whole(tokens)._replace(position=0, role=WORD)
        spellings = within(self._snapshot, typed.word, edits)
        if not spellings:
            return [typed], {}
        words = tuple(spelling.word for spelling in spellings)
        if words != (typed.word,) and not is_negated:
            self._corrections.append(Correction(typed.word, words))
        best, *others = spellings
        return [typed._replace(term=best.term, word=best.word)], {own.term: own.weight for own in others}

    def _corrected(self, tokens: Sequence[QueryToken]) -> tuple[Sequence[QueryToken], dict[str, float]]:
        if self._speller is None:
            return tokens, {}
        corrected, others, corrections = self._speller.corrected(tokens)
        self._corrections += corrections
        return corrected, others


def _whole(tokens: Sequence[QueryToken]) -> QueryToken:
    """The last word, or the widest compound that it ends."""
    return next(token for token in reversed(tokens) if token.role != PART)


def _any_of(terms: Iterable[str], leaf: Leaf) -> list[Phrase]:
    return [Phrase((term,), field=leaf.field) for term in terms if term]


def _exactly(tokens: Sequence[QueryToken], leaf: Leaf) -> list[Phrase]:
    """The words as a phrase. So is one such as wi-fi, where it is required or excluded."""
    words = [token for token in tokens if token.role == WORD]
    terms = [token for token in words if token.term]
    stop_words = tuple((token.word, token.position) for token in words if not token.term)
    offsets = tuple(token.position for token in terms)
    slop = (leaf.slop or 0) * (len(words) > 1)
    return (
        [Phrase(tuple(token.term for token in terms), offsets, slop, leaf.field, stop_words)] if words else []
    )


def _joined(kind: type[AllOf] | type[AnyOf], parts: Sequence[Condition]) -> Condition:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


def _is_any_term(condition: Condition, scored: dict[str, float]) -> bool:
    """Whether it asks only for one of the scored terms, as every search does."""
    pending = [condition]
    terms = set()
    while pending:
        part = pending.pop()
        if isinstance(part, AnyOf):
            pending += part.parts
        elif isinstance(part, Phrase) and not part.needs_positions:
            terms.add(part.terms[0])
        else:
            return False
    return terms == scored.keys()


def compile_queries(texts: Sequence[str], snapshot: Snapshot, fuzzy: bool = False) -> list[Query]:
    parsed = [parse(text) for text in texts]
    analysis = snapshot.analyzer.analyze([leaf for _, leaves in parsed for leaf in leaves])
    leaves = map(query_tokens, analysis.each_scanned())
    return [
        _Builder(snapshot, leaves, fuzzy).build(text, tree)
        for text, (tree, _) in zip(texts, parsed, strict=True)
    ]


def required_words(text: str, tokens: Sequence[QueryToken], is_phrase: bool) -> Query:
    """The query of a text that `syntax.all_required` has read."""
    leaf = Leaf(text, None, None, 1.0)
    parts = _exactly(tokens, leaf) if is_phrase else _any_of((token.term for token in tokens), leaf)
    condition = _joined(AllOf, parts) if parts else None
    return Query(text, tokens, condition=condition, phrases=tuple(parts) if is_phrase else ())
