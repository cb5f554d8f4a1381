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
  expect_argument_error(
    saxpy(1, 2, gpu_array(1), y, .threads = 1), "`x`.*float32.*not float64", fixed = FALSE
  )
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
  expect_argument_error(run(NULL, c(0, 8), NULL, NULL), "`p`.*raw vector", fixed = FALSE)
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

structs_code <- "
  struct Tagged { char tag; };
  struct Entry : Tagged { int row; float weight; bool skip; double value; int bits : 3; };
  __global__ void total(const Entry *e, int n, double *out) {
    for (int i = 0; i < n; ++i) {
      if (!e[i].skip) out[e[i].row] += e[i].weight * e[i].value + e[i].bits;
    }
  }
  __global__ void advance(Entry *e, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { e[i].value += e[i].row * e[i].tag; e[i].skip = !e[i].skip; }
  }
  __global__ void lengths(const double2 *p, double *out) {
    out[threadIdx.x] = hypot(p[threadIdx.x].x, p[threadIdx.x].y);
  }
  __global__ void add_up(const double **from, int n, double **to) {
    for (int i = 0; i < n; ++i) to[0][threadIdx.x] += from[i][threadIdx.x];
  }"

test_that("a data frame is an array of structs, a row to each", {
  mod <- compile_or_skip(structs_code)
  n <- 10000
  entries <- data.frame(value = runif(n), row = 1:n %% 3L, weight = 0.5, skip = runif(n) < 0.3)
  expected <- with(entries[!entries$skip, ], as.vector(tapply(weight * value, row, sum)))
  expect_equal(mod$total(entries, n, numeric(3), .threads = 1)$out, expected)
  expect_identical(mod$total(entries[0, ], 0, 7, .threads = 1)$out, 7)
  points <- data.frame(x = c(3, 5, 8), y = c(4, 12, 15))
  expect_equal(mod$lengths(points, numeric(3), .grid = 1, .block = 3)$out, c(5, 13, 17))
})

test_that("a matrix with a column for each field is not scrambled into structs", {
  mod <- compile_or_skip(structs_code)
  lengths <- function(p) mod$lengths(p, numeric(3), .grid = 1, .block = 3)$out
  points <- cbind(x = c(3, 5, 8), y = c(4, 12, 15))
  expect_argument_error(lengths(points), "`p` has a column for each field")
  expect_argument_error(lengths(gpu_array(as.data.frame(points))), "or the matrix's transpose")
  expect_equal(lengths(gpu_array(t(points))), c(5, 13, 17))
})

test_that("structs that a kernel changes come back as a data frame", {
  mod <- compile_or_skip(structs_code)
  n <- 10000
  before <- data.frame(row = seq_len(n), skip = runif(n) < 0.5, tag = 2L, value = as.double(n:1))
  rownames(before) <- paste0("entry", seq_len(n))
  expected <- transform(before, value = value + row * tag, skip = !skip)
  expect_identical(mod$advance(before, n, .threads = n), list(e = expected))
  step <- gpu_prepare(mod$advance, before, n, .threads = n)
  step()
  expect_identical(step()$e, expected)
  expect_identical(before$value, as.double(n:1))
})

test_that("a data frame that does not fit its struct is refused by column", {
  mod <- compile_or_skip(structs_code)
  total <- function(...) mod$total(data.frame(..., check.names = FALSE), 0, 0, .threads = 1)
  expect_argument_error(total(rows = 1), "`e` has no field `rows`")
  expect_argument_error(total(row = 1, row = 2), "`e$row` is given twice")
  expect_argument_error(total(row = c(1:5000, 0.5)), "Element 5001 of `e$row` is 0.5")
  expect_argument_error(total(row = factor(1)), "`e$row` is a factor")
  expect_argument_error(total(skip = NA), "`e$skip` is NA")
  expect_argument_error(total(value = I(diag(2))), "`e$value` must be one column")
  expect_argument_error(total(bits = 1), "`e$bits` is not a plain number")
  expect_argument_error(mod$total(unname(cars), 0, 0, .threads = 1), "columns are named")
})

test_that("lists give one struct, several, or a table of pointers", {
  mod <- compile_or_skip(structs_code)
  one <- list(row = 1, weight = 2, value = 4, bits = -1)
  expect_identical(mod$total(one, 1, c(0, 0), .threads = 1)$out, c(0, 7))
  several <- list(one, list(bits = 3), one)
  expect_identical(mod$total(several, 3, c(0, 0), .threads = 1)$out, c(3, 14))
  expect_argument_error(mod$total(list(one, list(row = 0.5)), 0, 0, .threads = 1), "`e[[2]]$row`")
  expect_argument_error(mod$advance(one, 1, .threads = 1), "Declare the pointer `const`")

  add_up <- function(from, to) mod$add_up(from, length(from), to, .grid = 1, .block = 2)
  sums <- gpu_zeros(2)
  expect_null(add_up(list(gpu_array(c(1, 2)), c(10, 20)), list(sums)))
  expect_identical(sums[], c(11, 22))
  expect_identical(add_up(data.frame(a = 1:2, b = 3:4), list(c(0, 0))), list(`to[[1]]` = c(4, 6)))
  expect_argument_error(add_up(list(gpu_array(1:2)), list(sums)), "`from[[1]]` points to")
  expect_argument_error(add_up(diag(2), list(sums)), "a list of arrays")
})

test_that("a union has one column, and a struct behind a second pointer has none", {
  mod <- compile_or_skip("union Word { unsigned bits; float value; };
    struct Node { double value; const Node *rest; };
    __global__ void bits(const Word *word, unsigned *out) { *out = word->bits; }
    __global__ void first(const Node *node, double *out) { *out = node->value; }")
  expect_identical(mod$bits(data.frame(value = 2), 0, .threads = 1)$out, 2^30)
  expect_argument_error(mod$bits(data.frame(value = 2, bits = 1), 0, .threads = 1), "in a union")
  expect_argument_error(
    mod$first(list(rest = list(value = 1)), 0, .threads = 1), "not known where `node$rest` points"
  )
})

test_that("a graph keeps the arrays of a table of pointers", {
  mod <- compile_or_skip(structs_code)
  sums <- gpu_zeros(2)
  replay <- local({
    from <- list(gpu_array(c(1, 2)), c(10, 20))
    gpu_graph(mod$add_up(from, 2, list(sums), .grid = 1, .block = 2))
  })
  gc()
  replay()
  replay()
  expect_identical(sums[], c(22, 44))
})

test_that("near misses in a call are accepted or explained", {
  mod <- compile_or_skip("enum class Op { Set = 3, Add };
    __global__ void k(Op op, char *text, int (*out)[2]) { out[0][0] = int(op); }")
  expect_identical(mod$k("Op::Add", NULL, 1:2, .threads = 1)$out, c(4L, 2L))
  expect_argument_error(mod$k(3, "a", NULL, .threads = 1), "only a `const char *` takes a string")
  expect_argument_error(mod$k(3, NULL, NULL, .thread = 1), "The options are `.threads`")
  expect_output(print(mod$k), "int (*out)[2]", fixed = TRUE)
  out <- gpu_zeros(2, "int32")
  gpu_free(out)
  expect_error(mod$k(3, NULL, out, .threads = 1), "`out`", class = "cudr_freed_error")
})
