expect_agreement <- function(seeds) {
  results <- run_differential(seeds)
  expect_identical(describe_faults(results), character())
  expect_gte(mean(results$accepted[results$independent]), 0.9)
}

test_that("the judge tells wrong answers from right ones and from refusals", {
  verdict <- function(f) judge(outcome_of(f, list()), outcome_of(function() c(1, NA), list()))
  expect_identical(verdict(function() c(1, NaN)), "agrees")
  refusal <- errorCondition("", class = "cudr_translate_error")
  expect_identical(verdict(function() stop(refusal)), "refused")
  for (f in list(
    function() c(1 + 1e-9, NA), function() c(1, 0), function() c(1L, NA), function() 1,
    function() matrix(c(1, NA)), function() stop("no"), function() c(1, sqrt(-1))
  )) {
    expect_false(verdict(f) %in% c("agrees", "refused"))
  }
})

test_that("100 random programs agree with plain R or are refused", {
  skip_without_nvrtc()
  expect_agreement(1:100)
})

test_that("2,000 more random programs agree with plain R or are refused", {
  skip_without_nvrtc()
  skip_unless_long()
  expect_agreement(101:2100)
})
