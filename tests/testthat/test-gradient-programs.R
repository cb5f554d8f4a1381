expect_right_gradients <- function(verdicts) {
  expect_identical(verdicts[!verdicts %in% c("agrees", "refused", "rough")], verdicts[0L])
  expect_gte(mean(verdicts == "agrees"), 0.9)
  expect_lte(mean(verdicts == "refused"), 0.05)
}

test_that("the judge tells a wrong gradient from a right one", {
  case <- list(f = function(x, g) sum(x^3), x = c(1, 2), directions = diag(2))
  expect_identical(judge_gradient(case, function(x, g) 3 * x^2), "agrees")
  expect_identical(judge_gradient(case, function(x, g) 3.001 * x^2), "the gradients differ")
})

test_that("30 random programs have the gradients that finite differences give", {
  skip_without_nvrtc()
  expect_right_gradients(run_gradient_cases(1:30))
})

test_that("so do 5,000 in all", {
  skip_without_nvrtc()
  skip_unless_long()
  expect_right_gradients(run_gradient_cases(31:5000))
})
