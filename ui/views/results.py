"""Hits as people read them, and as programs do."""

import os
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from axiomsearch.engine import Hit, Hits, Query, Statistics
from axiomsearch.engine.documents import field_text, title_key
from axiomsearch.engine.results.excerpts import Excerpt
from axiomsearch.engine.results.explain import Explanation
from axiomsearch.engine.results.locations import file_of
from axiomsearch.engine.results.stretches import spans_within, widened

from ..terminal import counted, flowing, linked, visible, visible_line

if TYPE_CHECKING:
    from axiomsearch.axioms.reranking import Move

SNIPPET_CHARACTERS = 200
_TITLE_CHARACTERS = 160
_WIDEST = 100
_VALUES_SHOWN = 20
_INDENT = " " * 5
_TAB = " " * 4

# Stand-ins for the edges of a highlight while text is wrapped. `flowing` leaves none in the text itself.
_ON = "\x01"
_OFF = "\x02"


class Group(NamedTuple):
    """The passages of one file or document."""

    id: str
    ranks: list[int]
    title: str  # if they all have the same


def grouped(hits: Hits, ranks: Sequence[int]) -> list[Group | int]:
    """Passages in groups, where the best of each stands. Any other hit is given by its rank."""
    rank_of = {hits[rank - 1].id: rank for rank in ranks}
    if not any("#" in id or id.startswith("auto:") for id in rank_of):
        return list(ranks)
    from axiomsearch.engine.sources.passages import group_hits

    return [
        rank_of[id] if id == own[0].id else Group(id, [rank_of[hit.id] for hit in own], _shared_title(own))
        for id, own in group_hits(hits[rank - 1] for rank in ranks).items()
    ]


def _shared_title(hits: list[Hit]) -> str:
    shared, *others = {title.text if title else "" for title in map(own_title, hits)}
    return "" if others else shared


def group_heading(hits: Hits, group: Group) -> str:
    name = _name(group.id, hits[group.ranks[0] - 1])
    title = flowing(group.title).strip()
    return f"{name}  {click.style(title, bold=True)}" if title else name


def _name(id: str, hit: Hit) -> str:
    name = click.style(visible(short_id(id, hit)), fg="cyan")
    return linked(name, path) if (path := path_of(hit)) else name


def path_of(hit: Hit) -> str | None:
    """The file that this hit is, or is a passage or record of."""
    path = file_of(hit.document).get("path")
    return path if path and f"{hit.id}#".startswith(f"{path}#") else None


def corrections_notice(query: Query) -> str:
    changes = (
        f"{' or '.join(map(_quoted, words))} instead of {_quoted(typed)}"
        for typed, words in query.corrections
    )
    return f"Searched for {', and '.join(changes)}."


def _quoted(word: str) -> str:
    return f'"{word}"'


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
    excerpt = hit.excerpt(SNIPPET_CHARACTERS)
    shown = {"field": excerpt.field, "text": excerpt.text, "highlights": excerpt.spans}
    return record | hit.location(SNIPPET_CHARACTERS).known() | {"snippet": shown, "document": hit.document}


def hit_lines(hits: Hits, rank: int, earlier_rank: int | None, group: Group | None = None) -> Iterator[str]:
    """A line with rank, id, place and score, then the title and a snippet. Ranks count from 1."""
    hit = hits[rank - 1]
    place = visible(str(hit.location(SNIPPET_CHARACTERS)))
    facts = [click.style(place, fg="green")] if place else []
    if group:  # the number completes the passage's id
        facts.append(click.style(visible(hit.id.removeprefix(group.id)), fg="cyan"))
    else:
        facts.insert(0, _name(hit.id, hit))
    facts.append(click.style(f"{hit.score:.4f}", dim=True))
    if earlier_rank is not None:
        facts.append(_movement(earlier_rank - rank))
    yield f"{rank:>3}. {'  '.join(facts)}"
    title = own_title(hit)
    excerpt = excerpt_below(title, hit)
    if title and title.field != excerpt.field and not (group and group.title):
        yield from _paragraph(title, bold=True)
        if excerpt.text.strip() == title.text:
            return
    yield from _code(excerpt) if excerpt.is_code else _paragraph(excerpt, bold=False)


def explanation_record(explanation: Explanation) -> dict[str, Any]:
    terms = [term._asdict() | {"fields": [f._asdict() for f in term.fields]} for term in explanation.terms]
    return explanation._asdict() | {"terms": terms}


