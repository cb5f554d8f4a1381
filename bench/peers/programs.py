"""The programs of bench/array-programs, for the library that the first argument names.

Masks are written with where(), which JAX needs and which spares CuPy a wait.
"""

import math
import sys

from harness import check, measure_call, read_cases
from libraries import LIBRARIES

lib = LIBRARIES[sys.argv[1]]()
xp, loop, own, put, add = lib.xp, lib.loop, lib.own, lib.put, lib.add

from numpy import s_

NA_INTEGER = -(2**31)


# The first set


def five_point_smoothing(u, steps):
    def step(_, u):
        total = u[1:-1, 1:-1] + u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return put(u, s_[1:-1, 1:-1], total / 5)

    return loop(steps, step, own(u))


def staggered_fields(ex, ey, h, steps):
    source = xp.sin(xp.arange(1.0, steps + 1))

    def step(k, state):
        ex, ey, h = state
        ey = put(ey, 0, source[k])
        ey = add(ey, s_[1:], (h[1:] - h[:-1]) * -0.5)
        ex = add(ex, s_[:, 1:], (h[:, 1:] - h[:, :-1]) * -0.5)
        curl = ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1]
        return ex, ey, add(h, s_[:-1, :-1], -0.6 * curl)

    return loop(steps, step, (own(ex), own(ey), own(h)))[2]


def two_layer_classifier(inputs, first, bias, second):
    return (xp.maximum(inputs @ first + bias, 0) @ second).argmax(axis=1) + 1


def correlations(x):
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    return z.T @ z / (len(z) - 1)


def elimination(a, steps):
    # The slices shrink, so JAX unrolls this loop.
    a = own(a)
    for k in range(steps):
        column = a[k + 1 :, k] / a[k, k]
        a = put(a, s_[k + 1 :, k], column)
        a = add(a, s_[k + 1 :, k + 1 :], xp.outer(-column, a[k, k + 1 :]))
    return a


def escape_times(re, im, steps):
    def step(k, state):
        x, y, times = state
        xx, yy = x * x, y * y
        inside = xx + yy < 4
        return (
            xp.where(inside, xx - yy + re, x),
            xp.where(inside, 2 * x * y + im, y),
            times + inside,
        )

    start = xp.zeros_like(re)
    return loop(steps, step, (start, start, xp.zeros(re.size, xp.int32)))[2]


def binned_means(position, value, bins):
    bins = int(bins)
    which = xp.maximum(xp.searchsorted(xp.linspace(0, 1, bins + 1), position) - 1, 0)
    return lib.bincount(which, value, bins) / lib.bincount(which, None, bins)


def conjugate_directions(a, b, steps):
    def step(_, state):
        x, residual, direction, size = state
        image = a @ direction
        stride = size / (direction @ image)
        residual = residual - stride * image
        next_size = residual @ residual
        return x + stride * direction, residual, residual + next_size / size * direction, next_size

    return loop(steps, step, (xp.zeros_like(b), b, b, b @ b))[0]


def cells_on_a_torus(cells, steps):
    def step(_, cells):
        up, down = xp.roll(cells, -1, 0), xp.roll(cells, 1, 0)
        alive = up + down
        for rows in (cells, up, down):
            alive = alive + xp.roll(rows, -1, 1) + xp.roll(rows, 1, 1)
        return ((alive == 3) | ((alive == 2) & (cells == 1))).astype(xp.int32)

    return loop(steps, step, cells)


def cleaning(x):
    x = xp.where(x < 0.1, 0, x)
    x = xp.where(xp.isnan(x), xp.nanmean(x), x)
    return lib.keep(x, x > 0)


# Images


def sobel_edges(img, threshold):
    right = img[:-2, 2:] + 2 * img[1:-1, 2:] + img[2:, 2:]
    gx = right - img[:-2, :-2] - 2 * img[1:-1, :-2] - img[2:, :-2]
    low = img[2:, :-2] + 2 * img[2:, 1:-1] + img[2:, 2:]
    gy = low - img[:-2, :-2] - 2 * img[:-2, 1:-1] - img[:-2, 2:]
    size = xp.sqrt(gx * gx + gy * gy)
    return xp.where(size < threshold * size.max(), 0, size)


def edge_preserving_diffusion(img, steps):
    def conduct(d):
        return d * xp.exp(-xp.square(d / 0.3))

    def step(_, img):
        north = xp.concatenate([img[:1], img[:-1]]) - img
        south = xp.concatenate([img[1:], img[-1:]]) - img
        west = xp.concatenate([img[:, :1], img[:, :-1]], axis=1) - img
        east = xp.concatenate([img[:, 1:], img[:, -1:]], axis=1) - img
        return img + 0.2 * (conduct(north) + conduct(south) + conduct(west) + conduct(east))

    return loop(steps, step, img)


