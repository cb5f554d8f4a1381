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

# Each lane loads its fragments from consecutive words, and the result replaces c. A sparse
# product also has metadata, e, and a selector.
run_mma <- function(instruction, arrays, selector = NULL) {
  size <- if (endsWith(instruction, "f64")) 8 else 4
  bytes <- vapply(arrays, function(x) length(gpu_read(x, raw = TRUE)) / 32, 0)
  registers <- Map(
    function(name, n) sprintf("%%%s%d", name, seq_len(n) - 1), names(arrays), bytes / size
  )
  places <- lapply(registers, function(names) sprintf("[%%at+%d]", size * (seq_along(names) - 1)))
  vectors <- vapply(registers, function(names) paste0("{", toString(names), "}"), "")
  loads <- lapply(c(setdiff(names(arrays), "c"), "c"), function(name) {
    c(
      sprintf("ld.param.u64 %%at, [%s]; mad.wide.u32 %%at, %%t, %d, %%at;", name, bytes[[name]]),
      sprintf("ld.b%d %s, %s;", 8 * size, registers[[name]], places[[name]])
    )
  })
  kernel <- load_ptx(
    sprintf(".visible .entry k(%s) {", toString(paste(".param .u64", names(arrays)))),
    sprintf(".reg .b%d %%a<4>, %%b<4>, %%c<8>, %%e<1>; .reg .b64 %%at; .reg .b32 %%t;", 8 * size),
    "mov.u32 %t, %tid.x;", unlist(loads),
    sprintf("%s %s;", instruction, toString(c(vectors[c(3, 1:3)], registers$e, selector))),
    sprintf("st.b%d %s, %s;", 8 * size, places$c, registers$c), "}"
  )$k
  do.call(kernel, c(unname(arrays), .grid = 1, .block = 32))
  arrays$c[]
}

# Elements of `bits` each, in words of 32.
packed <- function(x, bits) {
  gpu_array(c(2^seq(0, 31, bits) %*% matrix(x %% 2^bits, 32 / bits)), "uint32")
}

test_that("mma multiplies fragments laid out as in the manual", {
  withr::local_seed(1)
  for (case in mma_cases) {
    a <- small_matrix(case$shape[1], case$shape[3])
    b <- small_matrix(case$shape[3], case$shape[2])
    added <- small_matrix(case$shape[1], case$shape[2])
    fragments <- Map(as_fragments, list(a = a, b = b, c = added), list(case$a, case$b, sum_layout))
    arrays <- Map(gpu_array, fragments, case$arrays[c(2, 2, 1)])
    instruction <- sprintf(
      "mma.sync.aligned.%s.row.col.%s", paste0(c("m", "n", "k"), case$shape, collapse = ""),
      paste(case$types[c(1, 2, 2, 1)], collapse = ".")
    )
    expected <- as_fragments(a %*% b + added, sum_layout)
    expect_equal(run_mma(instruction, arrays), expected, info = instruction)
  }
})

test_that("mma counts the bits that two rows share, or in which they differ", {
  withr::local_seed(3)
  a <- small_matrix(16, 256) > 0
  b <- small_matrix(256, 8) > 0
  added <- small_matrix(16, 8)
  a_layout <- function(g, t, i) cbind(g + 8 * (i %/% 32 %% 2), 32 * t + i %% 32 + 128 * (i >= 64))
  b_layout <- function(g, t, i) cbind(32 * t + i %% 32 + 128 * (i >= 32), g)
  counts <- list(and = a %*% b, xor = a %*% (!b) + (!a) %*% b)
  for (logic in names(counts)) {
    found <- run_mma(
      sprintf("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.%s.popc", logic),
      list(
        a = packed(as_fragments(a, a_layout), 1), b = packed(as_fragments(b, b_layout), 1),
        c = gpu_array(as_fragments(added, sum_layout), "int32")
      )
    )
    expect_equal(found, as_fragments(counts[[logic]] + added, sum_layout))
  }
})

