driver_that_fails_with <- function(status, version = 13000) {
  c_library(c(
    sprintf("int cuInit(unsigned flags) { return %d; }", status),
    sprintf("int cuDriverGetVersion(int *version) { *version = %d; return 0; }", version)
  ))
}

first_error <- function(env) {
  in_new_r(list(error = tryCatch(gpu_devices(), error = identity), gpu = gpu_available()), env)
}

test_that("library(cudr) opens no library, prints nothing and leaves the seed alone", {
  skip_if_not(file.exists("/proc/self/maps"))
  output <- run_new_r(c(
    "library(cudr)",
    "stopifnot(!grepl('libcuda|libcudr_cpu|libnvrtc', readLines('/proc/self/maps')))",
    "stopifnot(!exists('.Random.seed'), !c('bit64', 'Rcpp') %in% loadedNamespaces())"
  ))
  expect_identical(output, structure(character(), status = 0L))
})

test_that("with only the toolkit's stub, auto takes the CPU device and says so once", {
  stub <- driver_that_fails_with(34)
  output <- run_new_r(
    c("library(cudr)", "cat(gpu_array(7L)[], gpu_array(8L)[], gpu_available())"),
    as_system_driver(stub)
  )
  expect_length(grep("CPU device", output), 1L)
  expect_identical(output[length(output)], "7 8 FALSE")

  result <- first_error(as_system_driver(stub, "cuda"))
  expect_s3_class(result$error, "cudr_driver_error")
  expect_match(conditionMessage(result$error), "stub")
})

test_that("a driver that is broken, too old or sees no GPU never falls back", {
  corrupt <- driver_that_fails_with(0)
  writeLines(strrep("not a library", 100), corrupt)
  drivers <- list(
    "CUDA_ERROR_NO_DEVICE" = driver_that_fails_with(100),
    "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" = driver_that_fails_with(803),
    "CUDA 11.8" = driver_that_fails_with(0, 11080),
    "lacks cuInit" = c_library("int unrelated;"),
    "libcuda.so.1" = corrupt
  )
  for (cause in names(drivers)) {
    result <- first_error(as_system_driver(drivers[[cause]]))
    expect_s3_class(result$error, "cudr_driver_error")
    expect_match(conditionMessage(result$error), cause, fixed = TRUE)
    expect_match(conditionMessage(result$error), "CUDR_DRIVER=cpu", fixed = TRUE)
    expect_false(result$gpu)
  }
})

test_that("CUDR_DRIVER takes a path, and a misspelt value lists the choices", {
  expect_identical(in_new_r(gpu_array(1:3)[], c(CUDR_DRIVER = gpu_cpu_driver())), 1:3)
  expect_match(conditionMessage(first_error(c(CUDR_DRIVER = "gpu"))$error), "auto, cuda, cpu")
})

test_that("gpu_sitrep() says what is missing and how to get it", {
  env <- c(as_system_driver(driver_that_fails_with(100)), CUDR_NVRTC = "/no/such/libnvrtc.so")
  report <- paste(in_new_r(format(gpu_sitrep()), env), collapse = "\n")
  expect_match(report, "sees no GPU")
  expect_match(report, "/no/such/libnvrtc.so", fixed = TRUE)
  expect_match(report, "gpu_install_nvrtc()", fixed = TRUE)
})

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
  library <- c_library(
    "int nvrtcVersion(int *major, int *minor) { *major = 12; *minor = 3; return 0; }", "nvrtc.so"
  )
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
  homes <- vapply(c(13, 12), FUN.VALUE = "", function(release) {
    code <- sprintf("int nvrtcVersion(int *a, int *b) { *a = %d; *b = 0; return 0; }", release)
    dirname(c_library(code, paste0("libnvrtc.so.", release)))
  })
  chosen <- function(version) {
    driver <- driver_that_fails_with(0, version)
    env <- c(CUDA_HOME = homes[1], CUDA_PATH = homes[2], CUDR_NVRTC = NA, CUDR_DRIVER = driver)
    in_new_r(unlist(nvrtcVersion()), env)[[1]]
  }
  expect_identical(c(chosen(12040), chosen(13000)), c(12L, 13L))
})

test_that("an NVRTC without its builtins says where they were looked for", {
  library <- c_library(c(
    "int nvrtcVersion(int *major, int *minor) { *major = 12; *minor = 3; return 0; }",
    "int nvrtcGetNumSupportedArchs(int *count) { return 7; }"
  ), "libnvrtc.so.12")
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

test_that("where there is no NVRTC, the error lists the places tried", {
  home <- withr::local_tempdir()
  nvrtc <- in_new_r(gpu_sitrep()$nvrtc, c(CUDA_HOME = home, CUDR_NVRTC = NA))
  skip_if_not(inherits(nvrtc, "error"), "NVRTC is installed")
  for (place in c(home, "/usr/local/cuda", "the system's library path")) {
    expect_match(conditionMessage(nvrtc), place, fixed = TRUE)
  }
})
