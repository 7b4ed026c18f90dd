"""A snippet made fit for reading: code in whole lines, and prose without its markup."""

from typing import NamedTuple

from .highlight import Snippet
from .stretches import Span, line_at, spans_within, widened

_CODE_LINES = 4


class Excerpt(NamedTuple):
    field: str
    text: str
    spans: list[Span]  # the matches, in characters of `text`
    cut_before: bool
    cut_after: bool
    is_code: bool = False  # its line breaks and indentation matter

    @classmethod
    def of(cls, snippet: Snippet) -> "Excerpt":
        return cls(snippet.field, snippet.text, snippet.spans, snippet.cut_before, snippet.cut_after)


def page_excerpt(snippet: Snippet) -> Excerpt:
    """Without the context that lies on other pages, slides or sheets than the matches."""
    text = snippet.text
    if not snippet.spans:
        return Excerpt.of(snippet)
    start = text.rfind("\f", 0, snippet.spans[0][0]) + 1
    end = text.find("\f", snippet.spans[-1][1])
    shown = text[start:] if end < 0 else text[start:end]
    spans = spans_within(snippet.spans, start, len(text))
    return Excerpt("text", shown, spans, snippet.cut_before and not start, snippet.cut_after and end < 0)


def code_excerpt(
    text: str, best: Span, matches: list[Span], width: int, block: Span | None = None
) -> Excerpt:
    """The line of the best match, the one before it and some after. Only a line beyond `width` is cut."""
    low, high = block or (0, len(text))
    start, end = line_at(text, best[0])
    if end - start > width:
        line = text[start:end]
        a, b = widened(line, best[0] - start, min(best[1], end) - start, width)
        return Excerpt(
            "text", line[a:b], spans_within(matches, start + a, start + b), a > 0, b < len(line), True
        )
    if start > low and 0 < len(text[slice(*(before := line_at(text, start - 1)))].strip()) <= width:
        start = before[0] if before[1] - before[0] <= width else start
    reached = end
    for _ in range(_CODE_LINES - 1 - text.count("\n", start, end)):
        a, reached = line_at(text, reached + 1)
        if not a <= reached <= min(high, a + width) or a >= high:
            break
        if text[a:reached].strip():
            end = reached
    return Excerpt("text", text[start:end], spans_within(matches, start, end), False, False, True)


def prose_excerpt(
    kind: str, text: str, snippet: Snippet, best: Span, matches: list[Span], width: int
) -> Excerpt:
    from .markup import after_front_matter, fenced_code, without_markup  # its patterns take time to compile

    if kind == "markdown" and matches and (block := fenced_code(text, best[0])):
        return code_excerpt(text, best, matches, width, block)
    start = snippet.start
    end = start + len(snippet.text)
    body = after_front_matter(text) if kind == "markdown" else 0
    if start < body < len(text) and (not matches or best[0] >= body):
        start = body
        end = max(end, body + widened(text[body:], 0, 0, width)[1])
    shown, spans = without_markup(text, start, end, matches, kind)
    blanks = len(shown) - len(shown.lstrip())
    spans = spans_within(spans, blanks, len(shown.rstrip()))
    return Excerpt("text", shown.strip(), spans, start not in (0, body), bool(text[end:].strip()))
