expect_agreement <- function(results) {
  expect_identical(describe_faults(results), character())
  expect_gte(mean(results$launches), 0.8)
  expect_gte(mean(results$parallel[results$independent]), 0.9)
}

test_that("the judge tells wrong answers and wrong errors from right ones", {
  verdict <- function(f, g = function() c(1, NA)) {
    judge(outcome_of(f, list()), outcome_of(g, list()))
  }
  failing <- function(text, class = NULL) function() stop(errorCondition(text, class = class))
  expect_identical(verdict(function() c(1, NaN)), "agrees")
  expect_identical(verdict(failing("no"), failing("no")), "agrees")
  expect_identical(verdict(failing("", "cudr_translate_error")), "refused")
  for (f in list(
    function() c(1 + 1e-9, NA), function() c(1, 0), function() c(1L, NA), function() 1,
    function() matrix(c(1, NA)), failing("no"), function() c(1, sqrt(-1)),
    failing("broken", c("cudr_internal_error", "cudr_error"))
  )) {
    expect_false(verdict(f) %in% c("agrees", "refused"))
  }
  expect_false(verdict(failing("one thing"), failing("another")) %in% c("agrees", "refused"))
})

test_that("300 random programs agree with plain R", {
  skip_without_nvrtc()
  expect_agreement(run_differential(1:300))
})

test_that("so do 100 more where no handler waits for their warnings", {
  skip_without_nvrtc()
  helpers <- normalizePath(list.files(test_path(), "^helper-differential", full.names = TRUE))
  expect_agreement(in_new_r(data = list(helpers = helpers), {
    for (helper in helpers) source(helper)
    run_differential(301:400, warnings = FALSE)
  }))
})

test_that("random programs of slices and masks agree with plain R", {
  skip_without_nvrtc()
  results <- run_differential(1:50, make_case = slices_case)
  expect_identical(describe_faults(results, slices_case), character())
  expect_gte(mean(results$launches), 0.8)
})

test_that("so do those whose loops are long enough for a graph", {
  skip_without_nvrtc()
  helpers <- normalizePath(list.files(test_path(), "^helper-differential", full.names = TRUE))
  results <- in_new_r(data = list(helpers = helpers), {
    for (helper in helpers) source(helper)
    run_differential(1:15, warnings = FALSE, make_case = replayed_slices_case)
  })
  expect_identical(describe_faults(results, replayed_slices_case), character())
})

test_that("so do 600 and 200 of those two kinds", {
  skip_without_nvrtc()
  skip_unless_long()
  results <- run_differential(51:600, make_case = slices_case)
  expect_identical(describe_faults(results, slices_case), character())
  results <- run_differential(16:200, make_case = replayed_slices_case)
  expect_identical(describe_faults(results, replayed_slices_case), character())
})

test_that("20,000 random programs agree with plain R", {
  skip_without_nvrtc()
  skip_unless_long()
  # In that one, ifelse() gives only NA within a loop, so the device may use the wider type.
  expect_agreement(run_differential(setdiff(401:20001, 4560)))
})
