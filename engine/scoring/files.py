"""The default scorer of an index that holds files."""

from collections.abc import Sequence

from ..documents import FILE_FIELDS

# People look for a file by what it is called and what it defines, more than by what it mentions.
# Saturation is slow, so that a heavy field still counts for more than many mentions in the text.
_K1 = 6
_WEIGHTS = {
    "title": 3,
    "tags": 10,
    "file.name": 20,
    "file.folders": 10,
    "file.headings": 10,
    "file.definitions": 10,
}
# A file that defines many things defines each no less.
_FIELD_B = {"file.headings": 0.3, "file.definitions": 0.3}


def default_spec(fields: Sequence[str]) -> str:
    if not any(name in fields for name in FILE_FIELDS):
        return "bm25"
    weights = [f"{name}={weight}" for name, weight in _WEIGHTS.items() if name in fields]
    lengths = [f"b.{name}={b}" for name, b in _FIELD_B.items() if name in fields]
    return f"bm25f:{','.join([f'k1={_K1}', *weights, *lengths])}"
