"""The work of bench/parts/gpu-linear-algebra.R in CuPy, at the orders that the arguments give."""

import sys

from harness import check, measure_call
from libraries import CuPy

lib = CuPy()
xp = lib.xp

import numpy

random = numpy.random.default_rng(1)


def time_order(n: int) -> None:
    a, b = random.normal(size=(n, n)), random.normal(size=n)
    positive = a + a.T + 4 * n**0.5 * numpy.eye(n)
    resident_a, resident_b, resident_positive = map(lib.upload, (a, b, positive))

    def time(work, compute, verify):
        def downloaded(value):
            verify(*map(lib.download, value if isinstance(value, tuple) else [value]))

        measure_call(f"{work}, {n:,}", "CuPy", lambda: lib.wait(compute()), downloaded)

    time(
        "Cholesky",
        lambda: xp.linalg.cholesky(resident_positive),
        lambda root: check(root @ (b @ root), positive @ b),
    )
    time("solve", lambda: xp.linalg.solve(resident_a, resident_b), lambda x: check(a @ x, b))
    time("SVD", lambda: xp.linalg.svd(resident_a), lambda u, d, vt: check(u @ (d * (vt @ b)), a @ b))
    time(
        "FFT",
        lambda: xp.fft.fft2(resident_a),
        lambda z: check(z @ b, numpy.fft.fft(a @ numpy.fft.fft(b))),
    )


for order in sys.argv[1:]:
    time_order(int(order))
