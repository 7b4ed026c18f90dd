"""Axiom expressions. Python's parser supplies the syntax tree; nothing in it is ever executed."""

import ast
import difflib
import inspect
import operator
import re
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from axiomsearch.engine.errors import UsageError

from .base import Axiom, Sign, Vote, require_axiom
from .catalog import ALIASES, AXIOMS, NEURAL
from .graded.contexts import Foreign, Long, Short
from .grades import Wins
from .preconditions import LEN, SCORE, Precondition

MAX_LENGTH = 10_000
MAX_NESTING = 100  # each operator of a chain counts

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_HINT = "join axioms with | & + - * or %, as in 'TFC1 | PROX1'"
_TOO_DEEP = f"an axiom expression may nest or chain at most {MAX_NESTING} operators"


def parse_axioms(expression: str, extra: Iterable[type[Axiom | Precondition]] = ()) -> Axiom:
    """The axiom that a text such as `TFC1 | 2 * PROX1` stands for. `extra` adds classes of your own."""
    if not isinstance(expression, str):
        raise UsageError(f"an axiom expression must be a string, not {type(expression).__name__}")
    if len(expression) > MAX_LENGTH:
        raise UsageError(f"an axiom expression may have at most {MAX_LENGTH} characters")
    if not expression.strip():
        raise UsageError(f"the axiom expression is empty; {_HINT}")
    others = {kind.__name__: kind for kind in (LEN, SCORE, Sign, Vote, Wins, Short, Long, Foreign, *extra)}
    classes = {**AXIOMS, **ALIASES, **NEURAL, **others}
    tree = _syntax_tree(_with_canonical_names(expression, classes))
    return require_axiom(_Builder(classes).build(tree, 0))


def _with_canonical_names(expression: str, names: Iterable[str]) -> str:
    """The expression on one line, with each name as its class has it: `tf-lnc` becomes `TF_LNC`."""
    spellings = {name.lower(): name for name in names}
    known = "|".join(name.replace("_", "[-_]") for name in sorted(spellings, key=len, reverse=True))
    return re.sub(
        rf"""(?ai)("[^"]*"|'[^']*')|\b({known})\b(?!\s*=)|(?:\s|#[^\n]*)+""",
        lambda match: match[1] or (spellings[match[2].lower().replace("-", "_")] if match[2] else " "),
        expression.replace("\N{NO-BREAK SPACE}", " "),
    ).strip()


def _syntax_tree(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode="eval").body
    except (RecursionError, MemoryError):
        raise UsageError(_TOO_DEEP) from None
    except (SyntaxError, ValueError) as error:
        if "too many nested" in str(error):
            raise UsageError(_TOO_DEEP) from None
        cause = "its brackets do not match" if text.count("(") != text.count(")") else _HINT
        raise UsageError(f"cannot read the axiom expression {text[:80]!r}: {cause}") from None


class _Builder:
    def __init__(self, classes: dict[str, type]) -> None:
        self._classes = classes

    def build(self, node: ast.expr, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise UsageError(_TOO_DEEP)
        match node:
            case ast.Constant(value=int(number)) if number.bit_length() > 64:
                raise UsageError("a number in the axiom expression is too large")
            case ast.Constant(value=None | int() | float() | str()):
                return node.value
            case ast.Name(id=name):
                return self._call(name, self._class(name), [], [], depth)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name, self._class(name), node.args, node.keywords, depth)
            case ast.Call(func=ast.Attribute(value=target, attr="when")):
                axiom = require_axiom(self.build(target, depth + 1))
                return self._call("when", axiom.when, node.args, node.keywords, depth)
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                value = self.build(operand, depth + 1)
                return _OPERATORS[type(op)](value if isinstance(value, int | float) else require_axiom(value))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _apply(op, self.build(left, depth + 1), self.build(right, depth + 1))
        raise UsageError(f"an axiom expression holds only axioms, parameters and weights; {_HINT}")

    def _class(self, name: str) -> type:
        if name in self._classes:
            return self._classes[name]
        if name.upper() == "ORACLE":
            raise UsageError(
                "ORACLE needs judgments, which an expression cannot hold; use ORACLE(labels) in Python"
            )
        spellings = {known.upper(): known for known in self._classes}
        near = [spellings[match] for match in difflib.get_close_matches(name.upper(), spellings)]
        advice = f"did you mean {' or '.join(near)}?" if near else f"choose from {', '.join(AXIOMS)}"
        raise UsageError(f"unknown axiom {name[:40]!r}; {advice}")

    def _call(
        self,
        name: str,
        make: Callable[..., Any],
        args: list[ast.expr],
        keywords: list[ast.keyword],
        depth: int,
    ) -> Any:
        values = [self.build(argument, depth + 1) for argument in args]
        named = {keyword.arg or "**": self.build(keyword.value, depth + 1) for keyword in keywords}
        if len(named) < len(keywords):
            raise UsageError(f"{name}: a parameter is given twice")
        signature = inspect.signature(make)
        try:
            signature.bind(*values, **named)
        except TypeError as error:
            raise UsageError(f"{name}: {error}; it takes {', '.join(signature.parameters)}") from None
        return make(*values, **named)


def _apply(op: ast.operator, left: Any, right: Any) -> Any:
    """Numbers are only ever weights, so that an expression cannot ask for arithmetic."""
    if isinstance(op, ast.Mult) and isinstance(left, int | float):
        left, right = right, left
    return _OPERATORS[type(op)](require_axiom(left), right)
