# Hamiltonian Monte Carlo for a logistic regression, in many chains, beside NumPyro. Both take the
# same number of leapfrog steps of one size, with no adaptation, and give each chain's last state.
need_gpu()

log_posterior <- function(beta, x, y) {
  eta <- drop(x %*% beta)
  sum(y * eta - log1p(exp(eta))) - sum(beta^2) / 2
}
slope <- gpu_gradient(log_posterior)

hamiltonian <- gpu_function(strict = TRUE, function(x, y, chains, proposals, leaps, stride) {
  replicate(chains, {
    beta <- numeric(ncol(x))
    height <- log_posterior(beta, x, y)
    for (proposal in seq_len(proposals)) {
      momentum <- rnorm(ncol(x))
      before <- height - sum(momentum^2) / 2
      moved <- beta
      for (leap in seq_len(leaps)) {
        moved <- moved + stride / 2 * momentum
        momentum <- momentum + stride * slope(moved, x, y)
        moved <- moved + stride / 2 * momentum
      }
      reached <- log_posterior(moved, x, y)
      if (log(runif(1)) < reached - sum(momentum^2) / 2 - before) {
        beta <- moved
        height <- reached
      }
    }
    beta
  })
})

# Draws from the posterior by another method: a weighted resample of a wide normal about its mode.
resample_posterior <- function(x, y, draws) {
  mode <- optim(numeric(ncol(x)), log_posterior,
    x = x, y = y, method = "BFGS", control = list(fnscale = -1), hessian = TRUE
  )
  z <- matrix(rnorm(ncol(x) * 25 * draws), ncol(x))
  offered <- mode$par + 1.2 * backsolve(chol(-mode$hessian), z)
  log_weight <- apply(offered, 2, log_posterior, x, y) + colSums(z^2) / 2
  offered[, sample.int(ncol(z), draws, TRUE, exp(log_weight - max(log_weight)))]
}

x <- matrix(rnorm(size$sample * 8), size$sample)
y <- as.numeric(runif(size$sample) < plogis(x %*% rnorm(8, 0, 0.4)))
expected <- resample_posterior(x, y, 2000)
arguments <- list(
  x = x, y = y, chains = size$chains, proposals = 20L, leaps = 10L, stride = 0.35 / sqrt(nrow(x))
)
arrays <- as_arrays(arguments)
gradients <- with(arguments, chains * proposals * leaps)
work <- label("HMC, gradients", gradients)
measure_call(
  work, "cudr gpu_function", function() on_host(do.call(hamiltonian, arrays)),
  function(value) check_draws(value, expected)
)

cases <- tempfile()
write_case(cases, work, c(arguments, list(expected = expected)))
run_python("hmc.py", cases)
times <- utils::read.delim(Sys.getenv("CUDR_BENCH_RESULTS"), quote = "")
writeLines(sprintf("%s: %.3g gradients a second", times$who, gradients / times$seconds))
