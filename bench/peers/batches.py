"""Three jobs of bench/jobs.R, each as JAX's jit of a vmap over one problem."""

import sys

from harness import check, check_draws, load_jax, measure_call, read_cases

jax = load_jax() or sys.exit()

import jax.numpy as jnp


def bootstrap(x, y, times, key):
    def refit(key):
        rows = jax.random.randint(key, y.shape, 0, y.size, jnp.int32)
        resampled = x[rows]
        return jnp.linalg.solve(resampled.T @ resampled, resampled.T @ y[rows])

    return jax.vmap(refit, out_axes=1)(jax.random.split(key, times))


def kalman(series, transition, disturbance, noise):
    def step(carried, seen):
        state, variance, total = carried
        spread = variance[0, 0] + noise
        surprise = seen - state[0]
        total -= (jnp.log(2 * jnp.pi * spread) + surprise**2 / spread) / 2
        gain = variance[:, 0] / spread
        state = transition @ (state + gain * surprise)
        variance = variance - spread * jnp.outer(gain, gain)
        return (state, transition @ variance @ transition.T + disturbance, total), None

    def likelihood(seen):
        return jax.lax.scan(step, (jnp.zeros(2), 10 * jnp.eye(2), 0.0), seen)[0][2]

    return jax.vmap(likelihood, in_axes=1)(series)[None]


def ode(rates, steps):
    h = 12 / steps

    def solve(k):
        def slope(amount):
            absorbed = k[0] * amount[0]
            exchanged = k[1] * (amount[1] - amount[2])
            cleared = k[2] * amount[1] / (k[3] + amount[1])
            return jnp.stack([-absorbed, absorbed - exchanged - cleared, exchanged])

        def step(_, amount):
            a = slope(amount)
            b = slope(amount + h / 2 * a)
            d = slope(amount + h / 2 * b)
            return amount + h / 6 * (a + 2 * b + 2 * d + slope(amount + h * d))

        return jax.lax.fori_loop(0, steps, step, jnp.array([10.0, 0, 0]))

    return jax.vmap(solve, in_axes=1, out_axes=1)(rates)


JOBS = {"bootstrapped regression": bootstrap, "Kalman filters": kalman, "ODE solutions": ode}

for work, data in read_cases(sys.argv[1]):
    some, expected = data.pop("some") - 1, data.pop("expected")
    static = {name: int(data.pop(name)) for name in data.keys() & {"times", "steps"}}
    job = JOBS[work.removeprefix("batch of ").split(",")[0]]
    verify = check
    if job is bootstrap:
        data["key"], verify = jax.random.key(1), check_draws
    compiled, data = jax.jit(job, static_argnames=tuple(static)), jax.device_put(data)
    measure_call(
        work,
        "jit of vmap",
        lambda: jax.device_get(compiled(**data, **static)),
        lambda value: verify(value[:, some], expected),
    )
