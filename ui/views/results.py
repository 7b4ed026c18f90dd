"""Hits as people read them, and as programs do."""

import os
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from axiomsearch.engine import Hit, Hits, Statistics
from axiomsearch.engine.documents import field_text, field_value, title_key
from axiomsearch.engine.results.explain import Explanation
from axiomsearch.engine.results.highlight import Snippet

from ..terminal import counted, flowing, visible

if TYPE_CHECKING:
    from axiomsearch.axioms.reranking import Move

SNIPPET_CHARACTERS = 200
_TITLE_CHARACTERS = 160
_WIDEST = 100
_VALUES_SHOWN = 20
_INDENT = " " * 5

# Stand-ins for the edges of a highlight while text is wrapped. `flowing` leaves none in the text itself.
_ON = "\x01"
_OFF = "\x02"


class Group(NamedTuple):
    """The passages of one file or document."""

    id: str
    ranks: list[int]
    title: str  # if they all have the same


def grouped(hits: Hits) -> list[Group | int]:
    """Passages in groups, where the best of each stands. Any other hit is given by its rank."""
    ranks = {id: rank for rank, id in enumerate(hits.ids, 1)}
    if not any("#" in id or id.startswith("auto:") for id in ranks):
        return list(ranks.values())
    from axiomsearch.engine.sources.passages import group_hits

    return [
        ranks[id] if id == own[0].id else Group(id, [ranks[hit.id] for hit in own], _shared_title(own))
        for id, own in group_hits(hits).items()
    ]


def _shared_title(hits: list[Hit]) -> str:
    title, *others = {field_text(hit.document, title_key(hit.document) or "title") for hit in hits}
    return "" if others else title


def group_heading(hits: Hits, group: Group) -> str:
    name = click.style(visible(_short_id(group.id, hits[group.ranks[0] - 1])), fg="cyan")
    title = flowing(group.title[:_TITLE_CHARACTERS]).strip()
    return f"{name}  {click.style(title, bold=True)}" if title else name


def _place(hit: Hit, group_id: str) -> str:
    """Such as `page 3  #12`. The number completes the passage's id."""
    places = [(unit, field_value(hit.document, f"file.{unit}")) for unit in ("page", "line")]
    shown = [
        click.style(f"{unit} {number}", fg="green") for unit, number in places if isinstance(number, int)
    ]
    return "  ".join([*shown, click.style(visible(hit.id.removeprefix(group_id)), fg="cyan")])


def count_lines(field: str, counts: dict[Any, int]) -> Iterator[str]:
    yield click.style(f"Matches by {visible(field)}", bold=True)
    for value, count in islice(counts.items(), _VALUES_SHOWN):
        yield f"{count:>10,}  {visible(str(value)[:_TITLE_CHARACTERS])}"
    if len(counts) > _VALUES_SHOWN:
        yield f"{'':10}  and {counted(len(counts) - _VALUES_SHOWN, 'more value')}"


def hit_record(hits: Hits, rank: int, earlier_rank: int | None) -> dict[str, Any]:
    hit = hits[rank - 1]
    record: dict[str, Any] = {"rank": rank, "id": hit.id, "score": hit.score}
    if earlier_rank is not None:
        record |= {"original_rank": earlier_rank, "moved": earlier_rank - rank}
    snippet = hit.snippet(SNIPPET_CHARACTERS)
    shown = {"field": snippet.field, "text": snippet.text, "highlights": snippet.spans}
    return record | {"snippet": shown, "document": hit.document}


def hit_lines(hits: Hits, rank: int, earlier_rank: int | None, group: Group | None = None) -> Iterator[str]:
    """A line with rank, id and score, then the title and a snippet. Ranks count from 1."""
    hit = hits[rank - 1]
    name = _place(hit, group.id) if group else click.style(visible(_short_id(hit.id, hit)), fg="cyan")
    facts = [name, click.style(f"{hit.score:.4f}", dim=True)]
    if earlier_rank is not None:
        facts.append(_movement(earlier_rank - rank))
    yield f"{rank:>3}. {'  '.join(facts)}"
    snippet = hit.snippet(SNIPPET_CHARACTERS)
    title = title_of(hit)
    if title and title.field != snippet.field and not (group and group.title):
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


def _short_id(id: str, hit: Hit) -> str:
    """A file below the working folder is shown by its relative path."""
    if "file" in hit.document and os.path.isabs(id) and Path(id).is_relative_to(Path.cwd()):
        return os.path.relpath(id)
    return id


def _movement(places: int) -> str:
    if not places:
        return click.style("unmoved", dim=True)
    return click.style(f"up {places}", fg="green") if places > 0 else click.style(f"down {-places}", fg="red")


def title_of(hit: Hit) -> Snippet | None:
    name = title_key(hit.document)
    if name is None or not (text := field_text(hit.document, name)):
        return None
    shown = text[:_TITLE_CHARACTERS]
    spans = [(a, min(b, len(shown))) for a, b in hit.highlights().get(name, []) if a < len(shown)]
    return Snippet(name, shown, spans, False, shown != text)


def _marked(snippet: Snippet) -> str:
    pieces = []
    done = 0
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
