# Many random-walk Metropolis chains at once, one to a thread. The log-posterior is an argument,
# and the state is a vector.
library(cudr)
set.seed(1)

metropolis <- function(log_posterior, start, chains, iterations, step = 0.5) {
  draws <- array(0, c(iterations, length(start), chains))
  for (k in seq_len(chains)) {
    th <- start
    current <- log_posterior(th)
    for (it in seq_len(iterations)) {
      proposal <- th + rnorm(length(th), sd = step)
      proposed <- log_posterior(proposal)
      if (log(runif(1)) < proposed - current) {
        th <- proposal
        current <- proposed
      }
      draws[it, , k] <- th
    }
  }
  draws
}

# A normal sample with a flat prior on its mean and the logarithm of its standard deviation.
extra <- sleep$extra
log_posterior <- function(th) sum(dnorm(extra, th[1], exp(th[2]), log = TRUE))

draws <- gpu_function(metropolis)(log_posterior, c(0, 0), chains = 256, iterations = 400)
kept <- draws[-(1:100), , ]

# The mean then has a t distribution, and the variance a scaled inverse chi-squared one.
n <- length(extra)
print(rbind(
  chains = c(mean = mean(kept[, 1, ]), sd = sd(kept[, 1, ]), variance = mean(exp(2 * kept[, 2, ]))),
  exact = c(mean(extra), sqrt(var(extra) / n * (n - 1) / (n - 3)), var(extra) * (n - 1) / (n - 3))
))
