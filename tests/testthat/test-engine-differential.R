skip_without_nvrtc()
skip_on_cran()
skip_if(!nzchar(Sys.which("c++")), "there is no C++ compiler")

expect_same_bits <- function(seed, count) {
  found <- differing_functions(seed, count, compile_modes[c("default", "debug")])
  expect_identical(found, list(default = character(), debug = character()), info = seed)
}

test_that("random functions give the same bits as with the host compiler", {
  expect_same_bits(seed = 1, count = 20)
})

test_that("the comparison notices the approximations of --use_fast_math", {
  expect_gt(length(differing_functions(1, 5, compile_modes["fast"])$fast), 0)
})

test_that("many more random functions give the same bits", {
  skip_unless_long()
  for (seed in 2:41) expect_same_bits(seed, count = 25)
})
