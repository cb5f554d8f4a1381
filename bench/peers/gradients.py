"""The models of bench/gradients/models.R in JAX. Each case is a folder of R's own numbers."""

import sys

from harness import best_time, check, load_jax, read_cases, record

jax = load_jax() or sys.exit()

import jax.numpy as jnp
from jax.scipy.stats import nbinom, norm


def logistic(beta, x, y):
    eta = beta @ x.reshape(beta.size, -1)
    return jnp.sum(y * eta - jnp.log1p(jnp.exp(eta)))


def negative_binomial(theta, x, y):
    mu = jnp.exp(theta[1:] @ x.reshape(theta.size - 1, -1))
    size = jnp.exp(theta[0])
    return jnp.sum(nbinom.logpmf(y, size, size / (size + mu)))


def mixture(theta, y):
    densities = norm.pdf(y, theta[3:6, None], jnp.exp(theta[6:, None]))
    return jnp.sum(jnp.log(jnp.sum(jax.nn.softmax(theta[:3])[:, None] * densities, axis=0)))


def hierarchical(theta, y, x, group):
    effect = theta[4:]
    mean = effect[group - 1] + theta[0] * x
    prior = norm.logpdf(effect, theta[2], jnp.exp(theta[3]))
    return jnp.sum(norm.logpdf(y, mean, jnp.exp(theta[1]))) + jnp.sum(prior)


def state_space(theta, y):
    steps = y.reshape(100, -1)

    def step(state, seen):
        level, variance = state
        variance = theta[2] ** 2 * variance + theta[0] ** 2
        spread = variance + theta[1] ** 2
        error = seen - theta[2] * level
        gain = variance / spread
        term = -jnp.sum(jnp.log(spread) + error**2 / spread) / 2
        return (theta[2] * level + gain * error, variance * (1 - gain)), term

    start = jnp.zeros(steps.shape[1])
    return jnp.sum(jax.lax.scan(step, (start, start + 10), steps)[1])


def ode(theta, start, seen):
    def rate(z):
        return jnp.stack([z[0] * (theta[0] - theta[1] * z[1]), z[1] * (theta[2] * z[0] - theta[3])])

    def step(z, _):
        k1 = rate(z)
        k2 = rate(z + 0.01 * k1)
        k3 = rate(z + 0.01 * k2)
        k4 = rate(z + 0.02 * k3)
        return z + 0.02 / 6 * (k1 + 2 * k2 + 2 * k3 + k4), None

    end = jax.lax.scan(step, start.reshape(2, -1), length=100)[0]
    return jnp.sum((end - seen.reshape(2, -1)) ** 2)


MODELS = {
    "logistic": logistic,
    "negative binomial": negative_binomial,
    "mixture": mixture,
    "hierarchical": hierarchical,
    "state space": state_space,
    "ODE": ode,
}

for work, data in read_cases(sys.argv[1]):
    at, expected = data.pop("at"), data.pop("expected")
    data = jax.device_put(data)
    both = jax.jit(jax.value_and_grad(MODELS[work.removeprefix("gradient of ").split(",")[0]]))
    check(both(at, **data)[1], expected)
    # As for cudr, the point comes from the host and the results go back there.
    record(work, "jax.value_and_grad", best_time(lambda: jax.device_get(both(at, **data))))
