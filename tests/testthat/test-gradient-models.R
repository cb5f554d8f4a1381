# Estimates and standard errors, against R's own fitting functions.

fit_by_gradients <- function(deviance, start, ...) {
  model <- gpu_objective(deviance)
  found <- nlminb(start, model$fn, model$gr, model$he, ..., control = list(rel.tol = 1e-14))
  list(estimates = found$par, covariance = solve(model$he(found$par, ...)))
}

expect_fit <- function(found, reference, kept = seq_along(coef(reference))) {
  expect_equal(found$estimates[kept], unname(coef(reference)), tolerance = 1e-6)
  expect_equal(
    sqrt(diag(found$covariance))[kept], unname(sqrt(diag(vcov(reference)))), tolerance = 1e-5
  )
}

test_that("a logistic regression is glm()'s", {
  skip_without_nvrtc()
  reference <- glm(
    case ~ spontaneous + induced + age, binomial, infert, control = list(epsilon = 1e-14)
  )
  minus_log_likelihood <- function(beta, x, y) -sum(dbinom(y, 1, plogis(x %*% beta), log = TRUE))
  expect_fit(
    fit_by_gradients(minus_log_likelihood, numeric(4), x = model.matrix(reference),
    y = infert$case), reference
  )
})

test_that("a negative-binomial regression is glm.nb()'s", {
  skip_without_nvrtc()
  skip_if_not_installed("MASS")
  reference <- MASS::glm.nb(Days ~ Sex + Age + Eth, MASS::quine, control = glm.control(1e-13, 99))
  x <- model.matrix(reference)
  y <- MASS::quine$Days
  found <- fit_by_gradients(
    function(p) -sum(dnbinom(y, exp(p[7]), mu = exp(x %*% p[-7]), log = TRUE)), numeric(7)
  )
  expect_equal(found$estimates, unname(c(coef(reference), log(reference$theta))), tolerance = 1e-6)
  # glm.nb() holds the coefficients fixed for the error of theta.
  information <- solve(found$covariance)
  expect_equal(reference$theta / sqrt(information[7, 7]), reference$SE.theta, tolerance = 1e-4)
  # For the coefficients it takes the expected information: the Hessian where y is its mean.
  mu <- fitted(reference)
  theta <- reference$theta
  expected <- gpu_hessian(function(b) sum((mu + theta) * log(theta + exp(x %*% b)) - mu * x %*% b))
  expect_equal(solve(expected(coef(reference))), vcov(reference), tolerance = 1e-6)
})

test_that("a proportional-hazards model is coxph()'s", {
  skip_without_nvrtc()
  skip_if_not_installed("survival")
  lung <- na.omit(survival::lung[c("time", "status", "age", "sex", "ph.ecog")])
  reference <-
    survival::coxph(survival::Surv(time, status) ~ age + sex + ph.ecog, lung, ties = "breslow")
  partial <- function(beta, x, time, died) {
    eta <- drop(x %*% beta)
    total <- 0
    for (i in which(died)) total <- total - eta[i] + log(sum(exp(eta[time >= time[i]])))
    total
  }
  found <- fit_by_gradients(
    partial, numeric(3), x = as.matrix(lung[3:5]), time = lung$time, died = lung$status == 2
  )
  expect_fit(found, reference)
})

test_that("the whole grid shares a large model, and fails as one", {
  skip_without_nvrtc()
  withr::local_seed(1)
  n <- 1e5
  x <- matrix(rnorm(n * 10), n)
  y <- rnorm(n)
  group <- sample.int(3000L, n, TRUE)
  slope <- gpu_gradient(function(p, group) {
    errors <- y - x %*% p$beta - p$effect[group]
    for (i in seq_along(group)) if (group[i] > 3000L) stop("no such group")
    sum(errors^2) / 2 + sum(cumsum(p$effect))
  })
  p <- list(beta = rnorm(10), effect = rnorm(3000))
  explained <- gpu_explain(function() slope(p, group))
  expect_match(explained$kernels$source, "GridTeam")
  errors <- drop(y - x %*% p$beta - p$effect[group])
  expect_equal(
    explained$value, list(beta = -drop(errors %*% x), effect = 3000:1 - c(rowsum(errors, group)))
  )
  checks <- c(CUDR_CPU_CHECK = "race,unwritten")
  checked <- in_new_r(env = checks, data = list(x = x, group = group), {
    gpu_gradient(function(b) sum((x %*% b[1:10] + b[group])^2) + sum(cumsum(b)))(numeric(3000))
  })
  expect_identical(checked, 3000:1 + 0)
  expect_error(slope(p, replace(group, 77777, 3001L)), "no such group")
})
