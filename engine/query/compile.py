"""Query syntax to queries: the terms that are scored, and the condition that hits must satisfy."""

from collections.abc import Iterator, Sequence

from ..errors import UsageError
from ..index.snapshot import Snapshot
from ..parameters import MAX_PARAMETER
from .conditions import AllOf, AnyOf, Condition, Not, Phrase, is_anchored
from .query import Query, QueryToken, append_tokens, query_tokens
from .syntax import Group, Leaf, Node, parse
from .vocabulary import terms_with_prefix

MAX_PREFIX_TERMS = 50_000  # over all prefixes of a query


class _Builder:
    def __init__(self, snapshot: Snapshot, leaves: Iterator[Sequence[QueryToken]]) -> None:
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
        return Query(text, self._tokens, self._weights, condition=needed)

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
        is_prefix = leaf.slop is None and leaf.text.endswith("*") and bool(tokens)
        expansions = self._expand(tokens[-1].word) if is_prefix else []
        if is_prefix:  # of a compound such as SKU-44*, the whole stands for its parts
            tokens = [] if tokens[-1].is_compound else tokens[:-1]
        if not is_negated:
            self._score(tokens, expansions, weight)
        parts = _conditions(tokens, leaf, as_phrase=is_strict or is_prefix or leaf.slop is not None)
        if is_prefix:
            return _joined(AllOf, [*parts, AnyOf(tuple(Phrase((t,), field=leaf.field) for t in expansions))])
        return _joined(AnyOf, parts) if parts else None

    def _expand(self, prefix: str) -> list[str]:
        terms = terms_with_prefix(self._snapshot, prefix, MAX_PREFIX_TERMS - self._expansions)
        self._expansions += len(terms) + 50  # even a prefix without terms reads all words
        return terms

    def _score(self, tokens: Sequence[QueryToken], expansions: list[str], weight: float) -> None:
        append_tokens(self._tokens, self._weights, tokens, weight)
        for term in expansions:
            self._weights[term] = self._weights.get(term, 0) + weight


def _conditions(tokens: Sequence[QueryToken], leaf: Leaf, as_phrase: bool) -> list[Condition]:
    """A word of several tokens, such as wi-fi, is a phrase where it is required or excluded."""
    if len(tokens) == 1 or not as_phrase:
        return [Phrase((term,), field=leaf.field) for term, *_ in tokens if term]
    places: dict[int, str] = {}
    for term, _, position, _ in tokens:
        # A compound is only needed where it alone tells SKU-1-A from SKU-1-B: its last part is a stop word.
        if term:
            places.setdefault(position, term)
    if not places:
        return []
    first = min(places)
    return [Phrase(tuple(places.values()), tuple(p - first for p in places), leaf.slop or 0, leaf.field)]


def _joined(kind: type[AllOf] | type[AnyOf], parts: list[Condition]) -> Condition:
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


def compile_queries(texts: Sequence[str], snapshot: Snapshot) -> list[Query]:
    parsed = [parse(text) for text in texts]
    analysis = snapshot.analyzer.analyze([leaf for _, leaves in parsed for leaf in leaves])
    leaves = map(query_tokens, analysis.each_scanned())
    return [
        _Builder(snapshot, leaves).build(text, tree) for text, (tree, _) in zip(texts, parsed, strict=True)
    ]


def required_words(text: str, tokens: Sequence[QueryToken], is_phrase: bool) -> Query:
    """The query of a text that `syntax.all_required` has read."""
    leaf = Leaf(text, None, None, 1.0)
    parts = _conditions(tokens, leaf, as_phrase=is_phrase)
    return Query(text, tokens, condition=_joined(AllOf, parts) if parts else None)
