"""What every benchmark shares.

A benchmark module yields `Row`s from `rows()`, and perhaps from `headlines()` and `long_rows()`.
"""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

#: Of the processes run for the row being measured.
_peaks: list[float] = []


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


def faster(job: str, ours: float, peer: str, theirs: float, target: float = 2) -> Row:
    """Make the row of a job that should be `target` times as fast as a peer's seconds."""
    beside = f"{theirs / ours:.3g}x as fast as {peer}"
    return Row(job, duration(ours), beside, f"{target}x", theirs >= target * ours)


def near(job: str, ours: float, floor: str, least: float, target: float) -> Row:
    """Make the row of a job that should take at most `target` times the seconds of its floor."""
    beside = f"{ours / least:.3g}x the time of {floor}"
    return Row(job, duration(ours), beside, f"{target}x", ours <= target * least)


def environment(**variables: str) -> AbstractContextManager[object]:
    """Set environment variables within a block."""
    return patch.dict(os.environ, variables)


def threads(count: int) -> AbstractContextManager[object]:
    """Cap Tilery's threads within a block."""
    return environment(TILERY_THREADS=str(count))


def in_process(*arguments: str) -> tuple[float, float]:
    """Run Python with these arguments, and return its wall-clock seconds and peak megabytes."""
    seconds, _, peak = _measure(arguments)
    return seconds, peak


def cpu_seconds(*arguments: str) -> float:
    """Run Python with these arguments, and return its CPU time, which a busy machine moves less."""
    _, seconds, _ = _measure(arguments)
    return seconds


def _measure(arguments: Iterable[str]) -> tuple[float, float, float]:
    script = [sys.executable, __file__, sys.executable, *arguments]
    # A fresh, small parent: a child's peak counts the memory of the process that forked it.
    printed = subprocess.run(script, check=True, capture_output=True).stdout
    wall_clock, cpu, peak = map(float, printed.split())
    _peaks.append(peak)
    return wall_clock, cpu, peak


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if float(f"{seconds:.3g}") >= size:  # so that 0.9999 s is not 1e+03 ms
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def table(rows: Iterable[Row]) -> Iterator[str]:
    """Yield the lines of a Markdown table, adding the most memory used since the row before."""
    yield "| Job | Measured | Beside | Target | Met | Peak MB |"
    yield "| --- | --- | --- | --- | --- | ---: |"
    for *cells, met in rows:
        verdict = "" if met is None else "yes" if met else "**no**"
        peak = max(_peaks, default=None) or _peak(resource.RUSAGE_SELF)
        yield f"| {' | '.join(cells)} | {verdict} | {peak:,.0f} |"
        _peaks.clear()
        with suppress(OSError):  # elsewhere than Linux, a peak lasts for the whole run
            Path("/proc/self/clear_refs").write_text("5")


def show(rows: Iterable[Row]) -> None:
    for line in table(rows):
        print(line, flush=True)


def _peak(who: int) -> float:
    if who == resource.RUSAGE_SELF and (status := Path("/proc/self/status")).exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(who).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    began = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
    elapsed, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(elapsed, used.ru_utime + used.ru_stime, _peak(resource.RUSAGE_CHILDREN))
