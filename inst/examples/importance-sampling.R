# The mass and mean of a normal distribution beyond a far threshold, by importance sampling from a
# shifted exponential.
library(cudr)
set.seed(1)

normal_tail <- function(threshold, n = 2e5) {
  x <- threshold + rexp(n, rate = threshold)
  weight <- exp(dnorm(x, log = TRUE) - dexp(x - threshold, rate = threshold, log = TRUE))
  c(mass = mean(weight), mean = sum(weight * x) / sum(weight))
}

estimate <- gpu_function(normal_tail)(4.5)
print(rbind(estimate, exact = c(pnorm(-4.5), dnorm(4.5) / pnorm(-4.5))))
