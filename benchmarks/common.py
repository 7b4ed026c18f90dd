"""What the benchmarks share: timing, tables, and the description of the machine."""

import gc
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
SHARED = CHECKOUT.parent / "shared"


def seconds(job: Callable[[], object]) -> float:
    """The wall time of one call. Freeing its result is not counted."""
    gc.collect()
    start = time.perf_counter()
    result = job()
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def best_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least wall time of several calls, after one that warms up."""
    job()
    return min(seconds(job) for _ in range(repeats))


def folder_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Markdown, with labels in the first column and figures in the others."""
    lines = [list(header), *map(list, rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def hardware(packages: Iterable[str | None] = ()) -> str:
    """One line on the machine, and on the versions of these distributions."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    software = [
        f"Python {platform.python_version()}",
        *(f"{name} {version(name)}" for name in packages if name),
    ]
    return f"{_processor()}, {cores} cores, {memory:.0f} GiB, {platform.system()}; {', '.join(software)}."
