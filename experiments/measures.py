"""The measures of ir_measures, by name."""

import ast
from functools import lru_cache
from typing import Any

from axiomsearch.engine.errors import UsageError
from axiomsearch.engine.jit.arrays import F64

MAX_GRADE = 10_000  # trec_eval's time and memory grow with the highest grade

_MAX_NAME = 200
_COUNTS = ("NumQ", "NumRel", "NumRet")


def library() -> Any:
    """ir_measures, which a plain install lacks where trec_eval has no wheel."""
    try:
        import ir_measures
    except ImportError:
        raise UsageError(
            "evaluating needs ir_measures: pip install '.[evaluate]', which on Linux ARM needs a C++ compiler"
        ) from None
    return ir_measures


@lru_cache(maxsize=256)
def parse_measure(name: str) -> Any:
    """A measure that can be computed here. The case of its name does not matter."""
    ir_measures = library()
    try:
        measure = _measure(name, ir_measures.measures.registry)
        list(ir_measures.iter_calc([measure], {"1": {"a": 1}}, {"1": {"a": 1.0}}))
    # ir_measures checks parameters by assertions, and some measures divide by zero on a perfect run.
    except (SyntaxError, ValueError, TypeError, AssertionError, ArithmeticError) as error:
        cause = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split()).rstrip(".")
        raise UsageError(
            f"cannot compute the measure {name!r:.60} ({cause:.200}); write it as ir_measures does, such as "
            "nDCG@10, AP, RR@10, R@100 or P(rel=2)@5"
        ) from error
    return measure


def _measure(name: str, registry: dict[str, Any]) -> Any:
    """`NAME(KEY=VALUE, ...)@VALUE`. The parser of ir_measures 0.4.3 fails from Python 3.14 on."""
    if len(name) > _MAX_NAME:
        raise ValueError("the name is too long")
    node = ast.parse(name.strip(), mode="eval").body
    given: list[tuple[str, ast.expr]] = []
    at = None
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        at, node = node.right, node.left
    if isinstance(node, ast.Call) and not node.args:
        given = [(keyword.arg or "**", keyword.value) for keyword in node.keywords]
        node = node.func
    known = {spelling.lower(): measure for spelling, measure in registry.items()}
    if not isinstance(node, ast.Name) or node.id.lower() not in known:
        raise ValueError("no measure has this name")
    measure = known[node.id.lower()]
    given += [(measure.AT_PARAM, at)] if at else []
    if not all(isinstance(value, ast.Constant | ast.Dict) for _, value in given):
        raise ValueError("a parameter is not a plain value")
    if len(dict(given)) < len(given):
        raise ValueError("a parameter is given twice")
    measure = measure(**{key: ast.literal_eval(value) for key, value in given})
    measure.validate_params()
    if not all(1 <= measure.params.get(key, 1) < 2**31 for key in ("cutoff", "rel")):  # trec_eval would fail
        raise ValueError("a cut-off or a grade is out of range")
    if max(measure.params.get("gains", {}).values(), default=0) > MAX_GRADE:
        raise ValueError(f"a gain is above {MAX_GRADE:,}")
    return measure


def is_count(name: str) -> bool:
    """Whether trec_eval sums the measure over the topics. `name` is as ir_measures prints it."""
    return name.partition("(")[0] in _COUNTS


def overall(name: str, values: F64) -> float:
    """The figure for all topics: the sum of a count, and the mean of any other measure."""
    return float(values.sum() if is_count(name) else values.mean())