def move_record(move: "Move") -> dict[str, Any]:
    return {
        "score": move.score,
        "parts": [part._asdict() for part in move.parts],
        "near": move.near,
        "light": move.light,
    }


def explanation_lines(explanation: "Explanation | Move") -> list[str]:
    return [_INDENT + click.style(visible(line), dim=True) for line in str(explanation).split("\n")]


def full_ids(statistics: Statistics, ids: Sequence[str]) -> list[str]:
    """Ids as they are stored, from ids as they are shown: a file may be named by its relative path."""
    found = (statistics.numbers([id, os.path.abspath(id)]) >= 0 for id in ids)
    return [
        os.path.abspath(id) if as_path and not as_id else id
        for id, (as_id, as_path) in zip(ids, found, strict=True)
    ]


def short_id(id: str, hit: Hit) -> str:
    """A file below the working folder is shown by its relative path."""
    if "file" in hit.document and os.path.isabs(id) and Path(id).is_relative_to(Path.cwd()):
        return os.path.relpath(id)
    return id


def _movement(places: int) -> str:
    if not places:
        return click.style("unmoved", dim=True)
    return click.style(f"up {places}", fg="green") if places > 0 else click.style(f"down {-places}", fg="red")


def title_of(hit: Hit) -> Excerpt | None:
    name = title_key(hit.document)
    if name is None or not (text := field_text(hit.document, name)):
        return None
    end = widened(text, 0, 0, _TITLE_CHARACTERS)[1]
    return Excerpt(
        name, text[:end], spans_within(hit.highlights().get(name, []), 0, end), False, end < len(text)
    )


def own_title(hit: Hit) -> Excerpt | None:
    """The title, unless it only repeats the name of the file, with or without its suffixes."""
    title = title_of(hit)
    if title and (path := path_of(hit)):
        name = Path(path)
        repeats = name.name, name.stem, Path(name.stem).stem
        if title.text.casefold() in map(str.casefold, repeats):
            return None
    return title


def excerpt_below(title: Excerpt | None, hit: Hit) -> Excerpt:
    """Without a first line that says what the file's title does."""
    excerpt = hit.excerpt(SNIPPET_CHARACTERS)
    first, _, rest = excerpt.text.partition("\n")
    rest = rest.lstrip()
    if not (title and rest and first.strip() == title.text and path_of(hit)) or excerpt.is_code:
        return excerpt
    spans = spans_within(excerpt.spans, len(excerpt.text) - len(rest), len(excerpt.text))
    return excerpt._replace(text=rest, spans=spans)


def _code(excerpt: Excerpt) -> Iterator[str]:
    start = 0
    for line in excerpt.text.split("\n"):
        edges = [
            0,
            *(at for span in spans_within(excerpt.spans, start, start + len(line)) for at in span),
            len(line),
        ]
        pieces = (visible_line(line[a:b]).replace("\t", _TAB) for a, b in pairwise(edges))
        styled = "".join(_styled(piece, number % 2 == 1, False) for number, piece in enumerate(pieces))
        bar = click.style("│", dim=True)
        yield f"{_INDENT}{bar} {'…' * excerpt.cut_before}{styled}{'…' * excerpt.cut_after}".rstrip()
        start += len(line) + 1


def _marked(snippet: Excerpt) -> str:
    pieces = []
    done = 0
    for start, end in snippet.spans:
        match = flowing(snippet.text[start:end]).replace(" ", f"{_OFF} {_ON}")
        pieces += [flowing(snippet.text[done:start]), _ON, match, _OFF]
        done = end
    text = "".join([*pieces, flowing(snippet.text[done:])]).strip()
    return f"{'…' * snippet.cut_before}{text}{'…' * snippet.cut_after}"


def _paragraph(snippet: Excerpt, bold: bool) -> Iterator[str]:
    width = max(20, min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT))
    for line in textwrap.wrap(_marked(snippet), width, break_long_words=False, break_on_hyphens=False):
        pieces = re.split(f"[{_ON}{_OFF}]", line)  # every second one is a match
        styled = (_styled(piece, number % 2 == 1, bold) for number, piece in enumerate(pieces) if piece)
        yield _INDENT + "".join(styled)


def _styled(text: str, is_match: bool, bold: bool) -> str:
    if is_match:
        return click.style(text, fg="yellow", bold=True)
    return click.style(text, bold=True) if bold else text
