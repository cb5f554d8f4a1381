test_that("the negative-binomial regression and the epidemic find the values that made their data",
  {
  skip_without_nvrtc()
  for (script in c("negative-binomial.R", "ode-parameters.R")) {
    e <- run_example(script)
    expect_lt(max(abs(e$fit$par - e$truth) / e$errors), 4)
    expect_lt(max(e$errors), 0.03)
  }
})

test_that("the Gaussian process has the optimum that plain R finds", {
  skip_without_nvrtc()
  e <- run_example("gaussian-process.R")
  expect_equal(e$fit$par, nlminb(c(0, 0.5, -1), e$minus_log_likelihood)$par, tolerance = 1e-4)
})

test_that("Hamiltonian chains recover a known posterior", {
  skip_without_nvrtc()
  e <- run_example("hamiltonian.R")
  n <- length(e$extra)
  expect_gt(
    ks.test((e$draws[1, ] - mean(e$extra)) / sqrt(var(e$extra) / n), pt, n - 1)$p.value, 1e-4
  )
  expect_gt(ks.test((n - 1) * var(e$extra) / exp(2 * e$draws[2, ]), pchisq, n - 1)$p.value, 1e-4)
})
