"""The sampler of bench/parts/gpu-hmc.R, by NumPyro's HMC with vectorized chains."""

import sys

from harness import check_draws, load_jax, measure_call, optional, read_cases

jax = load_jax() or sys.exit()
numpyro = optional("numpyro") or sys.exit()

import jax.numpy as jnp
from numpyro import distributions, infer


def model(x, y):
    beta = numpyro.sample("beta", distributions.Normal().expand([x.shape[1]]).to_event(1))
    with numpyro.plate("rows", len(y)):
        numpyro.sample("y", distributions.Bernoulli(logits=x @ beta), obs=y)


def sampler(x, y, chains, proposals, leaps, stride):
    data = jax.device_put((x, y))
    kernel = infer.HMC(
        model,
        step_size=stride,
        num_steps=leaps,
        trajectory_length=None,
        adapt_step_size=False,
        adapt_mass_matrix=False,
    )
    keys = jax.random.split(jax.random.PRNGKey(1), chains)
    start = kernel.init(keys, 0, {"beta": jnp.zeros((chains, x.shape[1]))}, data, {})

    # MCMC.run() would also set up and keep every draw, so this steps its kernel directly.
    @jax.jit
    def run(state):
        state = jax.lax.fori_loop(0, proposals, lambda _, s: kernel.sample(s, data, {}), state)
        return state.z["beta"].T, state.num_steps

    return lambda: jax.device_get(run(start))


for work, settings in read_cases(sys.argv[1]):
    expected = settings.pop("expected")

    def verify(value):
        draws, leaps = value
        assert (leaps == settings["leaps"]).all(), "another number of gradients"
        check_draws(draws, expected)

    measure_call(work, "NumPyro", sampler(**settings), verify)
