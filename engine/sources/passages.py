"""Cuts long documents into passages, and groups the hits on passages by what they were cut from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import accumulate, islice, pairwise
from typing import TYPE_CHECKING, Any

from ..analysis.sentences import split_sentences
from ..documents import (
    PAGED_TYPES,
    PASSAGE_COUNT,
    UNNAMED_PREFIX,
    Document,
    field_value,
    id_key_of,
    id_text,
    is_guess,
    key_of,
    parent_id,
    title_key,
)
from ..errors import UsageError
from .keys import TEXT_KEYS, with_checked_id
from .options import check_passage_words

if TYPE_CHECKING:
    from ..results.hits import Hit

# Scripts without spaces: a Chinese or Japanese character counts as a word, as do four letters of the others.
_DENSE = r"\p{Han}\p{Hiragana}\p{Katakana}"
_RUNNING = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = (
    rf"[\p{{Ps}}\p{{Pi}}]?(?:[{_DENSE}]\p{{M}}*|(?:[{_RUNNING}]\p{{M}}*){{1,4}})[\p{{Po}}\p{{Pe}}\p{{Pf}}]*"
    rf"|[^\s{_DENSE}{_RUNNING}]+"
)
_PARAGRAPH_END = r"\n[^\S\n]*\n|\u2029"


def split_passages(
    documents: Iterable[Document] | Document, words: int = 200, id_field: str | None = None
) -> Iterator[Document]:
    """Passages of at most `words` words that do not overlap. The id of the Nth is its document's and `#N`."""
    check_passage_words(words)
    documents = [documents] if isinstance(documents, dict) else documents
    return (passage for document in documents for passage in passages_of(document, words, id_field))


def passages_of(document: Document, words: int, id_field: str | None = None) -> Iterator[Document]:
    if not isinstance(document, Mapping):
        raise UsageError(f"a document is a dict, not {type(document).__name__}")
    if id_field is not None:
        document = with_checked_id(document, id_field)
    id_key = id_key_of(document)
    titled = title_key(document)
    text_key = _text_key(document, (id_key, titled))
    id = id_text(document[id_key]) if id_key else None
    title = (document[titled] if titled else "") or ""
    text = document[text_key] if text_key else ""
    # A guessed key stays, so that the index can tell when records share it.
    taken = titled, text_key, None if id_key and is_guess(id_key) else id_key
    rest = {key: value for key, value in document.items() if key not in taken}
    file = rest.pop("file") if isinstance(field_value(rest, "file.path"), str) else None
    is_paged = file is not None and str(file.get("type")) in PAGED_TYPES
    is_file = file is not None and id == file["path"]
    parent = {**rest, "id": id or _fingerprint(document)}
    spans = list(_spans(text, words, is_paged)) or [(0, 0)]
    place = 1
    done = 0
    for number, (start, end) in enumerate(spans, 1):
        place += text.count("\f" if is_paged else "\n", done, start)
        done = start
        passage = {"id": f"{id}#{number}"} if id else {}
        yield (
            passage
            | {"title": title, "text": text[start:end], PASSAGE_COUNT: len(spans)}
            | (
                {"file": {**_cut_outline(file, start, end), "page" if is_paged else "line": place}}
                if file
                else {}
            )
            | ({"parent": dict(parent)} if rest or not is_file else {})
        )


def _cut_outline(file: Document, start: int, end: int) -> Document:
    """With only the headings and definitions of this stretch."""
    own = dict(file)
    for name in "heading", "definition":
        if starts := file.get(f"{name}_starts"):
            inside = slice(bisect_left(starts, start), bisect_left(starts, end))
            own[f"{name}s"] = file[f"{name}s"][inside]
            own[f"{name}_starts"] = [at - start for at in starts[inside]]
    return own


def group_hits(hits: Iterable["Hit"]) -> dict[str, list["Hit"]]:
    """Hits by the id of their file or parent document. Groups come in the order of their best hits."""
    groups: dict[str, list[Hit]] = {}
    for hit in hits:
        groups.setdefault(parent_id(hit.id, hit.document) or hit.id, []).append(hit)
    return groups


def _fingerprint(document: Document) -> str:
    """What the passages of a document without an id have in common."""
    import xxhash

    return UNNAMED_PREFIX + xxhash.xxh3_64_hexdigest(ascii(document).encode())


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
            count = _best_cut(part, window) if len(window) > words else len(window)
            yield offset + window[0][0], offset + window[count - 1][1]
            window = window[count:]
        offset += len(part) + 1


def _best_cut(text: str, words: list[tuple[int, int]]) -> int:
    """How many words to take, of all but the last. A passage keeps at least a third of them."""
    starts = [start for start, _ in words]
    least = max(1, len(starts) // 3)
    for places in _breaks(text, starts[0], words[-1][1]):
        if places and (count := bisect_right(starts, places[-1]) - 1) >= least:
            return count
    return len(starts) - 1


def _breaks(text: str, start: int, end: int) -> Iterator[list[int]]:
    """Where a passage may begin, the best kind first: at a paragraph, a sentence, a line."""

    def after(pattern: str) -> list[int]:
        return [match.end() for match in _compiled(rf"(?:{pattern})\s*").finditer(text, start, end)]

    yield after(_PARAGRAPH_END)
    sentences = _sentence_starts(text, start, end)
    yield [at for at in sentences if not text[at].islower()]  # lower case may follow an abbreviation
    yield sentences
    yield after(r"\n")


def _sentence_starts(text: str, start: int, end: int) -> list[int]:
    data = text[start:end].encode(errors="replace")
    pieces = pairwise([0, *split_sentences([data]).starts.tolist()])
    return [start + at for at in accumulate(len(data[a:b].decode()) for a, b in pieces)]
