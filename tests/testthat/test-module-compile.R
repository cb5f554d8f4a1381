test_that("the saxpy example runs as written", {
  mod <- compile_or_skip(saxpy_code)
  values <- sample(1000, 1e6, replace = TRUE) / 8
  x <- gpu_array(values, "float32")
  y <- gpu_zeros(1e6, "float32")
  expect_null(expect_invisible(mod$saxpy(n = 1e6, a = 2, x, y, .threads = 1e6)))
  expect_identical(y[], 2 * values)
  expect_match(gpu_ptx(mod), ".entry _Z5saxpyifPKfPf", fixed = TRUE)
})

test_that("a compile error has the log and the source line", {
  skip_without_nvrtc()
  error <- expect_error(
    gpu_compile(c("__global__ void k(int *x) {", "  x[0] = nonesuch;", "}")),
    "nonesuch.*x\\[0\\] = nonesuch;",
    class = "cudr_compile_error"
  )
  expect_identical(error$line, 2L)
  expect_identical(error$source_line, "  x[0] = nonesuch;")
  expect_match(error$log, "is undefined")
  expect_identical(answer_of(gpu_compile(answer_code(5))), 5L)
})

test_that("errors caused by host code or missing headers say what to do", {
  skip_without_nvrtc()
  hide_nvcc()
  advice <- c(
    "int main() { return 0; }" = "#ifndef __CUDACC_RTC__",
    "int twice(int a) { return 2 * a; }" = "Mark helper functions",
    "struct Log { FILE *file; };" = 'gpu_install("nvcc")',
    "#include <iostream>" = "<cuda/std/...>",
    '#include "nonesuch.h"' = "give its folder as `include`",
    "#include <curand_nonesuch.h>" = "cuRAND"
  )
  for (code in names(advice)) {
    error <- expect_error(gpu_compile(code), class = "cudr_compile_error")
    expect_match(conditionMessage(error), advice[[code]], fixed = TRUE)
  }
  expect_error(gpu_compile(saxpy_code, "--nonesuch"), "--nonesuch", class = "cudr_compile_error")
})

test_that("bad input is refused by name", {
  expect_argument_error(gpu_compile(1), "`code`")
  expect_argument_error(gpu_compile(NA_character_), "`code")
  expect_argument_error(gpu_compile("kernels.cu"), "gpu_load")
  expect_argument_error(gpu_load(saxpy_code), "gpu_compile")
  expect_argument_error(gpu_load(c(saxpy_code, "// See p.version.")), "gpu_compile")
  expect_argument_error(gpu_compile(saxpy_code, options = 1), "`options`")
  expect_argument_error(gpu_compile(saxpy_code, include = tempfile()), "`include`")
  expect_argument_error(gpu_kernel(1, "k"), "`mod`")
})

test_that("warnings are surfaced, from the cache too", {
  skip_without_nvrtc()
  local_kernel_cache()
  code <- "__global__ void k() { int idle; }"
  expect_warning(gpu_compile(code), "idle")
  expect_warning(gpu_compile(code), "idle")
  expect_silent(gpu_compile("static __global__ void k() {}"))
})

test_that("options reach the compiler", {
  expect_identical(answer_of(compile_or_skip(answer_code("N"), "-DN=7")), 7L)
  debug <- gpu_compile(answer_code("N"), c("-DN=8", "-G", "-arch=compute_75"))
  expect_identical(answer_of(debug), 8L)
  expect_named(formals(debug$answer)[1], "out")
  expect_match(gpu_ptx(debug), "sm_75, debug")
})

test_that("every stand-in header compiles, and its constants are R's", {
  skip_without_nvrtc()
  need_cccl <- c("limits", "type_traits")
  headers <- setdiff(dir(system.file("cuda", "libc", package = "cudr")), need_cccl)
  expected <- c(
    M_PI = pi, M_E = exp(1), M_LN2 = log(2), M_LN10 = log(10), M_LOG2E = 1 / log(2),
    M_LOG10E = 1 / log(10), M_PI_2 = pi / 2, M_PI_4 = pi / 4, M_1_PI = 1 / pi, M_2_PI = 2 / pi,
    M_2_SQRTPI = 2 / sqrt(pi), M_SQRT2 = sqrt(2), M_SQRT1_2 = sqrt(0.5), INFINITY = Inf, NAN = NaN,
    DBL_MAX = .Machine$double.xmax, DBL_MIN = .Machine$double.xmin, DBL_EPSILON = 2^-52,
    DBL_TRUE_MIN = 2^-1074, FLT_MAX = (2 - 2^-23) * 2^127, FLT_MIN = 2^-126, FLT_EPSILON = 2^-23,
    FLT_TRUE_MIN = 2^-149, INT_MIN = -2^31, UINT_MAX = 2^32 - 1, INT64_MIN = -2^63,
    "sizeof(int64_t)" = 8, "offsetof(dim3, z)" = 8, "std::sqrt(16)" = 4, "fmax(1.f, 2.)" = 2,
    "sizeof(std::clock_t)" = 8
  )
  mod <- expect_silent(gpu_compile(c(
    sprintf("#include <%s>", headers), "__global__ void k(double *x) {",
    sprintf("*x++ = %s;", names(expected)), "}"
  )))
  got <- mod$k(numeric(length(expected)), .threads = 1, .block = 1)$x
  expect_identical(unname(which(abs(got / expected - 1) > 3e-16)), integer())
  expect_identical(got[!is.finite(got)], c(Inf, NaN))
})

