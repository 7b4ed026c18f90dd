"""Which neighbouring segments are merged, and when."""

from collections.abc import Sequence

from ..part import Part
from ..schema import Budget

# Fewer segments than this are not worth a merge.
_MERGE_AT = 4
# A segment is written anew once this share of it is deleted.
_MOST_DELETED = 0.4


def due_merges(parts: Sequence[Part], budget: Budget) -> list[slice]:
    """The newest segments, once they rival the one before, so that there are O(log n) of them."""
    first = len(parts)
    total = 0.0
    while first:
        size = _held_bytes(parts[first - 1])
        if (total and size > 2 * total) or total + size > budget.segment_bytes:
            break
        first -= 1
        total += size
    newest = [slice(first, len(parts))] if len(parts) - first >= _MERGE_AT else []
    others = enumerate(parts[:first] if newest else parts)
    return [
        slice(n, n + 1) for n, part in others if len(part.deleted) > _MOST_DELETED * part.segment.size
    ] + newest


def compaction_groups(parts: Sequence[Part], budget: Budget) -> list[slice]:
    """Groups as large as the budget allows, less those that a merge would not change."""
    firsts: list[int] = []
    total = 0.0
    for place, part in enumerate(parts):
        total += _held_bytes(part)
        if not firsts or total > budget.segment_bytes:
            firsts.append(place)
            total = _held_bytes(part)
    groups = map(slice, firsts, [*firsts[1:], len(parts)])
    return [group for group in groups if len(parts[group]) > 1 or parts[group.start].deleted]


def _held_bytes(part: Part) -> float:
    """Stored documents pass straight through a merge. All else is held in memory."""
    return part.segment.indexed_bytes * part.size / part.segment.size
