"""Hits as people read them, and as programs do."""

import os
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from axiomsearch.engine import Hit, Hits, Statistics
from axiomsearch.engine.documents import field_text
from axiomsearch.engine.highlight import Snippet, find_matches
from axiomsearch.engine.search.explain import Explanation

from .terminal import flowing, visible

if TYPE_CHECKING:
    from axiomsearch.axioms.reranking import Move

SNIPPET_CHARACTERS = 200
_TITLE_CHARACTERS = 160
_WIDEST = 100
_INDENT = " " * 5

# Stand-ins for the edges of a highlight while text is wrapped. `flowing` leaves none in the text itself.
_ON, _OFF = "\x01", "\x02"


def hit_record(hits: Hits, rank: int, earlier_rank: int | None) -> dict[str, Any]:
    hit = hits[rank - 1]
    record: dict[str, Any] = {"rank": rank, "id": hit.id, "score": hit.score}
    if earlier_rank is not None:
        record |= {"original_rank": earlier_rank, "moved": earlier_rank - rank}
    snippet = hit.snippet(SNIPPET_CHARACTERS)
    shown = {"field": snippet.field, "text": snippet.text, "highlights": snippet.spans}
    return record | {"snippet": shown, "document": hit.document}


def hit_lines(hits: Hits, rank: int, earlier_rank: int | None) -> Iterator[str]:
    """A line with rank, id and score, then the title and a snippet. Ranks count from 1."""
    hit = hits[rank - 1]
    facts = [click.style(visible(_short_id(hit)), fg="cyan"), click.style(f"{hit.score:.4f}", dim=True)]
    if earlier_rank is not None:
        facts.append(_movement(earlier_rank - rank))
    yield f"{rank:>3}. {'  '.join(facts)}"
    snippet, title = hit.snippet(SNIPPET_CHARACTERS), _title(hit, hits)
    if title and title.field != snippet.field:
        yield from _paragraph(title, bold=True)
    yield from _paragraph(snippet, bold=False)


def explanation_record(explanation: Explanation) -> dict[str, Any]:
    terms = [term._asdict() | {"fields": [f._asdict() for f in term.fields]} for term in explanation.terms]
    return explanation._asdict() | {"terms": terms}


def move_record(move: "Move") -> dict[str, Any]:
    return {"score": move.score, "parts": [part._asdict() for part in move.parts]}


def explanation_lines(explanation: "Explanation | Move") -> list[str]:
    return [_INDENT + click.style(visible(line), dim=True) for line in str(explanation).split("\n")]


def full_ids(statistics: Statistics, ids: Sequence[str]) -> list[str]:
    """Ids as they are stored, from ids as they are shown: a file may be named by its relative path."""
    found = (statistics.numbers([id, os.path.abspath(id)]) >= 0 for id in ids)
    return [
        os.path.abspath(id) if as_path and not as_id else id
        for id, (as_id, as_path) in zip(ids, found, strict=True)
    ]


def _short_id(hit: Hit) -> str:
    """A file below the working folder is shown by its relative path."""
    if "file" in hit.document and os.path.isabs(hit.id) and Path(hit.id).is_relative_to(Path.cwd()):
        return os.path.relpath(hit.id)
    return hit.id


def _movement(places: int) -> str:
    if not places:
        return click.style("unmoved", dim=True)
    return click.style(f"up {places}", fg="green") if places > 0 else click.style(f"down {-places}", fg="red")


def _title(hit: Hit, hits: Hits) -> Snippet | None:
    name = next((name for name in hit.document if str(name).lower() == "title"), None)
    if name is None or not (text := field_text(hit.document, name)):
        return None
    shown, statistics = text[:_TITLE_CHARACTERS], hits.statistics
    spans = find_matches(shown, hits.query, statistics.analyzer).spans() if name in statistics.fields else []
    return Snippet(name, shown, spans, False, shown != text)


def _marked(snippet: Snippet) -> str:
    pieces, done = [], 0
    for start, end in snippet.spans:
        match = flowing(snippet.text[start:end]).replace(" ", f"{_OFF} {_ON}")
        pieces += [flowing(snippet.text[done:start]), _ON, match, _OFF]
        done = end
    text = "".join([*pieces, flowing(snippet.text[done:])]).strip()
    return f"{'…' * snippet.cut_before}{text}{'…' * snippet.cut_after}"


def _paragraph(snippet: Snippet, bold: bool) -> Iterator[str]:
    width = max(20, min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT))
    for line in textwrap.wrap(_marked(snippet), width, break_long_words=False, break_on_hyphens=False):
        pieces = re.split(f"[{_ON}{_OFF}]", line)  # every second one is a match
        styled = (_styled(piece, number % 2 == 1, bold) for number, piece in enumerate(pieces) if piece)
        yield _INDENT + "".join(styled)


def _styled(text: str, is_match: bool, bold: bool) -> str:
    if is_match:
        return click.style(text, fg="yellow", bold=True)
    return click.style(text, bold=True) if bold else text
