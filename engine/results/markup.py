"""Markdown and reStructuredText as their readers see them. Marks are only taken out, so matches stay."""

import html
import re
from itertools import accumulate

from .stretches import Span, line_at, spans_within

_REACH = 500  # characters around a stretch in which its marks may open or close
_FENCED = re.compile(
    r"^[ \t]*+(?P<open>(?P<fence>`{3,}+(?!.*`)|~{3,}+).*)\n(?P<code>(?s:.*?))"
    r"(?P<close>^[ \t]*+(?P=fence)[`~]*+[ \t]*$|\Z)",
    re.MULTILINE,
)
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n.*?^(?:\1|\.\.\.)[ \t]*$\s*", re.DOTALL | re.MULTILINE)
# The named groups hold no marks, whatever they look like.
_LITERAL = re.compile(
    r"\\(?P<kept>[!-/:-@\[-`{-~])|(?<!`)(`++)(?P<code>(?:.|\n(?!\n)){1,500}?)(?<!`)\2(?!`)|<(?P<url>\w+://[^\s<>]+)>"
)
_TARGET = r"\((?:[^()\n]|\([^()\n]*+\)){0,500}+\)"
_EMPHASISED = r"(?![\s*_])(?:.|\n(?!\n)){1,500}?(?<![\s*_])"
# Every group is a mark. They are sought in this order, each in what the earlier ones left.
_MARKS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^((?: {0,3}> ?)++)",
        r"^(?=.*(?:--|==|\*\*\*|___|\* \* \*))([-=*_|: \t]++)$",  # rules and underlines
        r"^[\0 ]*+(#{1,6}[ \t]++).*?((?<![ \t])[ \t]++#++)?$",
        r"^[\0 \t]*+([-*+][ \t]++(?:\[[ xX]\] )?)",
        r"(!\[)[^][]*+(\]" + _TARGET + ")",
        r"(!?\[\[(?:[^][|\n]*+\|)?)[^][\n]++(\]\])",
        r"(\[)[^][]*+(\]" + _TARGET + ")",
        r"(?<![\w\]])(\[)[^][]++(\]\[[^][\n]*+\])",
        r"(<!--|-->|</?(?:a|b|i|em|strong|code|kbd|sub|sup|span|img)(?:\s[^<>]*+)?/?>)",
        *(
            rf"{before}({mark}){_EMPHASISED}({mark}){after}"
            for before, mark, after in (
                (r"(?<!\*)", r"\*\*\*", ""),
                ("", r"\*\*", ""),
                (r"(?<![\w*])", r"\*", r"(?![\w*])"),
                (r"(?<!\w)", "__", r"(?!\w)"),
                (r"(?<!\w)", "_", r"(?!\w)"),
                (r"(?<!\*)", r"\*\*", ""),  # around other emphasis
                ("", "~~", ""),
            )
        ),
    )
]
_RST_MARKS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^[ \t]*+(={3}[= ]*+|-{3,}+|~{3,}+|\^{3,}+|\*{3,}+|#{3,}+|\+[-=+]{3,}+)[ \t]*+$",
        r"^(\.\. _[^:\n]++:)$",
        r"(``)[^`]{1,500}+(``)",
        r"(?<!\w)(:[\w:]{1,40}:`[!~]?)[^`]{1,500}+(`)",
        rf"(?<![\w*])(\*\*){_EMPHASISED}(\*\*)(?![\w*])",
    )
]
_TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
_BREAK = re.compile(r"</?(?:br|p|div|details|summary|h[1-6]|table|t[rdh]|[uo]l|li)(?:\s[^<>]*+)?/?>")
_ENTITY = re.compile(r"&#?\w{1,8};")


def after_front_matter(text: str) -> int:
    front = _FRONT_MATTER.match(text)
    return front.end() if front else 0


def fenced_code(text: str, offset: int) -> Span | None:
    """The block of code that holds this place."""
    for block in _FENCED.finditer(text):
        if offset < block.end("code"):
            return block.span("code") if offset >= block.start("code") else None
    return None


class _Region:
    """Whole lines around a stretch: what each character is shown as, and which may still be marks."""

    def __init__(self, text: str, matches: list[Span]) -> None:
        self.shown = list(text)
        self._open = list(text)
        self._is_match = bytearray(len(text))
        for start, end in matches:
            self._is_match[start:end] = b"\1" * (end - start)

    def find(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return list(pattern.finditer("".join(self._open)))

    def keep(self, start: int, end: int) -> None:
        for at in self._within(start, end):
            self._open[at] = "\n" if self._open[at] == "\n" else "x"

    def drop(self, start: int, end: int, stand_in: str = "") -> bool:
        """Unless it holds a match, as a link's address may."""
        places = self._within(start, end)
        if any(self._is_match[at] for at in places):
            return False
        for at in places:
            self.shown[at] = stand_in if at == start else ""
            self._open[at] = "\0"
        return True

    def drop_groups(self, patterns: list[re.Pattern[str]]) -> None:
        for pattern in patterns:
            for found in self.find(pattern):
                for group in range(pattern.groups, 0, -1):  # a link whose address stays keeps its brackets
                    if not self.drop(*found.span(group)):
                        break

    def _within(self, start: int, end: int) -> range:
        return range(max(start, 0), min(end, len(self.shown)))


def without_markup(text: str, start: int, end: int, matches: list[Span], kind: str) -> tuple[str, list[Span]]:
    """The stretch, and the matches in it."""
    first = line_at(text, max(0, start - _REACH))[0]
    first = max(first, start - 2 * _REACH)
    last = min(len(text), end + _REACH)
    region = _Region(text[first:last], spans_within(matches, first, last))
    if kind == "rst":
        region.drop_groups(_RST_MARKS)
    else:
        for block in _FENCED.finditer(text, 0, last):
            if block.end() > first:
                region.keep(block.start() - first, block.end() - first)
                for fence in "open", "close":
                    region.drop(block.start(fence) - first, block.end(fence) - first)
        _drop_marks(region)
    shown = region.shown[start - first : end - first]
    places = [0, *accumulate(map(len, shown))]
    return "".join(shown), [(places[a], places[b]) for a, b in spans_within(matches, start, end)]


def _drop_marks(region: _Region) -> None:
    for found in region.find(_LITERAL):
        start, end = found.span(str(found.lastgroup))
        region.keep(start, end)
        region.drop(found.start(), start)
        region.drop(end, found.end())
    region.drop_groups(_MARKS)
    for found in region.find(_TABLE_ROW):
        for bar in re.finditer(r" *\| *", found[0]):
            region.drop(found.start() + bar.start(), found.start() + bar.end(), " ")
    for found in region.find(_BREAK):
        region.drop(*found.span(), " ")
    for found in region.find(_ENTITY):
        region.drop(*found.span(), html.unescape(found[0]))
