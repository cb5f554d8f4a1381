# The level of Lake Huron as a Gaussian process, fitted by its marginal likelihood.
library(cudr)

year <- as.vector(time(LakeHuron))
level <- as.vector(LakeHuron - mean(LakeHuron))
squared_gaps <- outer(year, year, "-")^2

# `theta` has the logarithms of the signal's size, of its length scale and of the noise.
minus_log_likelihood <- function(theta) {
  size <- exp(theta)
  covariance <- size[1]^2 * exp(-squared_gaps / (2 * size[2]^2)) + diag(size[3]^2, length(year))
  root <- chol(covariance)
  sum(log(diag(root))) + sum(backsolve(root, level, transpose = TRUE)^2) / 2
}

model <- gpu_objective(minus_log_likelihood)
fit <- nlminb(c(0, 0.5, -1), model$fn, model$gr)
print(setNames(round(exp(fit$par), 3), c("signal", "years", "noise")))
