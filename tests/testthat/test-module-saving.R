# fixtures/module-v1.rds holds this list, saved in format 1.
saved_example <- function() {
  withr::local_dir(withr::local_tempdir())
  writeLines("struct Step { int by; };", "step.h")
  mod <- gpu_compile(options = "-DSTART=100", c(
    '#include "step.h"', "__device__ int total = START;",
    "__global__ void add(Step step, int *out) { *out = total += step.by; }",
    "template <class T> __global__ void negate(T *x) { *x = -*x; }"
  ))
  mod$add(list(by = 1), 0L, .threads = 1)
  signature <- "struct { int amount; } s, int *result"
  list(
    mod = mod, add = mod$add, negate = gpu_kernel(mod, "negate<double>"),
    renamed = gpu_kernel(mod, "add", signature)
  )
}

use_saved <- function(path, env = character()) {
  in_new_r(env = env, data = list(path = path), {
    saved <- readRDS(path)
    list(
      saved$add(list(by = 2), 0L, .threads = 1)$out,
      saved$renamed(list(amount = 3), 0L, .threads = 1)$result,
      gpu_global(saved$mod, "total")[],
      saved$negate(1.5, .threads = 1)$x,
      if (gpu_can_compile()) gpu_kernel(saved$mod, "negate<int>")(4, .threads = 1)$x else -4L
    )
  })
}

saved_answers <- list(102L, 105L, 105L, -1.5, -4L)

test_that("modules and kernels work in a new R, with or without NVRTC", {
  skip_without_nvrtc()
  path <- withr::local_tempfile()
  saveRDS(saved_example(), path)
  expect_identical(use_saved(path), saved_answers)
  expect_identical(use_saved(path, c(CUDR_NVRTC = tempfile())), saved_answers)
})

test_that("a module saved in format 1 still works", {
  skip_if(gpu_available() && !gpu_can_compile(), "the saved PTX may be too new for this GPU")
  expect_identical(use_saved(module_fixture("module-v1.rds")), saved_answers)
})

test_that("a loaded image survives repeated saving, and prints before its first use", {
  kernel <- gpu_load(module_fixture("foreign.ptx"))$mangled
  for (version in c(2, 3, 3)) {
    kernel <- unserialize(serialize(kernel, NULL, version = version))
    if (version == 3) expect_output(print(kernel), "shapes::mangled")
  }
  expect_identical(kernel(1, 4, 0, .threads = 1)[[1]], 8)
})

test_that("a saved kernel runs in an R that has not attached cudr", {
  path <- withr::local_tempfile()
  saveRDS(gpu_load(module_fixture("foreign.ptx"))$mangled, path)
  output <- run_new_r(sprintf("cat(readRDS(%s)(1, 21, 0, .threads = 1)[[1]])", deparse(path)))
  expect_identical(output[length(output)], "42")
})

test_that("a damaged module and a saved prepared launch explain themselves", {
  mod <- gpu_load(module_fixture("foreign.ptx"))
  bytes <- serialize(mod, NULL)
  bytes[grepRaw(".address_size", bytes, fixed = TRUE)] <- charToRaw("x")
  expect_error(unserialize(bytes)$plain, "damaged", class = "cudr_saved_form_error")
  step <- gpu_prepare(mod$mangled, 0, NULL, NULL, .threads = 1)
  expect_error(unserialize(serialize(step, NULL))(), class = "cudr_saved_handle_error")
})
