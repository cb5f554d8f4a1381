test_that("every routine has a valid call in the tests, and survives wrong arguments", {
  env <- recorder_env()
  skip_without_nvrtc()
  skip_if(numeric_version(gpu_sitrep()$nvrtc$version) < "12.8", "NVRTC lacks some routines")
  files <- Sys.glob(test_path(c("test-api-*.R", "test-recorded-*.R")))
  outcome <- in_new_r(
    {
      setwd(folder)
      source("fixtures/sweep.R")
      sweep(files, seed, long)
    },
    env = c(env, CUDR_CPU_MEMORY = "256M"),
    data = list(
      folder = normalizePath(test_path(".")), files = basename(files),
      seed = as.integer(Sys.getenv("CUDR_TEST_SEED", "1")),
      long = Sys.getenv("CUDR_TEST_LONG") == "1"
    )
  )
  expect_setequal(
    outcome$routines, grep("^(cu|nvrtc)[A-Z]", getNamespaceExports("cudr"), value = TRUE)
  )
  expect_gt(outcome$calls, 1e5)
  odd <- grep("cannot allocate vector", outcome$odd, invert = TRUE, value = TRUE)
  expect_identical(odd, character())
})
