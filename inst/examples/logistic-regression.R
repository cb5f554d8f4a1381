# Logistic regression through optim(). X and y are uploaded once, at the first call of either
# function, and each later call sends only the coefficients.
library(cudr)
set.seed(1)

n <- 4000
X <- cbind(1, matrix(rnorm(n * 4), n))
y <- rbinom(n, 1, plogis(X %*% c(-0.5, 1, -2, 0, 0.7)))

loss <- gpu_function(function(b) {
  eta <- X %*% b
  -sum(y * plogis(eta, log.p = TRUE) + (1 - y) * plogis(-eta, log.p = TRUE))
})
gradient <- gpu_function(function(b) drop(crossprod(X, plogis(X %*% b) - y)))

fit <- optim(numeric(ncol(X)), loss, gradient, method = "BFGS", control = list(reltol = 1e-14))
print(rbind(optim = fit$par, glm = coef(glm(y ~ X - 1, family = binomial))))
