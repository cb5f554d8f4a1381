"""The few things that an array program writes differently for CuPy and for JAX."""

import sys

from harness import load_cupy, load_jax


class CuPy:
    """Loops are Python's, and assignment is in place."""

    def __init__(self):
        self.xp = load_cupy() or sys.exit()
        self.upload, self.download = self.xp.asarray, self.xp.asnumpy
        self.device = self.xp.cuda.Device()

    def compile(self, f, static=()):
        return f

    def wait(self, value):
        self.device.synchronize()
        return value

    def loop(self, steps, body, state):
        for step in range(steps):
            state = body(step, state)
        return state

    def own(self, x):
        """An array that put() may change."""
        return x.copy()

    def put(self, x, index, value):
        x[index] = value
        return x

    def add(self, x, index, value):
        x[index] += value
        return x

    def put_diagonal(self, x, value):
        self.xp.fill_diagonal(x, value)
        return x

    def bincount(self, x, weights, length):
        return self.xp.bincount(x, weights, minlength=length)

    def cummax(self, x):
        # CuPy has no running maximum, so this doubles the reach of each element in turn.
        x, reach = x.copy(), 1
        while reach < x.size:
            x[reach:] = self.xp.maximum(x[reach:], x[:-reach])
            reach *= 2
        return x

    def keep(self, x, mask):
        return x[mask]


class Jax:
    """A program is one jit, its loop a fori_loop, and assignment goes through .at[]."""

    def __init__(self):
        self.jax = load_jax() or sys.exit()
        self.xp = self.jax.numpy
        self.upload, self.download = self.jax.device_put, self.jax.device_get
        self.cummax = self.jax.lax.cummax

    def compile(self, f, static=()):
        return self.jax.jit(f, static_argnames=static)

    def wait(self, value):
        if isinstance(value, tuple):
            padded, length = value
            value = padded[: int(length)]
        return value.block_until_ready()

    def loop(self, steps, body, state):
        return self.jax.lax.fori_loop(0, steps, body, state)

    def own(self, x):
        return x

    def put(self, x, index, value):
        return x.at[index].set(value)

    def add(self, x, index, value):
        return x.at[index].add(value)

    def put_diagonal(self, x, value):
        return self.xp.where(self.xp.eye(len(x), dtype=bool), value, x)

    def bincount(self, x, weights, length):
        return self.xp.bincount(x, weights, length=length)

    def keep(self, x, mask):
        # A shape in a jit cannot depend on the data, so wait() cuts the result to its length.
        return self.xp.extract(mask, x, size=x.size), mask.sum()


LIBRARIES = {"CuPy": CuPy, "jax.jit": Jax}
