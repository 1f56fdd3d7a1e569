"""What every benchmark shares. A benchmark module has a function `rows()` that yields `Row`s."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple
from unittest.mock import patch


class Row(NamedTuple):
    job: str
    measured: str
    baseline: str
    target: str
    met: bool | None


def best(job: Callable[[], object], repeats: int = 5) -> float:
    """Return the least wall-clock time of `repeats` runs, after one that warms the kernels."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def environment(**variables: str) -> AbstractContextManager[object]:
    """Set environment variables within a block."""
    return patch.dict(os.environ, variables)


def threads(count: int) -> AbstractContextManager[object]:
    """Cap Tilery's threads within a block."""
    return environment(TILERY_THREADS=str(count))


def in_process(*arguments: str) -> tuple[float, float]:
    """Run Python with these arguments, and return its wall-clock seconds and peak megabytes."""
    script = [sys.executable, __file__, sys.executable, *arguments]
    # A fresh, small parent: a child's peak counts the memory of the process that forked it.
    seconds, peak = subprocess.run(script, check=True, capture_output=True).stdout.split()
    return float(seconds), float(peak)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def show(rows: Iterable[Row]) -> None:
    """Print rows as a Markdown table, as they arrive."""
    print("| Job | Measured | Beside | Target | Met |\n| --- | --- | --- | --- | --- |")
    for *cells, met in rows:
        verdict = {True: "yes", False: "**no**", None: ""}[met]
        print("|", " | ".join([*cells, verdict]), "|", flush=True)


if __name__ == "__main__":
    began = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(time.perf_counter() - began, peak / (1e6 if sys.platform == "darwin" else 1e3))
