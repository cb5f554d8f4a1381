"""Times one first call. The arguments are "jax.jit" or "Numba", and the folder of a case."""

import math
import sys
import time
from pathlib import Path

from harness import check, read_case, record


def with_jax(name, data):
    import programs
    from programs import prepare, xp

    def stencil(u):
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return u.at[1:-1, 1:-1].add(0.1 * (around - 4 * u[1:-1, 1:-1]))

    def nbody(x, y, z):
        dx = x - x[:, None]
        r2 = dx * dx + (y - y[:, None]) ** 2 + (z - z[:, None]) ** 2 + 0.01
        return (dx / (r2 * xp.sqrt(r2))).sum(axis=1)

    def edge_loop(q, from_, to):
        flux = 0.5 * (q[from_] - q[to])
        return xp.zeros_like(q).at[from_].add(flux).at[to].add(-flux)

    loops = {"stencil": stencil, "nbody": nbody, "edge_loop": edge_loop}
    return prepare(loops.get(name) or getattr(programs, name), data), lambda value: value


def with_numba(name, data):
    import loops
    from loops import cuda, numpy, over

    order = {"stencil": ["u"], "nbody": ["x", "y", "z"], "edge_loop": ["q", "from", "to"]}[name]
    arrays = [cuda.to_device(data[key]) for key in order]
    out = cuda.to_device(numpy.zeros(arrays[0].shape))
    kernel = getattr(loops, name)
    if name == "stencil":
        launch = kernel[tuple(math.ceil(n / 8) for n in out.shape), (8, 8)]
    else:
        launch = over(kernel, arrays[-1].size)
    cuda.synchronize()

    def call():
        launch(*arrays, out)
        cuda.synchronize()
        return out

    return call, lambda value: value.copy_to_host()


who, folder = sys.argv[1], Path(sys.argv[2])
data = read_case(folder)
expected = data.pop("expected")
for subscripts in data.keys() & {"from", "to"}:
    data[subscripts] = data[subscripts] - 1
prepared = {"jax.jit": with_jax, "Numba": with_numba}[who]
call, download = prepared(folder.name.removeprefix("first call of "), data)

start = time.perf_counter()
value = call()
seconds = time.perf_counter() - start

check(download(value), expected)
record(folder.name, who, seconds)
