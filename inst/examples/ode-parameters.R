# The rates of infection and recovery in an epidemic, from noisy counts. The derivative goes through
# every step of the solver.
library(cudr)
set.seed(1)

# The share of people who are ill on each day, by Runge and Kutta's method.
ill_each_day <- function(infection, recovery, days) {
  change <- function(z) c(-infection * z[1] * z[2], (infection * z[1] - recovery) * z[2])
  z <- c(0.999, 0.001)
  ill <- numeric(days)
  for (day in seq_len(days)) {
    for (step in 1:4) {
      k1 <- change(z)
      k2 <- change(z + k1 / 8)
      k3 <- change(z + k2 / 8)
      k4 <- change(z + k3 / 4)
      z <- z + (k1 + 2 * k2 + 2 * k3 + k4) / 24
    }
    ill[day] <- z[2]
  }
  ill
}

truth <- c(infection = 0.5, recovery = 0.2)
cases <- rpois(60, 5000 * ill_each_day(truth[[1]], truth[[2]], 60))

model <- gpu_objective(function(rates) {
  -sum(dpois(cases, 5000 * ill_each_day(rates[[1]], rates[[2]], length(cases)), log = TRUE))
})
fit <- nlminb(c(0.4, 0.1), model$fn, model$gr, model$he, lower = 0.01)
errors <- sqrt(diag(solve(model$he(fit$par))))
print(round(cbind(truth, estimate = fit$par, error = errors), 4))
