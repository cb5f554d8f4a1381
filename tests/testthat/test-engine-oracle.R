test_that("the CPU device computes the same bits as a GPU", {
  skip_if_not(gpu_available(), "needs a GPU")
  capability <- cuDeviceComputeCapability(0)
  skip_if(
    10 * capability$major + capability$minor < 89 || cuDriverGetVersion() < 12080,
    "the GPU is too old"
  )
  helpers <- normalizePath(test_path(paste0("helper-engine", c("", "-forms", "-oracle"), ".R")))
  on_cpu <- in_new_r(data = list(helpers = helpers), env = c(CUDR_DRIVER = "cpu"), {
    lapply(helpers, source)
    oracle_results(loadable(computing_instructions()))
  })
  expect_gt(length(on_cpu), 1500)
  expect_identical(disagreements(on_cpu, oracle_results(names(on_cpu))), character())
})
