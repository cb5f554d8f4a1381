"""The loops of bench/programs.R in Numba. A rehearsal uses Numba's simulator."""

import math
import os
import sys

from harness import REHEARSING, SIZE, best_time, optional, record

if REHEARSING:
    os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
    print("Numba runs in its simulator, which compiles nothing.")
numpy = optional("numpy") or sys.exit()
# numba-cuda still names this alias, which NumPy has dropped.
numpy.row_stack = numpy.vstack
optional("numba.cuda") or sys.exit()

from numba import cuda
from numba.cuda.random import (
    create_xoroshiro128p_states,
    xoroshiro128p_normal_float64,
    xoroshiro128p_uniform_float64,
)

random = numpy.random.default_rng(1)
BLOCK = 16 if REHEARSING else 128


@cuda.jit
def stencil(u, out):
    j, i = cuda.grid(2)
    n = u.shape[0]
    if 0 < i < n - 1 and 0 < j < n - 1:
        around = u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]
        out[i, j] = u[i, j] + 0.1 * (around - 4 * u[i, j])
    elif i < n and j < n:
        out[i, j] = u[i, j]


@cuda.jit
def nbody(x, y, z, ax):
    i = cuda.grid(1)
    if i < x.size:
        pull = 0.0
        for j in range(x.size):
            dx = x[j] - x[i]
            r2 = dx * dx + (y[j] - y[i]) ** 2 + (z[j] - z[i]) ** 2 + 0.01
            pull += dx / (r2 * math.sqrt(r2))
        ax[i] = pull


@cuda.jit
def clear(values):
    i = cuda.grid(1)
    if i < values.size:
        values[i] = 0


@cuda.jit
def edge_loop(q, source, target, res):
    e = cuda.grid(1)
    if e < source.size:
        flux = 0.5 * (q[source[e]] - q[target[e]])
        cuda.atomic.add(res, source[e], flux)
        cuda.atomic.add(res, target[e], -flux)


@cuda.jit
def metropolis(states, steps, last):
    k = cuda.grid(1)
    if k < last.size:
        x = 0.0
        for _ in range(steps):
            proposal = x + 3 * xoroshiro128p_normal_float64(states, k)
            gain = 0.5 * (((x - 1) / 2) ** 2 - ((proposal - 1) / 2) ** 2)
            if math.log(xoroshiro128p_uniform_float64(states, k)) < gain:
                x = proposal
        last[k] = x


@cuda.jit
def bootstrap(states, x, y, out):
    k = cuda.grid(1)
    if k < out.size:
        n = x.size
        sx = sy = sxx = syy = sxy = 0.0
        for _ in range(n):
            i = int(xoroshiro128p_uniform_float64(states, k) * n)
            sx += x[i]
            sy += y[i]
            sxx += x[i] * x[i]
            syy += y[i] * y[i]
            sxy += x[i] * y[i]
        out[k] = (n * sxy - sx * sy) / math.sqrt((n * sxx - sx * sx) * (n * syy - sy * sy))


def over(kernel, threads):
    return kernel[math.ceil(threads / BLOCK), BLOCK]


def measure(work, call, out, is_right) -> None:
    call()
    assert is_right(out.copy_to_host()), work
    record(work, "Numba", best_time(call, cuda.synchronize))


def time_stencil() -> None:
    n = SIZE["grid"]
    u = random.random((n, n))
    expected = u.copy()
    around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
    expected[1:-1, 1:-1] += 0.1 * (around - 4 * u[1:-1, 1:-1])
    resident, out = cuda.to_device(u), cuda.device_array((n, n))
    launch = stencil[(math.ceil(n / 32), math.ceil(n / 8)), (32, 8)]
    measure("stencil", lambda: launch(resident, out), out, lambda v: numpy.allclose(v, expected))


def time_nbody() -> None:
    points = random.random((3, SIZE["bodies"]))
    apart = points - points[:, :1]
    first = numpy.sum(apart[0] / ((apart**2).sum(axis=0) + 0.01) ** 1.5)
    x, y, z = map(cuda.to_device, points)
    out, launch = cuda.device_array(x.size), over(nbody, x.size)
    measure("n-body", lambda: launch(x, y, z, out), out, lambda v: numpy.isclose(v[0], first))


def time_edges() -> None:
    edges, nodes = SIZE["edges"], SIZE["edges"] // 3
    q = random.random(nodes)
    source = (numpy.arange(edges) // 3 % nodes).astype(numpy.int32)
    target = ((source + random.integers(2, 66, edges)) % nodes).astype(numpy.int32)
    flux = 0.5 * (q[source] - q[target])
    expected = numpy.bincount(source, flux, nodes) - numpy.bincount(target, flux, nodes)
    mesh, out = [cuda.to_device(part) for part in (q, source, target)], cuda.device_array(nodes)

    def call():
        over(clear, nodes)(out)
        over(edge_loop, edges)(*mesh, out)

    measure("edge loop", call, out, lambda v: numpy.allclose(v, expected))


def time_samplers() -> None:
    chains = SIZE["chains"]
    states, out = create_xoroshiro128p_states(chains, seed=1), cuda.device_array(chains)

    def sample():
        over(metropolis, chains)(states, SIZE["steps"], out)
        return out.copy_to_host()

    measure("Metropolis", sample, out, lambda v: abs(v.mean() - 1) < 12 / math.sqrt(chains))

    x = random.normal(size=SIZE["sample"])
    y = x + random.normal(size=x.size)
    observed = numpy.corrcoef(x, y)[0, 1]

    def resample():
        over(bootstrap, chains)(states, cuda.to_device(x), cuda.to_device(y), out)
        return out.copy_to_host()

    measure("bootstrap", resample, out, lambda v: abs(v.mean() - observed) < v.std())


PARTS = {"loops": [time_stencil, time_nbody, time_edges], "samplers": [time_samplers]}
if __name__ == "__main__":
    for timer in PARTS[sys.argv[1]]:
        timer()
