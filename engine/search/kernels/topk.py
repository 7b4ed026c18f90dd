"""The best k documents so far.

A hit is one 64-bit key: its score's bits, then its inverted document number. So a larger key is a
better hit, and equal scores rank in the order of their documents. Keys collect in a buffer, which is
cut back to k when it fills: cheaper than a heap.
"""

from typing import NamedTuple

from ...jit import step
from ...jit.arrays import F32, I64, U16
from ...jit.primitives import bits_float, eight, float_bits

_LOW = 0xFFFFFFFF
_INSERTION_BELOW = 12


class Pool(NamedTuple):
    keys: I64
    counts: I64  # SIZE, K, and then a stack for `order`
    threshold: F32  # one element: a document that scores less cannot enter


SIZE, K, STACK = range(3)
POOL_COUNTS = STACK + 128


@step
def key_of(score: float, number: int) -> int:
    bits = float_bits(score)
    return (bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32 | (_LOW - number)  # negative floats order backwards


@step
def score_of(key: int) -> float:
    bits = key >> 32
    return bits_float(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@step
def number_of(key: int) -> int:
    return _LOW - (key & _LOW)


@step
def _partition(keys: I64, start: int, end: int) -> int:
    """Move the keys above a pivot in front of it, without branches. Returns the pivot's place."""
    a = start + ((end - start) >> 2)
    b = (start + end) >> 1
    c = end - 1 - ((end - start) >> 2)
    middle = (
        b
        if (keys[a] < keys[b]) == (keys[b] < keys[c])
        else a
        if (keys[b] < keys[a]) == (keys[a] < keys[c])
        else c
    )
    pivot, keys[middle] = keys[middle], keys[end - 1]
    split = start
    i = start
    while i + 8 < end:
        for key in eight(keys, i):
            keys[i], keys[split] = keys[split], key
            i = i + 1
            split = split + (key > pivot)
    for last in range(i, end - 1):
        key = keys[last]
        keys[last], keys[split] = keys[split], key
        split += key > pivot
    keys[end - 1] = keys[split]
    keys[split] = pivot
    return split


@step
def select(keys: I64, size: int, k: int) -> None:
    """Put the k-th largest key in its place, with the larger ones before it."""
    start = 0
    end = size
    while end - start > 1:
        split = _partition(keys, start, end)
        start, end = (split + 1, end) if split < k - 1 else (start, split if split >= k else start)


@step
def order(keys: I64, size: int, stack: I64) -> None:
    """Sort distinct keys, largest first."""
    start = 0
    end = size
    depth = 0
    while depth >= 0:
        if end - start >= _INSERTION_BELOW:
            split = _partition(keys, start, end)
            if split - start > end - split:  # the larger side waits, which keeps the stack shallow
                stack[depth], stack[depth + 1], start = start, split, split + 1
            else:
                stack[depth], stack[depth + 1], end = split + 1, end, split
            depth += 2
        else:
            _sort_few(keys, start, end)
            depth -= 2
            start, end = stack[max(depth, 0)], stack[max(depth, 0) + 1]


@step
def _sort_few(keys: I64, start: int, end: int) -> None:
    """Insertion sort that always walks the whole way: more steps, but no branch to mispredict."""
    for i in range(start + 1, end):
        key = keys[i]
        for j in range(start, i):
            keys[j], key = max(keys[j], key), min(keys[j], key)
        keys[i] = key


@step
def cut(pool: Pool) -> None:
    """Keep the best k, and raise the threshold to the last of them."""
    k = pool.counts[K]
    select(pool.keys, pool.counts[SIZE], k)
    pool.counts[SIZE] = k
    pool.threshold[0] = score_of(pool.keys[k - 1])


@step
def offer(pool: Pool, score: float, doc: int) -> None:
    if score >= pool.threshold[0]:
        pool.keys[pool.counts[SIZE]] = key_of(score, doc)
        pool.counts[SIZE] += 1
        if pool.counts[SIZE] == len(pool.keys):
            cut(pool)


@step
def offer_all(pool: Pool, scores: F32, offsets: U16, first: int) -> None:
    """Like `offer`, but with the pool's size and threshold in registers."""
    size = pool.counts[SIZE]
    threshold = pool.threshold[0]
    for i in range(len(scores)):
        if scores[i] >= threshold:
            pool.keys[size] = key_of(scores[i], first + offsets[i])
            size += 1
            if size == len(pool.keys):
                pool.counts[SIZE] = size
                cut(pool)
                size = pool.counts[SIZE]
                threshold = pool.threshold[0]
    pool.counts[SIZE] = size
