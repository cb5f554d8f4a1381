# A negative-binomial regression by maximum likelihood. The data are uploaded once.
library(cudr)
set.seed(1)

n <- 20000
design <- cbind(1, matrix(rnorm(n * 3), n))
truth <- c(1, 0.5, -0.3, 0.2, log(2))
counts <- rnbinom(n, size = exp(truth[5]), mu = exp(design %*% truth[1:4]))

x <- gpu_array(design)
y <- gpu_array(counts)
model <- gpu_objective(function(theta) {
  -sum(dnbinom(y, size = exp(theta[5]), mu = exp(x %*% theta[1:4]), log = TRUE))
})

fit <- nlminb(numeric(5), model$fn, model$gr)
errors <- sqrt(diag(solve(model$he(fit$par))))
print(round(cbind(truth, estimate = fit$par, error = errors), 3))
