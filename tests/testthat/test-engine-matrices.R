# Where element i of a lane's fragment is, as the PTX manual has it, for thread t of the
# group g of four lanes.
sum_layout <- function(g, t, i) cbind(g + 8 * (i >= 2), 2 * t + i %% 2)
mma_cases <- list(
  list(
    shape = c(16, 8, 16), types = c("f32", "f16"), arrays = c("float32", "float16"),
    a = function(g, t, i) cbind(g + 8 * (i %in% c(2, 3, 6, 7)), 2 * t + i %% 2 + 8 * (i >= 4)),
    b = function(g, t, i) cbind(2 * t + i %% 2 + 8 * (i >= 2), g)
  ),
  list(
    shape = c(16, 8, 8), types = c("f16", "f16"), arrays = c("float16", "float16"),
    a = sum_layout, b = function(g, t, i) cbind(2 * t + i, g)
  ),
  list(
    shape = c(16, 8, 8), types = c("f32", "bf16"), arrays = c("float32", "bfloat16"),
    a = sum_layout, b = function(g, t, i) cbind(2 * t + i, g)
  ),
  list(
    shape = c(16, 8, 8), types = c("f32", "tf32"), arrays = c("float32", "float32"),
    a = function(g, t, i) cbind(g + 8 * (i %% 2), t + 4 * (i >= 2)),
    b = function(g, t, i) cbind(t + 4 * i, g)
  ),
  list(
    shape = c(16, 8, 32), types = c("s32", "s8"), arrays = c("int32", "int8"),
    a = function(g, t, i) cbind(g + 8 * (i %/% 4 %% 2), 4 * t + i %% 4 + 16 * (i >= 8)),
    b = function(g, t, i) cbind(4 * t + i %% 4 + 16 * (i >= 4), g)
  ),
  list(
    shape = c(8, 8, 4), types = c("f64", "f64"), arrays = c("float64", "float64"),
    a = function(g, t, i) cbind(g, t), b = function(g, t, i) cbind(t, g)
  )
)

as_fragments <- function(x, layout) {
  lane <- rep(0:31, each = length(x) / 32)
  x[layout(lane %/% 4, lane %% 4, seq_along(x) - 1 - lane * length(x) / 32) + 1]
}

small_matrix <- function(rows, columns) matrix(sample(-4:4, rows * columns, TRUE) + 0, rows)

# Each lane loads its fragments from consecutive words, and stores the result over c.
mma_kernel <- function(case, arrays) {
  size <- if (case$types[1] == "f64") 8 else 4
  bytes <- vapply(arrays, function(x) length(gpu_read(x, raw = TRUE)) / 32, 0)
  registers <- Map(
    function(name, n) sprintf("%%%s%d", name, seq_len(n) - 1), names(arrays), bytes / size
  )
  places <- lapply(registers, function(names) sprintf("[%%at+%d]", size * (seq_along(names) - 1)))
  vectors <- vapply(registers, function(names) paste0("{", toString(names), "}"), "")
  loads <- lapply(names(arrays), function(name) {
    c(
      sprintf("ld.param.u64 %%at, [%s]; mad.wide.u32 %%at, %%t, %d, %%at;", name, bytes[[name]]),
      sprintf("ld.b%d %s, %s;", 8 * size, registers[[name]], places[[name]])
    )
  })
  load_ptx(
    ".visible .entry k(.param .u64 a, .param .u64 b, .param .u64 c) {",
    sprintf(".reg .b%d %%a<4>, %%b<4>, %%c<4>; .reg .b64 %%at; .reg .b32 %%t;", 8 * size),
    "mov.u32 %t, %tid.x;", unlist(loads),
    sprintf(
      "mma.sync.aligned.%s.row.col.%s %s;", paste0(c("m", "n", "k"), case$shape, collapse = ""),
      paste(case$types[c(1, 2, 2, 1)], collapse = "."), toString(vectors[c(3, 1:3)])
    ),
    sprintf("st.b%d %s, %s;", 8 * size, places$c, registers$c), "}"
  )$k
}

test_that("mma multiplies fragments laid out as in the manual", {
  withr::local_seed(1)
  for (case in mma_cases) {
    a <- small_matrix(case$shape[1], case$shape[3])
    b <- small_matrix(case$shape[3], case$shape[2])
    added <- small_matrix(case$shape[1], case$shape[2])
    fragments <- Map(as_fragments, list(a = a, b = b, c = added), list(case$a, case$b, sum_layout))
    arrays <- Map(gpu_array, fragments, case$arrays[c(2, 2, 1)])
    mma_kernel(case, arrays)(arrays$a, arrays$b, arrays$c, .grid = 1, .block = 32)
    expect_equal(arrays$c[], as_fragments(a %*% b + added, sum_layout), info = toString(case$types))
  }
})

test_that("ldmatrix and movmatrix give each lane its pair of elements", {
  fill <- c(
    "mov.u32 %r0, tiles; mad.lo.u32 %r1, %t, 4, %r0; st.shared.u32 [%r1], 0;",
    "st.shared.u32 [%r1+128], %a; bar.sync 0; and.b32 %r1, %t, 15; mad.lo.u32 %r1, %r1, 16, %r0;"
  )
  tile <- matrix(1:64, 8)
  as_words <- function(x) c(c(1, 2^16) %*% matrix(t(x), 2))
  run <- function(...) {
    run_ptx(c(fill, ...), as_words(tile), prelude = ".shared .align 16 .b8 tiles[256];")
  }
  expect_identical(
    run("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r2, %d}, [%r1];"), as_words(tile)
  )
  expect_identical(
    run("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%r2, %d}, [%r1];"), as_words(t(tile))
  )
  expect_identical(run("movmatrix.sync.aligned.m8n8.trans.b16 %d, %a;"), as_words(t(tile)))
})

test_that("wmma multiplies matrices of either order", {
  mod <- compile_with_headers("
    #include <mma.h>
    using namespace nvcuda::wmma;
    template <int m, int n, int k, typename T, typename Sum>
    __global__ void product(const T *a, const T *b, Sum *c) {
      fragment<matrix_a, m, n, k, T, col_major> left;
      fragment<matrix_b, m, n, k, T, row_major> right;
      fragment<accumulator, m, n, k, Sum> sum;
      load_matrix_sync(left, a, m);
      load_matrix_sync(right, b, n);
      load_matrix_sync(sum, c, m, mem_col_major);
      mma_sync(sum, left, right, sum);
      for (int i = 0; i < sum.num_elements; ++i) sum.x[i] *= 2;
      store_matrix_sync(c, sum, m, mem_col_major);
    }")
  withr::local_seed(2)
  cases <- list(
    "half, float" = c(32, 8, 16), "signed char, int" = c(16, 16, 16), "double, double" = c(8, 8, 4)
  )
  for (types in names(cases)) {
    shape <- cases[[types]]
    a <- small_matrix(shape[1], shape[3])
    b <- small_matrix(shape[3], shape[2])
    added <- small_matrix(shape[1], shape[2])
    kernel <- gpu_kernel(mod, sprintf("product<%s, %s>", toString(shape), types))
    expect_equal(c(kernel(a, t(b), added, .grid = 1, .block = 32)$c), c(2 * (a %*% b + added)))
  }
})