test_that("code may rely on what nvcc declares, or declare it itself", {
  relies <- compile_or_skip(answer_code("(uint)M_PI + (INT_MAX > (__int128)0) + sqrt(9)"))
  expect_identical(answer_of(relies), 7L)
  declares <- c("typedef long int64_t; const int M_PI = 4;", answer_code("(int64_t)M_PI"))
  expect_identical(answer_of(expect_silent(gpu_compile(declares))), 4L)
})

test_that("the toolkit's headers are found with no -I", {
  mod <- compile_with_headers("
    #include <cuda.h>
    #include <stdint.h>
    #include <limits>
    #include <type_traits>
    static_assert(std::is_same_v<std::make_unsigned_t<int8_t>, uint8_t>);
    static_assert(std::numeric_limits<int16_t>::max() == 32767);
    #include <cuda_fp16.h>
    #include <curand_kernel.h>
    #include <cub/block/block_reduce.cuh>
    __global__ void total(const __half *x, __half scale, float *out) {
      using Reduce = cub::BlockReduce<float, 64>;
      __shared__ Reduce::TempStorage storage;
      float sum = Reduce(storage).Sum(__half2float(x[threadIdx.x]) * __half2float(scale));
      if (threadIdx.x == 0) *out = sum;
    }
    __global__ void draw(float *u) {
      curandStatePhilox4_32_10_t state;
      curand_init(1, threadIdx.x, 0, &state);
      u[threadIdx.x] = curand_uniform(&state);
    }")
  expect_identical(mod$total(1:64, 0.5, 0, .grid = 1, .block = 64)$out, sum(1:64) / 2)
  expect_argument_error(mod$total(gpu_zeros(64, "float32"), 1, 0, .threads = 1), "float16")
  expect_gt(ks.test(mod$draw(numeric(256), .grid = 1, .block = 256)$u, "punif")$p.value, 0.001)
})

test_that("a stand-in and the toolkit may define the same macros", {
  expect_silent(compile_with_headers(c("#include <stdint.h>", "#include <cuda/std/cstdint>")))
})

test_that("files compile alike however an editor saved them", {
  skip_without_nvrtc()
  folder <- file.path(withr::local_tempdir(), if (l10n_info()$`UTF-8`) "l\u00e0 bas" else "a b")
  dir.create(folder)
  save_as <- function(name, lines, eol, encoding, mark) {
    text <- paste0(mark, paste(lines, collapse = eol))
    writeBin(iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]], file.path(folder, name))
    file.path(folder, name)
  }
  main <- c("// caf\u00e9", '#include "value.h"', answer_code("VALUE"))
  header <- c("#define VALUE \\", "  6 // na\u00efve")
  forms <- list(
    c("\r\n", "UTF-8", ""), c("\r", "UTF-8", ""), c("\n", "UTF-8", "\ufeff"), c("\n", "latin1", ""),
    c("\r\n", "UTF-16LE", "\ufeff"), c("\n", "UTF-16BE", "\ufeff")
  )
  for (form in forms) {
    save_as("value.h", header, form[1], form[2], form[3])
    mod <- expect_silent(gpu_load(save_as("k.cu", main, form[1], form[2], form[3])))
    expect_identical(answer_of(mod), 6L)
    ptx <- c(main[1], strsplit(gpu_ptx(mod), "\n")[[1]])
    expect_identical(answer_of(gpu_load(save_as("k.ptx", ptx, form[1], form[2], form[3]))), 6L)
  }
  expect_error(gpu_load(save_as("k.cu", main, "\n", "UTF-16LE", "")), "save it as UTF-8")
  broken <- save_as("k.cu", "__device__ int x = nonesuch; // caf\u00e9", "\n", "latin1", "")
  expect_true(validUTF8(conditionMessage(expect_error(gpu_load(broken), "nonesuch"))))
})

test_that("code that was copied from a web page compiles, or the error says why", {
  skip_without_nvrtc()
  pasted <- function(lines) gsub(" ", "\u00a0", lines, fixed = TRUE)
  folder <- withr::local_tempdir()
  writeLines(pasted("#define VALUE 10"), file.path(folder, "value.h"), useBytes = TRUE)
  code <- c('#include "value.h"', answer_code('VALUE + sizeof(" ")'))
  mod <- gpu_compile(pasted(code), include = folder)
  # In a string it stays, as two bytes.
  expect_identical(answer_of(mod), 13L)
  expect_identical(answer_of(gpu_load(charToRaw(pasted(gpu_ptx(mod))))), 13L)
  expect_error(gpu_compile(answer_code("2 \u2013 1")), "must be ASCII")
  expect_error(gpu_compile(answer_code("\033[32m2\033[0m")), "colour codes")
})

