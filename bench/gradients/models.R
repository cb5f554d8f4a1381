# Six likelihoods in plain R. Each maker gives `f`, the point `at` and the further arguments `data`.

gradient_models <- list(
  logistic = function(n) {
    x <- matrix(rnorm(n * 20), n)
    list(
      f = function(beta, x, y) {
        eta <- drop(x %*% beta)
        sum(y * eta - log1p(exp(eta)))
      },
      at = rnorm(20, 0, 0.2), data = list(x = x, y = as.double(runif(n) < 0.4))
    )
  },
  "negative binomial" = function(n) {
    x <- matrix(rnorm(n * 10), n)
    list(
      f = function(theta, x, y) {
        mu <- exp(x %*% theta[-1])
        sum(dnbinom(y, size = exp(theta[1]), mu = mu, log = TRUE))
      },
      at = rnorm(11, 0, 0.2), data = list(x = x, y = as.double(rnbinom(n, 2, mu = 3)))
    )
  },
  mixture = function(n) {
    list(
      f = function(theta, y) {
        weight <- exp(theta[1:3]) / sum(exp(theta[1:3]))
        density <- 0
        for (k in 1:3) density <- density + weight[k] * dnorm(y, theta[3 + k], exp(theta[6 + k]))
        sum(log(density))
      },
      at = rnorm(9, 0, 0.5), data = list(y = rnorm(n, 0, 2))
    )
  },
  hierarchical = function(n) {
    groups <- n %/% 100
    list(
      f = function(theta, y, x, group) {
        effect <- theta[-(1:4)]
        sum(dnorm(y, effect[group] + theta[1] * x, exp(theta[2]), log = TRUE)) +
          sum(dnorm(effect, theta[3], exp(theta[4]), log = TRUE))
      },
      at = rnorm(groups + 4, 0, 0.3),
      data = list(y = rnorm(n), x = rnorm(n), group = sample.int(groups, n, TRUE))
    )
  },
  # Kalman filters of a local level, for many series of 100 steps.
  "state space" = function(n) {
    list(
      f = function(theta, y) {
        total <- 0
        for (i in seq_len(nrow(y))) {
          level <- 0
          variance <- 10
          for (t in seq_len(ncol(y))) {
            variance <- theta[3]^2 * variance + theta[1]^2
            spread <- variance + theta[2]^2
            error <- y[i, t] - theta[3] * level
            total <- total - (log(spread) + error^2 / spread) / 2
            level <- theta[3] * level + variance / spread * error
            variance <- variance * (1 - variance / spread)
          }
        }
        total
      },
      at = c(0.5, 0.8, 0.9), data = list(y = matrix(rnorm(n), ncol = 100))
    )
  },
  # Predators and prey from many starts, by 100 steps of Runge and Kutta's method.
  ODE = function(n) {
    list(
      f = function(theta, start, seen) {
        rate <- function(z) {
          c(z[1] * (theta[1] - theta[2] * z[2]), z[2] * (theta[3] * z[1] - theta[4]))
        }
        misfit <- sapply(seq_len(nrow(start)), function(i) {
          z <- start[i, ]
          for (step in 1:100) {
            k1 <- rate(z)
            k2 <- rate(z + 0.01 * k1)
            k3 <- rate(z + 0.01 * k2)
            k4 <- rate(z + 0.02 * k3)
            z <- z + 0.02 / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
          }
          sum((z - seen[i, ])^2)
        })
        sum(misfit)
      },
      at = c(1.1, 0.4, 0.1, 0.4),
      data = list(start = matrix(runif(n %/% 50, 1, 3), ncol = 2),
        seen = matrix(runif(n %/% 50, 1, 3), ncol = 2))
    )
  }
)
