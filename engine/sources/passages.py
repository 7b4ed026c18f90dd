"""Cuts long documents into passages, and groups the hits on passages by what they were cut from."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from ..documents import Document, field_value, id_text
from .options import check_passage_words
from .records import TEXT_KEYS, id_key_of, key_of

if TYPE_CHECKING:
    from ..hits import Hit

# Scripts without spaces: a Chinese or Japanese character counts as a word, as do four letters of the others.
_DENSE = r"\p{Han}\p{Hiragana}\p{Katakana}"
_RUNNING = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = (
    rf"[\p{{Ps}}\p{{Pi}}]?(?:[{_DENSE}]\p{{M}}*|(?:[{_RUNNING}]\p{{M}}*){{1,4}})[\p{{Po}}\p{{Pe}}\p{{Pf}}]*"
    rf"|[^\s{_DENSE}{_RUNNING}]+"
)
# Where to cut, the best first: after a paragraph, a sentence, a line.
_BREAKS = (
    r"\n[^\S\n]*\n|\u2029",
    r"""\p{Sentence_Terminal}["'\p{Pe}\p{Pf}]*+(?:\s++(?!\p{Ll})|(?<![.!?]["'\p{Pe}\p{Pf}]*))""",
    r"\p{Sentence_Terminal}\s",
    r"\n",
)
_UNNAMED = "content:"  # starts the parent's id where the document had none


def split_passages(documents: Iterable[Document] | Document, words: int = 200) -> Iterator[Document]:
    """Passages of at most `words` words that do not overlap. The id of the Nth is its document's and `#N`."""
    check_passage_words(words)
    documents = [documents] if isinstance(documents, dict) else documents
    return (passage for document in documents for passage in passages_of(document, words))


def passages_of(document: Document, words: int) -> Iterator[Document]:
    id_key, title_key = id_key_of(document), key_of(document, "title")
    id = id_text(document[id_key]) if id_key else None
    text_key = _text_key(document, (id_key, title_key))
    text, title = document[text_key] if text_key else "", document[title_key] if title_key else ""
    rest = {key: value for key, value in document.items() if key not in (id_key, title_key, text_key)}
    file = rest.pop("file") if isinstance(field_value(rest, "file.path"), str) else None
    is_paged = file is not None and file.get("type") == "pdf"
    is_file = file is not None and id == file["path"]
    parent = {**rest, "id": id or _fingerprint(document)}
    number, done = 1, 0
    for count, (start, end) in enumerate(list(_spans(text, words, is_paged)) or [(0, 0)], 1):
        number, done = number + text.count("\f" if is_paged else "\n", done, start), start
        passage = {"id": f"{id}#{count}"} if id else {}
        yield (
            passage
            | {"title": title, "text": text[start:end]}
            | ({"file": {**file, "page" if is_paged else "line": number}} if file else {})
            | ({"parent": dict(parent)} if rest or not is_file else {})
        )


def group_hits(hits: Iterable["Hit"]) -> dict[str, list["Hit"]]:
    """Hits by the id of their file or parent document. Groups come in the order of their best hits."""
    groups: dict[str, list[Hit]] = {}
    for hit in hits:
        document, whole = hit.document, hit.id.rpartition("#")[0]
        parent = field_value(document, "parent.id")
        is_passage = bool(whole) and whole in (parent, field_value(document, "file.path"))
        is_unnamed = isinstance(parent, str) and parent.startswith(_UNNAMED)
        groups.setdefault(parent if is_unnamed else whole if is_passage else hit.id, []).append(hit)
    return groups


def _fingerprint(document: Document) -> str:
    """What the passages of a document without an id have in common."""
    import xxhash

    return _UNNAMED + xxhash.xxh3_64_hexdigest(ascii(document).encode())


def _text_key(document: Document, taken: tuple[str | None, ...]) -> str | None:
    texts = {key: value for key, value in document.items() if isinstance(value, str) and key not in taken}
    return key_of(texts, *TEXT_KEYS) or max(texts, key=lambda key: len(texts[key]), default=None)


@cache
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)


def _spans(text: str, words: int, is_paged: bool) -> Iterator[tuple[int, int]]:
    """No passage runs over the end of a page."""
    offset = 0
    for part in text.split("\f") if is_paged else [text]:
        found = (match.span() for match in _compiled(_WORD).finditer(part))
        window: list[tuple[int, int]] = []
        while window := window + list(islice(found, min(words, len(part)) + 1 - len(window))):
            count = _best_cut(part, [start for start, _ in window]) if len(window) > words else len(window)
            yield offset + window[0][0], offset + window[count - 1][1]
            window = window[count:]
        offset += len(part) + 1


def _best_cut(text: str, starts: list[int]) -> int:
    """How many words to take, of all but the last. A passage keeps at least a third of them."""
    least = max(1, len(starts) // 3)
    for pattern in _BREAKS:
        matches = _compiled(pattern).finditer(text, starts[least - 1], starts[-1] + 1)
        cuts = [bisect_right(starts, match.start()) for match in matches if match.end() <= starts[-1]]
        if cuts:
            return cuts[-1]
    return len(starts) - 1
