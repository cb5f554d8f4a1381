skip_without_nvrtc()
skip_if_not_installed("Matrix")

# The code sees Matrix's generics, as it would after library(Matrix).
with_matrix <- function(...) {
  generics <- c(
    "t", "crossprod", "tcrossprod", "rowSums", "colSums", "rowMeans", "colMeans", "drop", "Diagonal"
  )
  functions <- lapply(stats::setNames(nm = generics), getExportedValue, ns = "Matrix")
  list2env(c(functions, list(...)), parent = parent.frame())
}

random_sparse <- function(rows, columns, entries, ...) {
  Matrix::sparseMatrix(
    sample(rows, entries, TRUE), sample(columns, entries, TRUE),
    x = stats::rnorm(entries), dims = c(rows, columns), ...
  )
}

test_that("products, margins and transposes of a dgCMatrix are Matrix's own", {
  withr::local_seed(1)
  for (labels in list(list(NULL, NULL), list(letters[1:9], LETTERS[1:7]))) {
    a <- random_sparse(9, 7, 14, dimnames = labels)
    gaps <- a
    gaps@x[1:4] <- c(NA, Inf, 0, NaN)
    data <- with_matrix(
      a = a, gaps = gaps, u = c(NA, rnorm(8)), v = stats::setNames(1:7, month.abb[1:7]),
      left = matrix(rnorm(18), 2, dimnames = list(c("p", "q"), NULL)),
      right = matrix(rnorm(21) > 0, 7, dimnames = list(NULL, month.abb[1:3]))
    )
    with(data, expect_on_device(
      a %*% v, u %*% a, gaps %*% right, left %*% a, crossprod(a, u), crossprod(u, gaps),
      crossprod(a, t(left)), crossprod(t(left), a), tcrossprod(a, t(right)),
      tcrossprod(t(right), a), t(gaps), t(t(a)), t(a) %*% u, rowSums(gaps), colSums(gaps),
      rowMeans(a), colMeans(gaps), rowSums(gaps, na.rm = TRUE), colMeans(gaps, TRUE),
      a %*% Diagonal(x = v - 1), Diagonal(x = u) %*% gaps, as.vector(a %*% v),
      as.numeric(a %*% right), as.matrix(a %*% right), drop(a %*% v), drop(a %*% right),
      (a %*% right)[, 2], crossprod(a, a %*% right), t(a %*% right), rowSums(a %*% right),
      1 / (1 + exp(-(a %*% v))), sum((u - a %*% v)^2), a %*% right * (a %*% right) - u,
      gaps * 2, 0 * gaps, seq(0, 2, 0.25) * gaps, gaps / (1 + unname(rowSums(a^2))), -gaps,
      abs(gaps), sum(a), list(a %*% v, dim(a), nrow(a), ncol(a))
    ))
  }
})

test_that("lines of very unequal length are summed whole", {
  withr::local_seed(2)
  a <- cbind(1, random_sparse(3000, 600, 2000), 2)
  wide <- random_sparse(3, 5000, 14000)
  data <- with_matrix(a = a, wide = wide, y = matrix(rnorm(6000), 3000), z = rnorm(5000))
  with(data, expect_on_device(crossprod(a, y), colSums(a), rowSums(t(a)), wide %*% z, t(wide)))
})

test_that("Matrix takes the calls that the device has no rule for", {
  withr::local_seed(3)
  a <- random_sparse(5, 4, 9)
  titled <- random_sparse(5, 4, 9, dimnames = list(from = letters[1:5], to = NULL))
  none <- Matrix::sparseMatrix(integer(), integer(), x = numeric(), dims = c(5, 4))
  with(with_matrix(a = a, titled = titled, none = none, v = c(1, 2, 3, 4)), expect_rs_answer(
    a %*% 1:3, a %*% t(a), crossprod(a), titled %*% v, t(titled), none %*% v, colSums(none),
    a[0, ] %*% v, a %*% matrix(0, 4, 0), a[, 1, drop = FALSE] %*% v, tcrossprod(a, v),
    base::t(a), base::colSums(a), base::drop(a %*% v), colSums(a, sparseResult = TRUE),
    (a > 0) %*% v, a %*% Diagonal(4), a + 2, a / 0, a * NA, 1 / a, a^0, a * 1:4, exp(a),
    a * 1i, a %*% (v * 1i), a * c(p = 2), a %*% v > 0, (a %*% v)[2, ], a %*% v + 1:2,
    Diagonal(x = c(TRUE, FALSE)), a %*% c("a", "b"), (a %*% v)[, 3]
  ))
  expect_refusal(function(a) a %*% Matrix::t(a), a, message = "operands of the package Matrix")
})

test_that("entries outside a sparse matrix never reach a kernel that would follow them", {
  a <- Matrix::sparseMatrix(1:3, 1:3, x = c(1, 2, 3))
  sums <- gpu_function(function(a) Matrix::colSums(a), strict = TRUE)
  for (broken in list(`attr<-`(a, "i", c(0L, 1L, 3L)), `attr<-`(a, "p", c(0L, 2L, 1L, 3L)))) {
    expect_error(sums(broken), class = "cudr_translate_error")
  }
})

test_that("a user's method for a sparse matrix is the one that runs", {
  got <- in_new_r({
    options(cudr.small = 1)
    library(Matrix)
    methods::setMethod("colSums", "dgCMatrix", function(x, ...) "mine", where = globalenv())
    gpu_function(function(a) colSums(a))(sparseMatrix(1:3, 1:3, x = c(1, 2, 3)))
  })
  expect_identical(got, "mine")
})

test_that("a product that no variable holds returns its memory at once", {
  a <- Matrix::sparseMatrix(1:500, 500:1, x = 1)
  growth <- gpu_function(function(a) {
    v <- rep(1, 500)
    used <- numeric()
    for (step in 1:12) {
      v <- as.vector(a %*% v * 2)
      used[step] <- gpu_memory()$used
    }
    used[12] - used[4]
  })
  expect_lte(growth(a), 0)
})

test_that("a loop uploads and sorts a sparse matrix once", {
  withr::local_seed(4)
  rank_pages <- function(links, steps) {
    walk <- links %*% Matrix::Diagonal(x = 1 / pmax(Matrix::colSums(links), 1))
    rank <- rep(1, nrow(links))
    for (step in seq_len(steps)) rank <- 0.85 * as.vector(walk %*% rank) + 0.15 / nrow(links)
    rank
  }
  links <- abs(random_sparse(300, 300, 2000))
  explained <- gpu_explain(gpu_function(rank_pages, strict = TRUE), links, 30)
  expect_equal(explained$value, rank_pages(links, 30))
  expect_identical(bytes_moved(explained, "upload"), 12 * length(links@x) + 4 * 301)
  expect_identical(bytes_moved(explained, "download"), 8 * 300)
  kernels <- gpu_profile(gpu_function(rank_pages)(links, 30))
  expect_identical(sum(kernels$name == "cross_lines"), 1L)
})
