# Hamiltonian Monte Carlo for the mean and the spread of the sleep data, with flat priors on the
# mean
# and on the logarithm of the spread. All the chains are one kernel.
library(cudr)
set.seed(1)

extra <- sleep$extra
log_posterior <- function(theta) sum(dnorm(extra, theta[1], exp(theta[2]), log = TRUE))

# Gives the last state of each chain as a column.
hamiltonian <- gpu_function(strict = TRUE, function(logp, start, chains, proposals, size) {
  slope <- gpu_gradient(logp)
  replicate(chains, {
    theta <- start
    for (proposal in seq_len(proposals)) {
      momentum <- rnorm(length(theta))
      before <- logp(theta) - sum(momentum^2) / 2
      moved <- theta
      for (step in 1:8) {
        moved <- moved + size / 2 * momentum
        momentum <- momentum + size * slope(moved)
        moved <- moved + size / 2 * momentum
      }
      if (log(runif(1)) < logp(moved) - sum(momentum^2) / 2 - before) theta <- moved
    }
    theta
  })
})

draws <- hamiltonian(log_posterior, c(1, 1), chains = 1000, proposals = 30, size = 0.09)
print(round(c(mean = mean(draws[1, ]), spread = median(exp(draws[2, ]))), 2))
