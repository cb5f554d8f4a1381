# What cudr hands to NVIDIA's driver, seen through a pretend one.

compile_on <- function(env) {
  in_new_r(env = env, data = list(path = module_fixture("foreign.cu")), {
    tryCatch(
      list(
        y = gpu_load(path)$mangled(2, 1:2, c(0, 0), .threads = 2)$y,
        image = readBin(Sys.getenv("PRETEND_IMAGE"), "raw", 1000)
      ),
      error = identity
    )
  })
}

test_that("a GPU gets a cubin, so its driver may be older than NVRTC", {
  skip_without_nvrtc()
  result <- compile_on(pretend_gpu(86, 12000))
  expect_identical(result$y, c(2, 4))
  expect_identical(result$image[2:4], charToRaw("ELF"))
})

test_that("a GPU newer than NVRTC gets PTX for the highest architecture that it knows", {
  skip_without_nvrtc()
  result <- compile_on(pretend_gpu(990, 20000))
  expect_identical(result$y, c(2, 4))
  expect_match(rawToChar(result$image), paste0(".target sm_", max(nvrtcGetSupportedArchs()), "\n"))
})

test_that("a GPU older than NVRTC is told so", {
  skip_without_nvrtc()
  expect_match(conditionMessage(compile_on(pretend_gpu(30, 12000))), "capability is 3.0.*older")
})

test_that("PTX of too high a version gives both versions and the JIT log", {
  ptx <- sub("^.version .*", ".version 9.0", readLines(module_fixture("foreign.ptx")))
  error <- in_new_r(
    tryCatch(gpu_load(ptx), error = identity),
    env = pretend_gpu(86, 12020), data = list(ptx = ptx)
  )
  expect_s3_class(error, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION")
  expect_match(conditionMessage(error), "Unsupported .version.*CUDA 12.2.*PTX version 9.0")
})

inspect_binary <- function(name, env) {
  in_new_r(env = env, data = list(image = fixture_bytes(name)), {
    mod <- gpu_load(image)
    attempt <- function(call) tryCatch(call, error = conditionMessage)
    typed <- gpu_kernel(mod, "plain", "int n, float a, const float *x, float *y, size_t stride")
    list(
      names = names(mod),
      mangled = attempt(mod$mangled(1, 4, 0, .threads = 1)[[1]]),
      plain = attempt(mod$plain(1, 2, NULL, NULL, 1, .threads = 1)),
      typed = typed(1, 2, 3, 0, 1, .threads = 1)$y,
      wrong = attempt(class(gpu_kernel(mod, "plain", "int n"))[1]),
      weights = gpu_global(mod, "weights", "float32")[]
    )
  })
}

test_that("a cubin and a fatbin reveal their kernels and parameter sizes", {
  env <- pretend_gpu(75, 13000)
  for (name in c("foreign.cubin.gz", "foreign.fatbin")) {
    result <- inspect_binary(name, env)
    expect_setequal(result$names, c("plain", "affine", "shapes::mangled"))
    expect_identical(result[c(2, 4, 6)], list(mangled = 8, typed = 6, weights = c(1, 2, 3)))
    expect_match(result$plain, "signature")
    expect_match(result$wrong, "5 parameters, not 1")
  }
})

test_that("binaries work on a driver that cannot describe them", {
  env <- pretend_gpu(75, 12000, c("cuFuncGetParamInfo", "cuModuleEnumerateFunctions"))
  cubin <- inspect_binary("foreign.cubin.gz", env)
  expect_setequal(cubin$names, c("plain", "affine", "shapes::mangled"))
  expect_identical(cubin[c(2, 4)], list(mangled = 8, typed = 6))
  expect_match(cubin$plain, "does not reveal the parameters")
  fatbin <- inspect_binary("foreign.fatbin", env)
  expect_identical(fatbin[c(1, 4)], list(names = character(), typed = 6))
})