def dilation(img, steps):
    def step(_, img):
        padded = xp.pad(img, 1)
        for near in (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]):
            img = xp.maximum(img, near)
        return img

    return loop(steps, step, img)


def grey_thumbnail(rgb):
    grey = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]
    small = (grey[::2, ::2] + grey[1::2, ::2] + grey[::2, 1::2] + grey[1::2, 1::2]) / 4
    least = small.min()
    return ((small - least) / (small.max() - least)).T


# Finance


def american_put_tree(prices, strike, steps):
    # A loop in JAX keeps its shapes, so the values that R drops at each step go at the end.
    def step(_, state):
        prices, value = state
        prices = prices * 1.0002
        held = 0.9999 * (0.5 * xp.roll(value, -1) + 0.5 * value)
        return prices, xp.maximum(held, strike - prices)

    return loop(steps, step, (prices, xp.maximum(strike - prices, 0)))[1][:-steps]


def barrier_option(shocks, steps):
    def step(day, state):
        price = state[0] * xp.exp(0.0002 + 0.02 * shocks[day])
        return price, state[1] & (price >= 90)

    paths = shocks.shape[1]
    price, alive = loop(steps, step, (xp.full(paths, 100.0), xp.ones(paths, bool)))
    return (xp.maximum(price - 100, 0) * alive).mean()


def drawdowns(prices):
    returns = xp.log(prices[1:] / prices[:-1])
    drawdown = 1 - prices / lib.cummax(prices)
    loss = xp.minimum(returns, 0).sum() / (returns < 0).sum()
    return xp.stack([returns.mean() / returns.std(ddof=1), drawdown.max(), loss])


def risk_parity(covariance, steps):
    def step(_, w):
        w = xp.sqrt(w / (covariance @ w))
        return w / w.sum()

    return loop(steps, step, xp.full(len(covariance), 1 / len(covariance)))


# Differential equations


def vibrating_string(u, steps):
    def step(_, state):
        previous, u = state
        inner = 2 * u[1:-1] - previous[1:-1] + 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])
        return u, put(previous, s_[1:-1], inner)

    return loop(steps, step, (own(u), own(u)))[1]


def burgers(u, steps):
    def step(_, u):
        u = add(u, s_[1:], -0.4 / xp.abs(u).max() * xp.diff(u * u / 2))
        return put(u, 0, u[-1])

    return loop(steps, step, own(u))


def reaction_diffusion(u, v, steps):
    def laplacian(z):
        return xp.roll(z, -1, 0) + xp.roll(z, 1, 0) + xp.roll(z, -1, 1) + xp.roll(z, 1, 1) - 4 * z

    def step(_, state):
        u, v = state
        reaction = u * (v * v)
        return (
            u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u),
            v + 0.08 * laplacian(v) + reaction - 0.095 * v,
        )

    return loop(steps, step, (u, v))[1]


def heated_block(temp, steps):
    def step(_, t):
        i = s_[1:-1]
        around = t[:-2, i, i] + t[2:, i, i] + t[i, :-2, i] + t[i, 2:, i] + t[i, i, :-2] + t[i, i, 2:]
        t = put(t, s_[i, i, i], 0.4 * t[i, i, i] + 0.1 * around)
        t = put(t, s_[:, :, 0], 100)
        return put(t, 0, t[1])

    return loop(steps, step, own(temp)).transpose(2, 0, 1)


# Ecology and epidemics


def age_classes(counts, fertility, survival, steps):
    def step(_, counts):
        births = fertility @ counts
        counts = put(counts, s_[1:], counts[:-1] * survival[:-1, None])
        return put(counts, 0, births / (1 + births / 500))

    return loop(steps, step, own(counts)).sum(axis=0)


def forest_fire(state, steps):
    def step(_, state):
        burning = state == 2
        near = xp.pad(burning, 1)
        threatened = near[:-2, 1:-1] | near[2:, 1:-1] | near[1:-1, :-2] | near[1:-1, 2:]
        return xp.where(burning, 0, xp.where((state == 1) & threatened, 2, state))

    return loop(steps, step, state)


def linked_epidemics(contact, infected, steps):
    def step(day, state):
        susceptible, infected, total = state
        cases = susceptible * (1 - xp.exp(-(contact @ infected)))
        infected = 0.8 * infected + cases
        return susceptible - cases, infected, put(total, day, infected.sum())

    return loop(steps, step, (1 - infected, infected, xp.zeros(steps)))[2]


def diversity(abundance):
    p = abundance / abundance.sum(axis=1, keepdims=True, dtype=xp.float64)
    present = p > 0
    terms = p * xp.log(xp.where(present, p, 1))
    return xp.stack([-terms.sum(axis=1), 1 - (p * p).sum(axis=1), present.sum(axis=1)], axis=1)


# Optimisation and learning


def lasso(x, y, steps):
    def step(_, beta):
        z = beta - 0.3 / len(x) * ((x @ beta - y) @ x)
        return xp.sign(z) * xp.maximum(xp.abs(z) - 0.003, 0)

    return loop(steps, step, xp.zeros(x.shape[1]))


