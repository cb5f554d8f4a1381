mock_nvrtc <- function(major, minor, more = character()) {
  version <- "int nvrtcVersion(int *major, int *minor) { *major = %d; *minor = %d; return 0; }"
  c_library(c(sprintf(version, major, minor), more), paste0("libnvrtc.so.", major))
}

test_that("without NVRTC, compiling is a clear error and arrays still work", {
  result <- in_new_r(
    list(
      error = tryCatch(gpu_compile("__global__ void k() {}"), error = identity),
      can = gpu_can_compile(), value = gpu_array(c(1, 2))[]
    ),
    c(CUDR_NVRTC = "/no/such/libnvrtc.so")
  )
  expect_s3_class(result$error, "cudr_nvrtc_missing_error")
  expect_match(conditionMessage(result$error), "gpu_install_nvrtc()", fixed = TRUE)
  expect_identical(result[-1], list(can = FALSE, value = c(1, 2)))
})

test_that("NVRTC is found by its versioned name in each usual layout", {
  library <- mock_nvrtc(12, 3)
  layouts <- c(
    "lib64/libnvrtc.so.12", "targets/x86_64-linux/lib/libnvrtc.so.12.3.52",
    "lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
  )
  for (layout in layouts) {
    home <- withr::local_tempdir("my [cuda] home")
    path <- file.path(home, layout)
    dir.create(dirname(path), recursive = TRUE)
    file.copy(library, path)
    found <- in_new_r(gpu_sitrep()$nvrtc, c(CUDA_HOME = home, CUDR_NVRTC = NA))
    expect_identical(found, list(path = normalizePath(path), version = "12.3"))
  }
})

test_that("a driver for CUDA 12 gets NVRTC 12, even where 13 comes first", {
  homes <- dirname(c(mock_nvrtc(13, 0), mock_nvrtc(12, 0)))
  chosen <- function(version) {
    driver <- driver_that_fails_with(0, version)
    env <- c(CUDA_HOME = homes[1], CUDA_PATH = homes[2], CUDR_NVRTC = NA, CUDR_DRIVER = driver)
    in_new_r(unlist(nvrtcVersion()), env)[[1]]
  }
  expect_identical(c(chosen(12040), chosen(13000)), c(12L, 13L))
})

test_that("an NVRTC without its builtins says where they were looked for", {
  library <- mock_nvrtc(12, 3, "int nvrtcGetNumSupportedArchs(int *count) { return 7; }")
  env <- c(CUDR_NVRTC = library)
  error <- in_new_r(tryCatch(nvrtcGetNumSupportedArchs(), error = identity), env)
  expect_s3_class(error, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE")
  expect_match(conditionMessage(error), normalizePath(dirname(library)), fixed = TRUE)
})

test_that("gpu_install_nvrtc() asks the conda client for a release that suits the driver", {
  bin <- withr::local_tempdir()
  program <- function(name, code) {
    writeLines(c("#!/bin/sh", code), file.path(bin, name))
    Sys.chmod(file.path(bin, name), "755")
  }
  asked <- file.path(bin, "asked")
  program("micromamba", sprintf('printf "%%s\\n" "$@" > "%s"', asked))
  folder <- file.path(bin, "my cuda; $(touch oops)")
  releases <- c("580.65.06, 9.0" = "13.0", "535.104.05, 9.0" = "12.9", "580.65.06, 7.0" = "12.9")
  for (gpu in names(releases)) {
    program("nvidia-smi", sprintf("echo '%s'", gpu))
    in_new_r(
      gpu_install_nvrtc(folder), c(PATH = paste0(bin, ":", Sys.getenv("PATH"))),
      data = list(folder = folder)
    )
    expect_true(all(c(folder, paste0("cuda-version=", releases[[gpu]])) %in% readLines(asked)))
  }
})

test_that("gpu_install_nvrtc() takes one folder", {
  for (bad in list(1, NA_character_, "", c("a", "b"))) {
    expect_error(gpu_install_nvrtc(bad), "`folder` must be", class = "cudr_argument_error")
  }
})

test_that("where there is no NVRTC, the error lists the places tried", {
  home <- withr::local_tempdir()
  nvrtc <- in_new_r(gpu_sitrep()$nvrtc, c(CUDA_HOME = home, CUDR_NVRTC = NA))
  skip_if_not(inherits(nvrtc, "error"), "NVRTC is installed")
  for (place in c(home, "/usr/local/cuda", "the system's library path")) {
    expect_match(conditionMessage(nvrtc), place, fixed = TRUE)
  }
})

test_that("settings may start with a tilde, and a folder without NVRTC is refused", {
  library <- mock_nvrtc(12, 3)
  found <- function(...) in_new_r(gpu_sitrep()$nvrtc, c(HOME = dirname(library), ...))
  expected <- list(path = normalizePath(library), version = "12.3")
  expect_identical(found(CUDR_NVRTC = "~/libnvrtc.so.12"), expected)
  expect_identical(found(CUDR_NVRTC = NA, CUDA_HOME = "~"), expected)
  expect_match(conditionMessage(found(CUDR_NVRTC = withr::local_tempdir())), "is not at CUDR_NVRTC")
})
