"""What the Python peers share. They time and record as bench/harness.R does."""

import csv
import importlib
import math
import os
import sys
import time
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Callable, Iterator, Optional

REHEARSING = os.environ["CUDR_BENCH_SIZES"] == "rehearsal"

with open("bench/sizes.tsv") as table:
    SIZE = {
        row["name"]: int(row[os.environ["CUDR_BENCH_SIZES"]])
        for row in csv.DictReader(table, delimiter="\t")
    }


def optional(name: str) -> Optional[ModuleType]:
    try:
        return importlib.import_module(name)
    except ImportError as problem:
        print(f"Left out: {name} in {sys.executable}: {problem}.")
        return None


def load_cupy():
    if not REHEARSING:
        return optional("cupy")
    if not (numpy := optional("numpy")):
        return None
    print("NumPy stands in for CuPy.")
    device = SimpleNamespace(synchronize=lambda: None)
    own = {
        "asarray": numpy.array,
        "asnumpy": numpy.array,
        "fuse": lambda: lambda f: f,
        "cuda": SimpleNamespace(Device=lambda: device),
    }
    return SimpleNamespace(**{**vars(numpy), "fft": numpy.fft, **own})


def load_jax() -> Optional[ModuleType]:
    if not (jax := optional("jax")):
        return None
    jax.config.update("jax_enable_x64", True)
    if REHEARSING:
        jax.config.update("jax_platforms", "cpu")
        print("JAX runs on the CPU.")
    elif jax.default_backend() != "gpu":
        print(f"Left out: jax in {sys.executable}, because it has no GPU.")
        return None
    return jax


def read_case(folder: Path) -> dict:
    """The values that write_case() saved, with R's shapes in C's order."""
    import numpy

    values = {}
    for file in folder.iterdir():
        name, dtype, *shape = file.name.split("-")
        x = numpy.fromfile(file, dtype).reshape([int(n) for n in shape], order="F")
        values[name] = numpy.ascontiguousarray(x) if shape else x.item()
    return values


def read_cases(cases: str) -> Iterator[tuple[str, dict]]:
    return ((folder.name, read_case(folder)) for folder in sorted(Path(cases).iterdir()))


def check(value, expected) -> None:
    import numpy

    value = numpy.asarray(value)
    assert value.shape == numpy.shape(expected), f"the shape is {value.shape}"
    largest = numpy.nanmax(numpy.abs(expected))
    atol = 1e-9 * largest if numpy.asarray(expected).dtype.kind != "i" else 0
    numpy.testing.assert_allclose(value, expected, rtol=1e-7, atol=atol)


def check_draws(value, expected) -> None:
    """As check_draws() in bench/harness.R."""
    from scipy.stats import ks_2samp

    for ours, theirs in zip(value, expected, strict=True):
        bound = 2.7 * math.sqrt(1 / len(ours) + 1 / len(theirs))
        assert ks_2samp(ours, theirs, method="asymp").statistic <= bound, "wrong distribution"


def best_time(
    call: Callable[[], object], finish: Callable[[], object] = lambda: None, patience: float = 1
) -> float:
    def batch(times: int) -> float:
        start = time.perf_counter()
        for _ in range(times):
            call()
        finish()
        return time.perf_counter() - start

    first = batch(1)
    if first > 5 * patience or REHEARSING:
        return first
    times = 1
    while (took := min(batch(times) for _ in range(3 if first < 0.1 else 1))) < 0.001:
        times *= 4
    batches = min(200, max(2, int(patience / took)))
    return min(took, *(batch(times) for _ in range(batches))) / times


def record(work: str, who: str, seconds: float) -> None:
    with open(os.environ["CUDR_BENCH_RESULTS"], "a") as results:
        print(work, who, seconds, sep="\t", file=results)


def measure_call(work: str, who: str, compute: Callable[[], object], verify: Callable) -> None:
    """As measure_call() in bench/harness.R, but `compute` does its own waiting."""
    try:
        verify(compute())
        seconds = best_time(compute, patience=0.2)
    except Exception as problem:
        print(f"FAILED: {work}, {who}: {problem!r}")
        seconds = math.nan
    record(work, who, seconds)
