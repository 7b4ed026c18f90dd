"""The grammar of query syntax: text to a tree whose leaves are still unanalysed words.

clauses := either*                    a hit needs every +clause, no -clause, and else any one
either  := both (OR both)*
both    := signed (AND signed)*
signed  := (+ | - | NOT)* (field:)? (word | prefix* | word~edits | "phrase"~slop | "(" clauses ")") (^weight)?
"""

import re
from typing import NamedTuple

from ..errors import UsageError

MAX_NESTING = 32
MAX_CLAUSES = 10_000
_LONGEST_PLAIN = 2 * MAX_CLAUSES

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<sign>[+-](?=[^\s+)-]) | NOT(?=[\s("“]|$))
    | (?P<operator>(?:AND|OR)(?=[\s("“]|$))
    | (?P<field>[^\W\d][\w.-]{0,200}):(?=[^\s/:)])
    | (?P<open>\()
    | (?: (?P<close>\))
        | ["“„](?P<phrase>[^"“”]*)["”“](?:~(?P<slop>\d{1,9}))?
        | (?P<word>[^\s"“”„()^]+)
      )(?:\^(?P<weight>\d{1,9}(?:\.\d*)?|\.\d+))?
    | (?P<stray>\S)
    )""",
    re.VERBOSE,
)
_ONE_TOKEN = "(?:[A-Za-z0-9][a-z0-9]{0,200}|[A-Z0-9]{1,200})"
_WORD = f"(?!AND|OR|NOT){_ONE_TOKEN}"
_PLAIN = re.compile(rf'"(?:(?>{_ONE_TOKEN}\b) *+)*+"|\+{_WORD}(?: \+{_WORD})*|{_WORD}(?: AND {_WORD})+')
# Other engines' operators. Read as words, they would silently ask for something else.
_FOREIGN = {
    r".*[~*]~.*|.+~(?![012]$)[\d.]+": "a word takes ~, ~1 or ~2",
    r"\w*(?:\*+\w+)+\**|\w+(?:\?+[^\W\d_]+)+\*?": "the only wildcard is * at the end of a word",
    r"&&|\|\||!\w+": "write AND, OR and NOT for &&, || and !",
}
_FOREIGN_WORD = re.compile("|".join(f"({pattern})" for pattern in _FOREIGN))
_FUZZY = re.compile(r"(.+)~([012]?)")
_RANGE = re.compile(r"[\[{]\S+\s+TO\s|(?<=:)[<>]")
_RUNS_ON = re.compile(r"~|(?<=[\d.])[\w.]")
_STRAY = {"^": "^ needs a word before it and a number after it"}


class Leaf(NamedTuple):
    text: str
    field: str | None
    slop: int | None  # None for a bare word
    weight: float
    edits: int | None = None  # by which another spelling may differ


class Group(NamedTuple):
    """Each clause has a sign: `+`, `-` or none."""

    clauses: list[tuple[str, "Leaf | Group"]]
    weight: float = 1
    is_either: bool = False  # its clauses were joined by OR


Node = Leaf | Group


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.finditer(text.rstrip())
        self._token = next(self._tokens, None)
        self.leaves: list[str] = []

    def _take(self) -> re.Match[str]:
        token = self._token
        self._token = next(self._tokens, None)
        if token is None:
            raise UsageError("the query ends where a word, a phrase or a bracket should follow")
        return token

    def clauses(self, field: str | None, depth: int) -> list[tuple[str, Node]]:
        if depth > MAX_NESTING:
            raise UsageError(f"a query may nest brackets at most {MAX_NESTING} deep")
        found = []
        while self._token and not self._token["close"]:
            found.append(self._either(field, depth))
        if self._token and not depth:
            raise _fault(self._token, "this bracket was never opened")
        return found

    def _either(self, field: str | None, depth: int) -> tuple[str, Node]:
        found = [self._both(field, depth)]
        while self._token and self._token["operator"] == "OR":
            self._take()
            found.append(self._both(field, depth))
        return found[0] if len(found) == 1 else ("", Group(found, is_either=True))

    def _both(self, field: str | None, depth: int) -> tuple[str, Node]:
        found = [self._signed(field, depth)]
        while self._token and self._token["operator"] == "AND":
            self._take()
            found.append(self._signed(field, depth))
        return found[0] if len(found) == 1 else ("", Group([(sign or "+", node) for sign, node in found]))

    def _signed(self, field: str | None, depth: int) -> tuple[str, Node]:
        sign = ""
        token = self._take()
        while token["sign"]:
            sign = (sign or "+") if token["sign"] == "+" else "+" if sign == "-" else "-"
            token = self._take()
        if token["field"]:
            field = token["field"]
            token = self._take()
        if token["open"]:
            inner = self.clauses(field, depth + 1)
            if not self._token:
                raise _fault(token, "this bracket is never closed")
            return sign, Group(inner, _weight(self._take()))
        return sign, self._leaf(token, field)

    def _leaf(self, token: re.Match[str], field: str | None) -> Leaf:
        if token["stray"]:
            raise _fault(token, _STRAY.get(token["stray"], "this quote is never closed"))
        text = token["word"] or token["phrase"]
        if text is None:
            raise _fault(token, f"expected a word, a phrase or a bracket, not {token[0].strip()}")
        if token["word"] and (foreign := _FOREIGN_WORD.fullmatch(text) if len(text) < 200 else None):
            raise _fault(token, list(_FOREIGN.values())[(foreign.lastindex or 1) - 1])
        if token["word"] and _RANGE.match(token.string, token.start("word")):
            raise _fault(token, "a range is a filter: give it as where= (--where)")
        if len(self.leaves) == MAX_CLAUSES:
            raise UsageError(f"a query in syntax may have at most {MAX_CLAUSES:,} words and phrases")
        edits = None
        if token["word"] and (fuzzy := _FUZZY.fullmatch(text)):
            text, edits = fuzzy[1], int(fuzzy[2] or 2)
        self.leaves.append(text)
        return Leaf(text, field, None if token["word"] else int(token["slop"] or 0), _weight(token), edits)


def _weight(token: re.Match[str]) -> float:
    if _RUNS_ON.match(token.string, token.end()):
        raise _fault(token, "~ takes a whole number; then comes ^, with a number")
    return float(token["weight"] or 1)


def _fault(token: re.Match[str], cause: str) -> UsageError:
    return UsageError(f"in the query at character {token.end() - len(token[0].lstrip()) + 1}: {cause}")


def all_required(text: str) -> tuple[str, bool] | None:
    """Of a query that is just `"a b"`, `+a +b` or `a AND b`: its words, and whether they are a phrase.

    These are the commonest forms, and building their trees would take longer than searching for them.
    """
    if len(text) > _LONGEST_PLAIN or not _PLAIN.fullmatch(text):
        return None
    return (text[1:-1], True) if text[0] == '"' else (text.replace("+", "").replace(" AND ", " "), False)


def parse(text: str) -> tuple[Group, list[str]]:
    """The tree, and the text of its leaves from left to right."""
    parser = _Parser(text)
    return Group(parser.clauses(None, 0)), parser.leaves
