test_that("a package's prebuilt module has named, typed kernels with no compiler", {
  skip_without_nvrtc()
  library <- withr::local_tempdir()
  file.copy(module_fixture("tinykernels"), library, recursive = TRUE)
  package <- file.path(library, "source")
  file.rename(file.path(library, "tinykernels"), package)
  gpu_build(file.path(package, "inst", "cube.cu"), file.path(package, "inst", "cube.cudr"))
  unlink(file.path(package, "inst", c("cube.cu", "cube.ptx")))
  install_package(package, library)
  withr::local_libpaths(library, action = "prefix")
  result <- in_new_r(env = no_compilers, {
    cube <- asNamespace("tinykernels")$module("cube.cudr")$cube
    list(
      can = gpu_can_compile(), x = cube(n = 2, x = c(2, 3), .threads = 2)$x,
      wrong = tryCatch(cube(gpu_zeros(2, "float32"), 2, .threads = 2), error = identity)
    )
  })
  expect_identical(result[1:2], list(can = FALSE, x = c(8, 27)))
  expect_s3_class(result$wrong, "cudr_argument_error")
  expect_match(conditionMessage(result$wrong), "float64")
})

test_that("each GPU gets the cubin of its generation, or else PTX", {
  skip_without_nvrtc()
  path <- withr::local_tempfile()
  gpu_build(module_fixture("foreign.cu"), path, c("9.0", "8.0"))
  saved <- withr::local_tempfile()
  saveRDS(gpu_load(path), saved)
  image_for <- function(gpu, call = quote(gpu_load(path))) {
    in_new_r(env = c(gpu, no_compilers), data = list(path = path, saved = saved, call = call), {
      stopifnot(identical(eval(call)$mangled(n = 2, 1:2, y = c(0, 0), .threads = 2)$y, c(2, 4)))
      start <- readBin(Sys.getenv("PRETEND_IMAGE"), "raw", 1000)
      if (start[1] == 0x7f) "cubin" else sub(".*[.]target (sm_[0-9]+).*", "\\1", rawToChar(start))
    })
  }
  expect_identical(image_for(pretend_gpu(86, 12000)), "cubin")
  expect_identical(image_for(pretend_gpu(90, 12000), quote(readRDS(saved))), "cubin")
  expect_identical(image_for(pretend_gpu(120, 99000)), "sm_90")
})

test_that("several files and template instances are built ahead", {
  skip_without_nvrtc()
  path <- withr::local_tempfile()
  instances <- c("negate<int>", "negate<double>")
  gpu_build(project_file("motion.cu", "forces.cu"), path, 8, instances)
  got <- in_new_r(env = no_compilers, data = list(path = path), {
    mod <- gpu_load(readBin(path, "raw", file.size(path)))
    list(
      sort(names(mod)), mod$accelerate(x = 1, v = 0, .grid = 1, .block = 1)$v,
      mod$`negate<int>`(x = 4, .grid = 1, .block = 1)$x
    )
  })
  expect_identical(got, list(sort(c("accelerate", "count_evaluations", instances)), -3, -4L))
  expect_length(grepRaw(project_file("."), readBin(path, "raw", 1e7), fixed = TRUE), 0L)
})

test_that("an instance that lacks its arguments and its namespace is a compile error", {
  skip_without_nvrtc()
  code <- "namespace stats { template <class T> __global__ void sum(T *x) { *x = 1; } }"
  source <- withr::local_tempfile(fileext = ".cu", lines = code)
  expect_error(gpu_build(source, tempfile(), 8, "sum"), "stats::sum", class = "cudr_compile_error")
})

test_that("a whole program is built ahead through nvcc", {
  skip_without_nvcc()
  path <- withr::local_tempfile()
  gpu_build(project_file("sample.cu"), path, 8, "block_sums<int, 32>", NULL, project_file("common"))
  sums <- gpu_kernel(gpu_load(path), "block_sums<int, 32>")
  expect_identical(sums(x = 1:32, sums = 0L, n = 4, .grid = 1, .block = 32)$sums, 10L)
})

test_that("bad requests and damaged files are explained", {
  skip_without_nvrtc()
  source <- module_fixture("foreign.cu")
  path <- withr::local_tempfile()
  expect_argument_error(gpu_build(source), "`file`")
  expect_argument_error(gpu_build(source, "other.cu"), "`file`")
  expect_argument_error(gpu_build(source, file.path(path, "a")), "does not exist")
  expect_argument_error(gpu_build(module_fixture("foreign.ptx"), path), ".cu files")
  expect_argument_error(gpu_build(source, path, "sm_80"), "`capabilities`")
  expect_argument_error(gpu_build(source, path, 86), "It knows .*8[.]6", fixed = FALSE)
  expect_argument_error(gpu_build(source, path, options = "-arch=sm_80"), "`capabilities`")
  expect_false(file.exists(path))
  bytes <- readBin(gpu_build(source, path, 8), "raw", 1e7)
  expect_error(gpu_load(head(bytes, -1)), "damaged", class = "cudr_image_error")
  expect_error(gpu_load(replace(bytes, 13, as.raw(99))), "newer cudr", class = "cudr_image_error")
  data <- list(ptx = module_fixture("foreign.ptx"), source = source)
  advice <- in_new_r(
    tryCatch(gpu_load(ptx, source = source), error = conditionMessage), no_compilers, data
  )
  expect_match(advice, "gpu_build()", fixed = TRUE)
})

test_that("a file that was built in format 2 still loads", {
  skip_on_gpu() # Its PTX may be too new for the driver.
  mod <- gpu_load(module_fixture("foreign-v2.cudr"))
  expect_identical(mod$affine(list(slope = 2, intercept = 0:1), y = 0, .threads = 1)$y, 7)
  expect_identical(gpu_global(mod, "weights")[], c(1, 2, 3))
})

test_that("an instance is fetched as it was spelled for the build", {
  skip_without_nvrtc()
  source <- withr::local_tempfile(fileext = ".cu", lines = c(
    "enum class Op { Add = 3, Mul }; typedef short brief;",
    "template <Op op> __global__ void op_of(int *x) { *x = int(op); }",
    "namespace n { template <class T> __global__ void size(int *x) { *x = sizeof(T); } }"
  ))
  expected <- c(
    "op_of<Op::Add>" = 3L, "op_of<Op::Mul>" = 4L, "size<size_t>" = 8L, "size<brief>" = 2L,
    "size<short int>" = 2L
  )
  mod <- gpu_load(gpu_build(source, withr::local_tempfile(), 8, names(expected)))
  expected <- c(expected, "size<short>" = 2L, "n::size<unsigned long>" = 8L)
  got <- vapply(names(expected), function(name) mod[[name]](0L, .threads = 1)$x, 0L)
  expect_identical(got, expected)
})

test_that("without NVRTC, the error offers nvcc only if there is one", {
  skip_without_nvcc()
  advice <- function(env) {
    in_new_r(env = env, data = list(source = module_fixture("foreign.cu")), c(
      tryCatch(gpu_load(source), error = conditionMessage),
      tryCatch(gpu_build(source, tempfile()), error = conditionMessage)
    ))
  }
  expect_match(advice(no_compilers["CUDR_NVRTC"]), 'compiler = "nvcc"')
  expect_no_match(advice(no_compilers), 'compiler = "nvcc"')
})