def optimal_transport(from_, to, steps):
    kernel = xp.exp(xp.square(from_[:, None] - to) / -0.05)

    def step(_, state):
        u = 1 / from_.size / (kernel @ state[1])
        return u, 1 / to.size / (u @ kernel)

    return kernel * xp.outer(*loop(steps, step, (xp.ones_like(from_), xp.ones_like(to))))


def nonnegative_factors(v, w, h, steps):
    def step(_, state):
        w, h = state
        h = h * (w.T @ v) / (w.T @ w @ h + 1e-9)
        return w * (v @ h.T) / (w @ (h @ h.T) + 1e-9), h

    w, h = loop(steps, step, (w, h))
    return xp.square(v - w @ h).sum()


def two_normals(x, steps):
    def density(mu):
        return xp.exp(xp.square(x - mu) / -8) / math.sqrt(8 * math.pi)

    def step(_, state):
        share, mu1, mu2 = state
        first = share * density(mu1)
        weight = first / (first + (1 - share) * density(mu2))
        total, rest = weight.sum(), 1 - weight
        return total / x.size, (weight * x).sum() / total, (rest * x).sum() / rest.sum()

    return xp.stack(loop(steps, step, (0.5, x.min(), x.max())))


# Graphs


def page_rank(links, steps):
    degree = links.sum(axis=0)
    moves = links / xp.where(degree == 0, 1, degree)

    def step(_, rank):
        rank = 0.85 * (moves @ rank) + 0.15 / len(links)
        return rank / rank.sum()

    return loop(steps, step, xp.full(len(links), 1 / len(links)))


def shortest_paths(d, steps):
    return loop(steps, lambda k, d: xp.minimum(d, d[:, k, None] + d[k]), lib.put_diagonal(own(d), 0))


def breadth_first(adjacent, steps):
    def step(level, depth):
        reached = adjacent @ (depth == level).astype(xp.float64) > 0
        return xp.where(reached & (depth == NA_INTEGER), level + 1, depth).astype(xp.int32)

    return loop(steps, step, put(xp.full(len(adjacent), NA_INTEGER, xp.int32), 0, 0))


def pointer_jumping(parent, steps):
    def step(_, state):
        distance, parent = state
        return distance + distance[parent], parent[parent]

    parent = parent - 1
    return loop(steps, step, ((parent != xp.arange(parent.size)).astype(xp.float64), parent))[0]


# Physics and signals


def gravity(x, y, mass, steps):
    def step(_, state):
        x, y, vx, vy = state
        dx, dy = x[:, None] - x, y[:, None] - y
        pull = lib.put_diagonal((dx * dx + dy * dy + 0.01) ** -1.5, 0)
        vx = vx - 0.001 * ((pull * dx) @ mass)
        vy = vy - 0.001 * ((pull * dy) @ mass)
        return x + 0.001 * vx, y + 0.001 * vy, vx, vy

    return xp.stack(loop(steps, step, (x, y, xp.zeros_like(x), xp.zeros_like(x)))[:2], axis=1)


def bouncing_particles(position, velocity, steps):
    def step(_, state):
        position, velocity = state
        position = position + 0.05 * velocity
        velocity = xp.where((position < 0) | (position > 1), -0.9 * velocity, velocity)
        position = xp.abs(position)
        return xp.where(position > 1, 2 - position, position), velocity

    return loop(steps, step, (position, velocity))[0]


def autocorrelations(x, steps):
    # The slices shrink, so JAX unrolls this loop.
    x = x - x.mean()
    return xp.stack([x[:-lag] @ x[lag:] for lag in range(1, steps + 1)]) / (x @ x)


def sigma_clipping(flux, steps):
    def step(_, flux):
        is_far = xp.abs(flux - xp.nanmean(flux)) > 3 * xp.nanstd(flux, ddof=1)
        return xp.where(is_far, math.nan, flux)

    return loop(steps, step, flux)


def prepare(program, data):
    """A call of a program on resident data, which waits for its result."""
    # These are read in slices along R's last dimension. Putting it first keeps them contiguous.
    for key in data.keys() & {"rgb", "shocks"}:
        data[key] = data[key].transpose(-1, *range(data[key].ndim - 1)).copy()
    if "from" in data:
        data["from_"] = data.pop("from")
    data = {key: lib.wait(lib.upload(x)) if hasattr(x, "shape") else x for key, x in data.items()}
    program = lib.compile(program, tuple(data.keys() & {"steps", "bins"}))
    return lambda: lib.wait(program(**data))


if __name__ == "__main__":
    for name, data in read_cases(sys.argv[2]):
        expected = data.pop("expected")
        measure_call(
            f"program {name}",
            sys.argv[1],
            prepare(globals()[name], data),
            lambda value: check(lib.download(value), expected),
        )
