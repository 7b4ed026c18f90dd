"""A file's headings, and the names that its code defines, each with where it starts in the text."""

import re
from collections.abc import Iterable

Outline = list[tuple[int, str]]

_LONGEST_HEADING = 300
_REACH = 1 << 20  # characters after one heading in which the next is sought

_FENCE = r"^ {0,3}(?P<fence>```+|~~~+)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
_MARKDOWN = re.compile(
    rf"{_FENCE}|^ {{0,3}}#{{1,6}}[ \t]+(?P<hashed>.+)|^(?P<lined>[^\s#>|*-].*)\n(?:=+|--+)[ \t]*$",
    re.MULTILINE,
)
_LINK = re.compile(r"!\[[^][]*\]\([^()]*\)|\[([^][]*)\]\([^()]*\)")
_CLOSING = re.compile(" #+$")
_UNDERLINE = re.compile(r"\n([-=~^*#+%_`'\"])\1{2,}[ \t]*$", re.MULTILINE)
_ROLE = re.compile(r":[\w:]+:(?=`)|`[!~]?")
# AsciiDoc's headings, and those of Markdown in a file that is called text.
_PREFIXED = re.compile(r"^(?:={1,5}|#{2,5}) +(\w.*)", re.MULTILINE)

_NAME = r"[^\W\d][\w$]{0,200}+"
_MODIFIERS = (
    "export|default|pub(?:\\([a-z]+\\))?|public|private|protected|internal|static|final|abstract|async|unsafe|"
    "extern|inline|sealed|data|open|override|local|typedef|case|partial|const"
)
_KEYWORDS = (
    "def|defp|defmodule|cp?def|class|function\\*?|func|fn|fun|struct|enum|union|trait|interface|type|module|sub|"
    "object|record|macro_rules!|message|service"
)
_DEFINITION = re.compile(
    r"^(?:"
    # def name(, pub struct Name {, func (r *T) Name(
    rf"[ \t]{{0,80}}+(?:(?:{_MODIFIERS}) )*(?:{_KEYWORDS}) +(?:\([^()\n]{{0,100}}\) *|self\.)?({_NAME})"
    r"(?= ?[(:{<\[=]|$| (?:extends|implements|struct|interface|do)\b)"
    # #define NAME, NAME = 1, const name = (
    rf"|# *define +({_NAME})|([A-Z][A-Z0-9_]{{2,80}}+)(?= ?[:=] )"
    rf"|(?:export )?(?:const|let|var) +({_NAME})(?= ?[:=])"
    rf"|(?i:create +(?:or replace +)?(?:table|view|function|procedure) +(?:if not exists +)?)({_NAME})"
    # int name(void) {, public void name() {, name() {
    r"|(?:[ \t]{1,16}+(?=public |private |protected |static )|(?=\w))(?:[\w:<>\[\],]{1,80}+[ *&]{1,3}+){0,6}"
    rf"(?:\w{{1,80}}+::)?(?!(?:if|for|while|switch|catch)\b)({_NAME}) ?"
    r"(?=\([^;{}()]{0,500}+\)(?: const| throws [\w, ]{1,200}+)?\s{0,20}+\{)"
    r")",
    re.MULTILINE,
)


def definitions(code: str) -> Outline:
    """By the forms that most languages share. No language is parsed."""
    found = ((match, match.lastindex or 0) for match in _DEFINITION.finditer(code))
    return [(match.start(group), match[group]) for match, group in found]


def markdown_headings(text: str, start: int = 0) -> Outline:
    found = ((match, match.lastgroup) for match in _MARKDOWN.finditer(text, start))
    headings = ((match.start(kind), match[kind]) for match, kind in found if kind and kind != "fence")
    return _short(
        (at, _LINK.sub(r"\1", _CLOSING.sub("", own[: 10 * _LONGEST_HEADING].rstrip())))
        for at, own in headings
    )


def underlined_headings(text: str) -> Outline:
    """As in reStructuredText, and in much plain text."""
    lines = ((text.rfind("\n", 0, match.start()) + 1, match.start()) for match in _UNDERLINE.finditer(text))
    found = ((start, text[start:end]) for start, end in lines if not text.startswith(".. ", start))
    return _short((start, _ROLE.sub("", line)) for start, line in found if len(line) <= _LONGEST_HEADING)


def text_headings(text: str) -> Outline:
    prefixed = _short((match.start(1), match[1]) for match in _PREFIXED.finditer(text))
    return sorted(underlined_headings(text) + prefixed)


def located(text: str, headings: Iterable[str]) -> Outline:
    """Headings in the order of the text. A line of its own is preferred to a mere mention."""
    outline = []
    at = 0
    for _, heading in _short((0, heading) for heading in headings):
        if not text.startswith(heading, at):
            alone = text.find(f"\n{heading}\n", at, at + _REACH) + 1
            at = alone or max(text.find(heading, at, at + _REACH), at)
        outline.append((at, heading))
    return outline


def _short(outline: Iterable[tuple[int, str]]) -> Outline:
    tidy = ((start, " ".join(heading.split())) for start, heading in outline)
    return [
        (start, own) for start, own in tidy if len(own) <= _LONGEST_HEADING and any(map(str.isalnum, own))
    ]