test_that("mma.m8n8k4 on halves is four products", {
  withr::local_seed(4)
  lane <- rep(0:31, each = 8)
  i <- 0:7
  product <- lane %/% 4 %% 4 + 1
  upper <- 4 * (lane >= 16)
  a <- array(small_matrix(8, 16), c(8, 4, 4))
  b <- array(small_matrix(4, 32), c(4, 8, 4))
  sums <- vapply(1:4, function(q) a[, , q] %*% b[, , q], matrix(0, 8, 8))
  expected <- sums[cbind(
    lane %% 2 + bitwAnd(i, 2) + upper + 1, bitwAnd(i, 5) + bitwAnd(lane, 2) + 1, product
  )]
  along <- cbind(lane %% 4 + upper + 1, i + 1, product)[i < 4, ]
  across <- cbind(i + upper + 1, lane %% 4 + 1, product)[i < 4, ]
  for (layout in c("row.col", "col.row")) {
    at <- if (layout == "row.col") along else across
    found <- run_mma(sprintf("mma.sync.aligned.m8n8k4.%s.f32.f16.f16.f32", layout), list(
      a = gpu_array(a[at], "float16"), b = gpu_array(b[at[, c(2, 1, 3)]], "float16"),
      c = gpu_zeros(256, "float32")
    ))
    expect_equal(found, expected)
  }
})

test_that("sparse mma puts the elements of a where its metadata says", {
  withr::local_seed(5)
  kept <- small_matrix(16, 8)
  b <- small_matrix(16, 8)
  # Each row keeps two places of each four.
  places <- t(matrix(replicate(16 * 4, sort(sample(0:3, 2))), 8))
  a <- matrix(0, 16, 16)
  a[cbind(c(row(kept)), c(places + 4 * ((col(kept) - 1) %/% 2)) + 1)] <- kept
  # With selector 2, the third lane of group g has the places of rows g and g + 8.
  metadata <- matrix(0, 16, 32)
  metadata[, 4 * 0:7 + 3] <- t(cbind(places[1:8, ], places[9:16, ]))
  found <- run_mma("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", list(
    a = gpu_array(as_fragments(kept, sum_layout), "float16"),
    b = gpu_array(as_fragments(b, mma_cases[[1]]$b), "float16"),
    c = gpu_zeros(128, "float32"), e = packed(metadata, 2)
  ), selector = 2)
  expect_equal(found, as_fragments(a %*% b, sum_layout))
})

test_that("wmma multiplies matrices of 4 bits and of 1", {
  withr::local_seed(6)
  for (bits in c(4, 1)) {
    k <- 128 / bits
    a <- if (bits == 4) small_matrix(8, k) else small_matrix(8, k) > 0
    b <- if (bits == 4) small_matrix(k, 8) else small_matrix(k, 8) > 0
    body <- c(
      "wmma.load.a.sync.aligned.row.SHAPE.TYPE {r0}, [pa];",
      "wmma.load.b.sync.aligned.col.SHAPE.TYPE {r1}, [pb];",
      "wmma.load.c.sync.aligned.col.SHAPE.s32 {r2, r3}, [pc];",
      paste0("wmma.mma", if (bits == 1) ".and.popc", ".sync.aligned.row.col.SHAPE"),
      ".s32.TYPE.TYPE.s32 {r2, r3}, {r0}, {r1}, {r2, r3};",
      "wmma.store.d.sync.aligned.col.SHAPE.s32 [pc], {r2, r3};"
    )
    kernel <- load_ptx(
      ".visible .entry k(.param .u64 a, .param .u64 b, .param .u64 c) {",
      ".reg .b32 r<4>; .reg .b64 pa, pb, pc;", sprintf("ld.param.u64 p%1$s, [%1$s];", letters[1:3]),
      gsub("TYPE", if (bits == 4) "s4" else "b1", gsub("SHAPE", paste0("m8n8k", k), body)), "}"
    )$k
    sums <- gpu_array(1:64)
    kernel(packed(t(a), bits), packed(b, bits), sums, .grid = 1, .block = 32)
    expect_equal(sums[], c(a %*% b) + 1:64)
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
