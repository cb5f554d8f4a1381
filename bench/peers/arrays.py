"""CuPy and PyTorch on transfers and whole vectors. A rehearsal uses NumPy and PyTorch's CPU."""

import math
import sys

from harness import REHEARSING, SIZE, best_time, load_cupy, optional, record

numpy = optional("numpy") or sys.exit()
random = numpy.random.default_rng(1)


def chain(x, y):
    return 2.5 * x + y * (1 - x) - 0.5 * y * y


def loglik_with(total):
    def loglik(x, mu, s, log_s):
        return total(-0.5 * ((x - mu) / s) ** 2 - log_s)

    return loglik


def measurer(to_host, finish):
    def measure(work, who, call, expected):
        assert numpy.allclose(to_host(call()), expected, rtol=1e-9, atol=1e-9), f"{who}: {work}"
        record(work, who, best_time(call, finish))

    return measure


def time_transfers() -> None:
    if cupy := load_cupy():
        measure = measurer(cupy.asnumpy, cupy.cuda.Device().synchronize)
        x = random.random(SIZE["transfer_doubles"])
        resident = cupy.asarray(x)
        measure("upload", "CuPy", lambda: cupy.asarray(x), x)
        measure("download", "CuPy", lambda: cupy.asnumpy(resident), x)


def time_cupy(cupy, host_x, host_y, chained, likelihood) -> None:
    measure = measurer(cupy.asnumpy, cupy.cuda.Device().synchronize)
    x, y = cupy.asarray(host_x), cupy.asarray(host_y)
    for who, prepare in [("CuPy", lambda f: f), ("cupy.fuse", cupy.fuse())]:
        f, g = prepare(chain), prepare(loglik_with(cupy.sum))
        measure("chain", who, lambda: f(x, y), chained)
        measure("log-likelihood", who, lambda: float(g(x, 0.5, 2.0, math.log(2))), likelihood)
    # Scalars come to the host, as they do in R.
    measure("sum", "CuPy", lambda: float(x.sum()), host_x.sum())
    measure("max", "CuPy", lambda: float(x.max()), host_x.max())
    measure("cumsum", "CuPy", x.cumsum, host_x.cumsum())


def time_torch(torch, host_x, host_y, chained, likelihood) -> None:
    where = "cpu" if REHEARSING else "cuda"
    finish = (lambda: None) if REHEARSING else torch.cuda.synchronize
    measure = measurer(lambda value: value.cpu().numpy(), finish)

    def upload(values):
        return torch.from_numpy(values).to(where)

    design = random.normal(size=(SIZE["observations"], SIZE["predictors"]))
    outcome = (random.random(SIZE["observations"]) < 0.5).astype(float)
    beta = random.normal(0, 0.1, SIZE["predictors"])
    gradient = design.T @ (outcome - 1 / (1 + numpy.exp(-design @ beta)))
    x, y = upload(design), upload(outcome)
    measure(
        "logistic gradient",
        "PyTorch",
        lambda: (x.T @ (y - torch.sigmoid(x @ upload(beta)))).cpu(),
        gradient,
    )

    x, y = upload(host_x), upload(host_y)
    backend = "eager" if REHEARSING else "inductor"
    f = torch.compile(chain, backend=backend)
    g = torch.compile(loglik_with(torch.sum), backend=backend)
    measure("chain", "torch.compile", lambda: f(x, y), chained)
    measure("log-likelihood", "torch.compile", lambda: g(x, 0.5, 2.0, math.log(2)).cpu(), likelihood)


def time_vectors() -> None:
    x, y = random.random(SIZE["vector"]), random.random(SIZE["vector"])
    expected = chain(x, y), loglik_with(numpy.sum)(x, 0.5, 2.0, math.log(2))
    if cupy := load_cupy():
        time_cupy(cupy, x, y, *expected)
    if torch := optional("torch"):
        time_torch(torch, x, y, *expected)


{"transfers": time_transfers, "vectors": time_vectors}[sys.argv[1]]()
