expect_argument_error <- function(call, pattern, class = "cudr_argument_error", fixed = TRUE) {
  expect_error({{ call }}, pattern, class = class, fixed = fixed)
}