test_that("headers resolve as the preprocessor would have them", {
  skip_without_nvrtc()
  withr::local_dir(withr::local_tempdir())
  for (folder in c("a", "b", "other")) dir.create(folder)
  writeLines('#include "util.h"', "a/top.h")
  writeLines('#include "util.h"', "b/top.h")
  writeLines(c("#pragma once", "const int A = 1;"), "a/util.h")
  writeLines(c("#pragma once", '#include "../a/util.h"', "const int B = 20;"), "b/util.h")
  writeLines("const int C = 300;", "other/c.h")
  writeLines("const int D = 4000;", "other/d.h")
  code <- c(
    '#include "a/top.h"', '/* b */ # include "b/top.h"', "#if __has_include(<c.h>)",
    "#include <c.h>", "#endif", '__device__ const char text[] = R"(', '#include "a/top.h")";',
    answer_code("A + B + C + D + 10000 * sizeof(text)")
  )
  expect_identical(answer_of(gpu_compile(code, "--pre-include=d.h", "other")), 204321L)
  expect_identical(answer_of(gpu_compile(code, c("-I", "other", "-include", "d.h"))), 204321L)
  writeLines("const int C = nonesuch;", "other/c.h")
  error <- expect_error(gpu_compile(code, "-DD=0", "other"), class = "cudr_compile_error")
  expect_identical(error$file, normalizePath("other/c.h"))
  expect_identical(error$source_line, "const int C = nonesuch;")
})

test_that("without NVRTC, compiling names the remedy and PTX still runs", {
  result <- in_new_r(
    list(
      error = tryCatch(gpu_compile("__global__ void k() {}"), error = identity),
      y = gpu_load(ptx)$mangled(2, c(1, 2), c(0, 0), .threads = 2)[[1]]
    ),
    env = c(CUDR_NVRTC = tempfile()), data = list(ptx = module_fixture("foreign.ptx"))
  )
  expect_s3_class(result$error, "cudr_nvrtc_missing_error")
  expect_match(conditionMessage(result$error), "gpu_install")
  expect_identical(result$y, c(2, 4))
})

test_that("a file whose name looks like an option compiles", {
  skip_without_nvrtc()
  withr::local_dir(withr::local_tempdir())
  writeLines(answer_code(3), "-a.cu")
  expect_identical(answer_of(gpu_load("-a.cu")), 3L)
})

test_that("two options in one string do not become one macro", {
  skip_without_nvrtc()
  expect_argument_error(gpu_compile(answer_code("A"), "-DA=1 -DB=2"), "one option to a string")
  expect_identical(answer_of(gpu_compile(answer_code("A"), "-DA=5 - 2")), 3L)
})

test_that("the slips of writing C++ inside R get advice", {
  skip_without_nvrtc()
  hide_nvcc()
  expect_error(gpu_compile('__global__ void k() { printf("a\n"); }'), "is a line break")
  expect_error(gpu_compile(c("#include <cmath>", answer_code("std::max(1, 2)"))), "CUDA's own min")
  expect_argument_error(gpu_compile(gpu_ptx(gpu_compile(answer_code(1)))), "use gpu_load()")
})

test_that("odd characters in a file's name lose no types", {
  skip_without_nvrtc()
  withr::local_dir(withr::local_tempdir())
  for (name in c('a"b.cu', "a\\b.cu", 'a\\"b.cu', "it's 100%.cu")) {
    writeLines(paste('extern "C"', answer_code(3)), name)
    expect_identical(gpu_load(name)$answer(out = 0, .threads = 1), list(out = 3L))
  }
})

test_that("an old C++ standard works, or is named as the cause", {
  skip_without_nvrtc()
  hide_nvcc()
  for (standard in c("-std=c++11", "--std=c++14")) {
    expect_identical(answer_of(gpu_compile(c("#include <cmath>", answer_code(1)), standard)), 1L)
    for (header in c("type_traits", "limits", "curand_kernel.h")) {
      code <- c(sprintf("#include <%s>", header), answer_code(2))
      outcome <- tryCatch(answer_of(compile_with_headers(code, standard)), error = conditionMessage)
      expect_true(identical(outcome, 2L) || grepl(paste("option", standard), outcome, fixed = TRUE))
    }
  }
})

test_that("the headers of generated code can all be in one kernel", {
  folder <- system.file("cuda", package = "cudr")
  headers <- list.files(folder, "[.]cuh$", recursive = TRUE)
  source <- c(sprintf("#include <%s>", headers), "__global__ void one(int* out) { *out = 1; }")
  mod <- gpu_compile(paste(source, collapse = "\n"))
  expect_identical(mod$one(0L, .threads = 1)$out, 1L)
  x <- rnorm(9)
  expect_on_device(sapply(1:2, function(i) var(x * i) + pbinom(i, 9, 0.5)))
})
