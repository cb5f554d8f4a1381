# Statisticians' jobs in plain R. Each has a function `f`, and `data`, which makes its arguments for
# a size `n`. `sizes` are the small and the large one. A job that `draws` gives a column for each
# replicate. The others must give R's numbers, to `tolerance` if there is one.

design <- function(rows, columns) cbind(1, matrix(rnorm(rows * (columns - 1)), rows))

jobs <- list(
  "bootstrapped regression" = list(
    f = function(x, y, times) {
      replicate(times, {
        rows <- sample.int(length(y), replace = TRUE)
        resampled <- x[rows, ]
        drop(solve(crossprod(resampled), crossprod(resampled, y[rows])))
      })
    },
    data = function(n) {
      x <- design(1000, 5)
      list(x = x, y = drop(x %*% 1:5) + rt(1000, 5), times = n)
    },
    sizes = c(1000, 10000), draws = TRUE
  ),
  # The likelihood of a cycle that is seen with noise, for each of many series.
  "Kalman filters" = list(
    f = function(series, transition, disturbance, noise) {
      sapply(seq_len(ncol(series)), function(k) {
        state <- c(0, 0)
        variance <- diag(10, 2)
        total <- 0
        for (day in seq_len(nrow(series))) {
          spread <- variance[1, 1] + noise
          surprise <- series[day, k] - state[1]
          total <- total - (log(2 * pi * spread) + surprise^2 / spread) / 2
          gain <- variance[, 1] / spread
          state <- drop(transition %*% (state + gain * surprise))
          variance <- variance - spread * tcrossprod(gain)
          variance <- transition %*% tcrossprod(variance, transition) + disturbance
        }
        total
      })
    },
    data = function(n) {
      list(
        series = sin(1:100 / 2) + matrix(rnorm(100 * n), 100),
        transition = 0.95 * matrix(c(cos(0.5), -sin(0.5), sin(0.5), cos(0.5)), 2),
        disturbance = diag(0.1, 2), noise = 1
      )
    },
    sizes = c(500, 10000)
  ),
  # A drug's amounts in the gut, the blood and the tissues, by Runge and Kutta's method.
  "ODE solutions" = list(
    f = function(rates, steps) {
      slope <- function(amount, k) {
        absorbed <- k[1] * amount[1]
        exchanged <- k[2] * (amount[2] - amount[3])
        cleared <- k[3] * amount[2] / (k[4] + amount[2])
        c(-absorbed, absorbed - exchanged - cleared, exchanged)
      }
      h <- 12 / steps
      apply(rates, 2, function(k) {
        amount <- c(10, 0, 0)
        for (step in seq_len(steps)) {
          a <- slope(amount, k)
          b <- slope(amount + h / 2 * a, k)
          d <- slope(amount + h / 2 * b, k)
          e <- slope(amount + h * d, k)
          amount <- amount + h / 6 * (a + 2 * b + 2 * d + e)
        }
        amount
      })
    },
    data = function(n) list(rates = matrix(runif(4 * n, 0.5, 1.5), 4), steps = 100L),
    sizes = c(500, 10000)
  ),
  "permuted medians" = list(
    f = function(outcome, treated, times) {
      replicate(times, {
        shuffled <- sample(outcome)
        median(shuffled[treated]) - median(shuffled[!treated])
      })
    },
    data = function(n) list(outcome = rlnorm(200), treated = seq_len(200) <= 80, times = n),
    sizes = c(2000, 50000), draws = TRUE
  ),
  "t tests of genes" = list(
    f = function(expression, is_case) {
      p <- apply(expression, 1, function(gene) t.test(gene[is_case], gene[!is_case])$p.value)
      p.adjust(p, "BH")
    },
    data = function(n) {
      is_case <- rep(c(TRUE, FALSE), 20)
      list(expression = matrix(rnorm(40 * n), n) + rnorm(n, 0, 0.5) %o% is_case, is_case = is_case)
    },
    sizes = c(2000, 50000)
  ),
  "power of a logistic model" = list(
    f = function(dose, effect, trials) {
      replicate(trials, {
        responded <- rbinom(length(dose), 1, plogis(effect * dose - 1))
        fit <- glm(responded ~ dose, family = binomial)
        summary(fit)$coefficients[2, 4]
      })
    },
    data = function(n) list(dose = rep(0:4, 30), effect = 0.3, trials = n),
    sizes = c(500, 5000), draws = TRUE
  ),
  "Weibull fit by optim" = list(
    f = function(x, time, died) {
      deviance <- function(p) {
        log_hazard <- drop(x %*% p[-1]) + exp(p[1]) * log(time)
        -2 * mean(died * (p[1] + log_hazard) - exp(log_hazard))
      }
      optim(numeric(ncol(x) + 1), deviance, method = "BFGS", control = list(reltol = 1e-12))$par
    },
    data = function(n) {
      x <- design(n, 4)
      time <- rweibull(n, 1.5, exp(drop(x %*% c(0.2, 0.3, -0.2, 0.1))))
      list(x = x, time = pmin(time, 2), died = time < 2)
    },
    sizes = c(20000, 500000), tolerance = 1e-5
  ),
  "Poisson mixture by EM" = list(
    f = function(counts, means, rounds) {
      shares <- rep(1 / length(means), length(means))
      for (round in seq_len(rounds)) {
        joint <- sapply(seq_along(means), function(k) shares[k] * dpois(counts, means[k]))
        membership <- joint / rowSums(joint)
        shares <- colMeans(membership)
        means <- colSums(membership * counts) / colSums(membership)
      }
      c(shares, means)
    },
    data = function(n) {
      list(counts = rpois(n, sample(c(1, 6, 15), n, TRUE)), means = c(2, 5, 10), rounds = 20L)
    },
    sizes = c(20000, 500000)
  ),
  "bandwidth by cross-validation" = list(
    f = function(x, y, bandwidths) {
      sapply(bandwidths, function(h) {
        predicted <- sapply(seq_along(x), function(i) {
          weight <- dnorm(x[-i], x[i], h)
          sum(weight * y[-i]) / sum(weight)
        })
        mean((y - predicted)^2)
      })
    },
    data = function(n) {
      x <- runif(n)
      list(x = x, y = sin(6 * x) + rnorm(n, 0, 0.3), bandwidths = 1:8 / 50)
    },
    sizes = c(500, 4000)
  ),
  "summaries of groups" = list(
    f = function(income, region) {
      relative <- log(income) - ave(log(income), region)
      cbind(tapply(income, region, median), tapply(relative, region, sd))
    },
    data = function(n) list(income = rlnorm(n, 10), region = factor(sample(n %/% 200, n, TRUE))),
    sizes = c(100000, 5000000)
  ),
  "Gaussian process" = list(
    f = function(seen, y, wanted) {
      covariance <- function(a, b) exp(-abs(outer(a, b, "-")) / 0.3)
      root <- chol(covariance(seen, seen) + diag(0.1, length(seen)))
      whitened <- backsolve(root, covariance(seen, wanted), transpose = TRUE)
      centre <- crossprod(whitened, backsolve(root, y, transpose = TRUE))
      cbind(centre, sqrt(1 - colSums(whitened^2)))
    },
    data = function(n) {
      seen <- runif(n)
      list(seen = seen, y = cos(8 * seen) + rnorm(n, 0, 0.3), wanted = seq(0, 1, length.out = n))
    },
    sizes = c(500, 2000)
  )
)

check_job <- function(job, value, expected) {
  if (isTRUE(job$draws)) {
    return(check_draws(value, expected))
  }
  check(value, expected, if (is.null(job$tolerance)) 1e-9 else job$tolerance)
}
