test_that("scalars convert to their parameter's width, or are refused by name", {
  saxpy <- compile_or_skip(saxpy_code)$saxpy
  expect_identical(saxpy(2, 0.5, c(2, 4), c(1, 1), .threads = 2), list(y = c(2, 3)))
  expect_identical(saxpy(a = 2L, y = 1, x = 3L, n = TRUE, .threads = 1), list(y = 7))
  for (n in list(1.5, 3e9, NA, NA_integer_, NaN, "a", 1:2, NULL, factor("a"), gpu_zeros(1))) {
    expect_argument_error(saxpy(n, 1, 0, 0, .threads = 1), "`n`")
  }
  for (a in list("1", 1:2, NULL, list(1), 1i, raw(3), gpu_zeros(1))) {
    expect_argument_error(saxpy(1, a, 0, 0, .threads = 1), "`a`")
  }
})

test_that("each integer type takes exactly its range", {
  types <- c("signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "bool")
  lowest <- c(-2^7, 0, -2^15, 0, -2^31, 0, 0)
  highest <- c(2^7, 2^8, 2^15, 2^16, 2^31, 2^32, 2) - 1
  mod <- compile_or_skip(
    sprintf("__global__ void k%d(%s v, double *out) { *out = v; }", seq_along(types), types)
  )
  for (i in seq_along(types)) {
    echo <- function(v) mod[[paste0("k", i)]](v, 0, .threads = 1)$out
    expect_identical(c(echo(lowest[i]), echo(highest[i])), c(lowest[i], highest[i]))
    expect_argument_error(echo(lowest[i] - 1), "`v`")
    expect_argument_error(echo(highest[i] + 1), "`v`")
  }
})

test_that("64-bit integers are exact", {
  skip_if_not_installed("bit64")
  mod <- compile_or_skip("__global__ void k(long long a, size_t b, long long *out) {
    out[0] = a; out[1] = b >> 2; out[2] = b & 3;
  }")
  out <- mod$k(bit64::as.integer64(2)^53L + 1L, "18446744073709551615", 1:3, .threads = 1)$out
  expect_identical(as.character(out), c("9007199254740993", "4611686018427387903", "3"))
  expect_argument_error(mod$k(2^63, 0, 1:3, .threads = 1), "`a`")
  expect_argument_error(mod$k(0, -1, 1:3, .threads = 1), "`b`")
})

test_that("a wrong count or element type is an error before the launch", {
  saxpy <- compile_or_skip(saxpy_code)$saxpy
  x <- gpu_array(1, "float32")
  y <- gpu_zeros(1, "float32")
  expect_argument_error(saxpy(1, 2, x, .threads = 1), "`y` is missing")
  expect_argument_error(saxpy(1, 2, x, y, 1, .threads = 1), "takes 4 arguments, not 5")
  expect_argument_error(saxpy(1, 2, x, y, z = 1, .threads = 1), "no parameter `z`")
  expect_argument_error(saxpy(1, 2, x, y, threads = 1), "The option is `.threads`")
  expect_argument_error(saxpy(1, 2, gpu_array(1), y, .threads = 1), "`x`.*float32.*not float64")
  expect_argument_error(saxpy(1, 2, "a", y, .threads = 1), "`x`")
  expect_argument_error(saxpy(1, 2, raw(4), y, .threads = 1), "`x`")
  expect_argument_error(saxpy(1, 2, gpu_stream(), y, .threads = 1), "`x`")
  gpu_free(x)
  expect_argument_error(saxpy(1, 2, x, y, .threads = 1), "`x` has been freed")
  expect_identical(y[], 0)
})

test_that("R vectors are copied, and the writable ones come back", {
  mod <- compile_or_skip("__global__ void k(const int *in, double *a, float *b, int *flags) {
    a[1] += in[0]; b[0] = in[1]; flags[0] = !flags[0];
  }")
  a <- matrix(0, 2, 2, dimnames = list(c("p", "q"), NULL))
  result <- expect_visible(mod$k(`in` = c(3, 4), a, gpu_zeros(1, "float32"), TRUE, .threads = 1))
  expect_identical(result, list(a = replace(a, 2, 3), flags = FALSE))
  expect_identical(sum(a), 0)
  expect_error(mod$k(c(1, 1.5), a, 0, 0, .threads = 1), "Element 2 of `in`")
  expect_identical(mod$k(1:2, c(u = 1, v = 2), 0, 0, .threads = 0)$a, c(u = 1, v = 2))
})

test_that("untyped pointers take any array, and every pointer takes NULL", {
  mod <- compile_or_skip("struct Pair { int a; double b; };
    __global__ void k(const void *v, const Pair *p, const float2 *f, const char *s, double *out) {
      out[0] = v ? *(const short *)v : -1;
      out[1] = p ? p->b : -1;
      out[2] = f ? f[1].x : -1;
      out[3] = s ? s[1] + s[2] : -1;
    }")
  run <- function(...) mod$k(..., out = numeric(4), .threads = 1)$out
  expect_identical(run(NULL, NULL, NULL, NULL), rep(-1, 4))
  expect_identical(run(gpu_array(7, "int16"), gpu_array(c(0, 8)), 1:4, "aA"), c(7, 8, 3, 65))
  bytes <- writeBin(c(0, 2.5), raw())
  expect_identical(run(as.raw(1:2), bytes, c(0, 9i + 5), NULL), c(513, 2.5, 5, -1))
  expect_argument_error(run(NULL, c(0, 8), NULL, NULL), "`p`.*raw vector")
  expect_argument_error(run(NULL, NULL, 1:3, NULL), "whole number of const float2")
})

test_that("a view passes its own address", {
  saxpy <- compile_or_skip(saxpy_code)$saxpy
  y <- gpu_zeros(4, "float32")
  saxpy(2, 1, c(5, 6), gpu_view(y, 2, 3), .threads = 2)
  expect_identical(y[], c(0, 5, 6, 0))
})

struct_code <- "
  enum class Mode : unsigned char { Off, On = 200 };
  struct Base { char tag; };
  struct Point { short s; double d; };
  struct Model : Base {
    float grid[2][3];
    Point points[2];
    struct { bool flag; float2 pair; } inner;
    unsigned low : 3;
    int high : 11;
    union { int whole; float real; };
    Mode mode;
    const double *input;
    int *count;
  };
  __global__ void k(char pad, Model m, double *out) {
    double all[] = {(double)m.tag, m.grid[0][2], m.grid[1][0], m.points[1].d,
      (double)m.points[0].s, (double)m.inner.flag, m.inner.pair.y, (double)m.low, (double)m.high,
      m.real, (double)(int)m.mode, m.input ? m.input[1] : 0, (double)pad};
    for (int i = 0; i < 13; ++i) out[i] = all[i];
    if (m.count) ++*m.count;
  }"

test_that("a named list fills a struct, however it is nested", {
  k <- compile_or_skip(struct_code)$k
  run <- function(...) k(9, list(...), numeric(13), .threads = 1)
  result <- run(
    tag = 1, grid = 1:6, points = list(list(s = -5), c(d = 0.25)), low = 7, high = -1024,
    inner = list(flag = TRUE, pair = c(1, 2)), real = 1.5, mode = "On",
    input = gpu_array(c(1, 11)), count = 41L
  )
  expect_identical(
    result, list(`m$count` = 42L, out = c(1, 3, 4, 0.25, -5, 1, 2, 7, -1024, 1.5, 200, 11, 9))
  )
  expect_identical(run()$out, c(numeric(12), 9))
  expect_identical(run(grid = list(1:3, 4:6))$out[2:3], c(3, 4))
  expect_identical(run(grid = matrix(1:6, 3))$out[2:3], c(3, 4))
})

test_that("a struct that only wraps an array takes a vector", {
  k <- compile_or_skip("struct Row { int v[3]; };
    __global__ void k(Row r, int *x) { *x = r.v[2]; }")
  expect_identical(k$k(4:6, 0L, .threads = 1)$x, 6L)
})

test_that("a wrong field is named by its path", {
  k <- compile_or_skip(struct_code)$k
  refuses <- function(m, message) {
    error <- expect_error(k(0, m, numeric(13), .threads = 1), class = "cudr_argument_error")
    expect_match(conditionMessage(error), message, fixed = TRUE)
  }
  refuses(list(tga = 1), "`m` has no field `tga`")
  refuses(list(1), "a named list")
  refuses(NULL, "a named list")
  refuses(list(tag = 1, tag = 2), "`m$tag` is given twice")
  refuses(list(points = list(list(), list(s = 1e6))), "`m$points[[2]]$s`")
  refuses(list(grid = 1:5), "`m$grid` must be 6 values, to fill the whole float[2][3]")
  refuses(list(grid = matrix(1:6, 2)), "reverse")
  refuses(list(low = 8), "`m$low`")
  refuses(list(high = 1024), "`m$high`")
  refuses(list(whole = 1, real = 1), "union")
  refuses(list(mode = "Of"), "`Off`, `On`")
  refuses(list(input = gpu_zeros(2, "int32")), "`m$input`")
})

test_that("library number types convert, and their arrays are checked", {
  mod <- compile_with_headers("
    #include <cuComplex.h>
    #include <cuda_bf16.h>
    __global__ void k(cuDoubleComplex a, cuFloatComplex *z, __nv_bfloat16 b) {
      z->x += a.y; z->y += __bfloat162float(b);
    }")
  expect_identical(mod$k(1 + 2i, 10 + 20i, 3, .threads = 1)$z, 12 + 23i)
  expect_argument_error(mod$k(0, gpu_array(1i), 0, .threads = 1), "complex64")
})

test_that("arguments survive a collection at every allocation", {
  k <- compile_or_skip(struct_code)$k
  model <- list(grid = 1:6, inner = list(pair = c(1, 2)), input = c(1, 11), count = 1L)
  expected <- k(0, model, numeric(13), .threads = 1)
  gctorture(TRUE)
  result <- try(k(0, model, numeric(13), .threads = 1))
  gctorture(FALSE)
  expect_identical(result, expected)
})
